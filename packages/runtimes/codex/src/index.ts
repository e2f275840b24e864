import type { RuntimeFactory } from "@reins/core";
import { harnessRuntime } from "@reins/harness-kit";
import { codex } from "./harness.ts";

const createRuntime: RuntimeFactory = (options) => harnessRuntime(codex, options);
export default createRuntime;
