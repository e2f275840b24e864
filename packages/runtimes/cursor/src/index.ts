import type { RuntimeFactory } from "@reins/core";
import { cursorRuntime } from "./runtime.ts";

const createRuntime: RuntimeFactory = cursorRuntime;
export default createRuntime;
