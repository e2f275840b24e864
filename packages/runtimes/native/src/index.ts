import type { ReplayedRuntime, RuntimeFactory } from "@reins/core";
import { runTask } from "./loop.ts";

/** The built-in loop. */
export function nativeRuntime(): ReplayedRuntime {
  return { durability: "replayed", run: runTask };
}

export default nativeRuntime satisfies RuntimeFactory as RuntimeFactory;
