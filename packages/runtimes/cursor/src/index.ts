import type { RuntimeFactory } from "@reins/core";
import { cursorRuntime } from "./runtime.ts";
import { installedSdk } from "./sdk.ts";

const createRuntime: RuntimeFactory = (options) => cursorRuntime(options, installedSdk);
export default createRuntime;
