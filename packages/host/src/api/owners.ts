import type { AgentPrincipal, JsonObject, Message, RunStatus } from "@reins/core";
import type { RunSummary } from "./summary.ts";

export interface RunOwner {
  run: RunSummary;
  principal: AgentPrincipal;
  metadata?: JsonObject;
  /** What the person asked an Expert, with its files. A manifest's run has none. */
  question?: Message;
}

/** One principal's runs. No other run exists here, also for `last` and for prefixes. */
export interface OwnedRuns {
  /** Newest first. */
  runs(filter?: { status?: RunStatus[]; limit?: number }): Promise<RunSummary[]>;
  /** Rejects with `RUN_NOT_FOUND`. */
  find(runId: string): Promise<RunSummary>;
}
