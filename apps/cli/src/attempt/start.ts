import type { Host, Run, RunOptions } from "@reins/host";
import type { Invocation } from "../invocation.ts";
import { runDetached } from "./detach.ts";
import { runInForeground } from "./foreground.ts";

/** Starts one run as the flags say, in the foreground or detached, and returns the exit code. */
export function startRun(
  invocation: Invocation,
  start: (host: Host, options: RunOptions) => Promise<Run>,
): Promise<number> {
  const { flags } = invocation;
  const fromFlags = {
    runId: flags["run-id"],
    runtime: flags.runtime,
    model: flags.model,
    dryRun: flags["dry-run"],
    worktree: flags.worktree,
  };
  const launch = flags.detach ? runDetached : runInForeground;
  return launch(invocation, async (host, options) => [await start(host, { ...options, ...fromFlags })]);
}
