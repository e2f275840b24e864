import type { RuntimeFactory } from "@reins/core";
import { harnessRuntime } from "@reins/harness-kit";
import { gemini } from "./harness.ts";

const createRuntime: RuntimeFactory = (options) => harnessRuntime(gemini, options);
export default createRuntime;
