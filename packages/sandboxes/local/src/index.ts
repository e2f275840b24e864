export { localSandbox } from "./local.ts";
export { unconfined } from "./unconfined.ts";
