export { quickJsIsolate } from "./isolate.ts";
export type { IsolateLimits } from "./limits.ts";
