export type { AcpOptions } from "./options.ts";
export { serveAcp } from "./serve.ts";
