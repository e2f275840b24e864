export { proxyAgentOptions } from "./agents.ts";
export { decompressed } from "./decompress.ts";
export { networkEnvironment } from "./environment.ts";
export { explainFailure } from "./failure.ts";
export { httpFetch } from "./fetch.ts";
export { proxyFor, proxyPasswords } from "./proxy.ts";
export { sendRequest } from "./request.ts";
