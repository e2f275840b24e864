export { clearPlaceholders } from "@reins/sandbox-kit";
export { localSandbox } from "./local.ts";
export { unconfined } from "./unconfined.ts";
