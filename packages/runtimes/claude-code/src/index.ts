import type { RuntimeFactory } from "@reins/core";
import { harnessRuntime } from "@reins/harness-kit";
import { claudeCode } from "./harness.ts";

const createRuntime: RuntimeFactory = (options) => harnessRuntime(claudeCode, options);
export default createRuntime;
