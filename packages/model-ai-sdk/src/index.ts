export { aiSdkModel } from "./ai-sdk-model.ts";
export { defaultModels, knownContextWindow } from "./catalog.ts";
export { providerModel } from "./provider-model.ts";
