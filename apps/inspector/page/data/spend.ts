import type { EventOf } from "@reins/core";
import { count, dollars, plural } from "./format.ts";

/** What some model calls used, and how far those figures can be trusted. */
export interface Spend {
  /** The number of calls that reported their usage. */
  calls: number;
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  totalTokens: number;
  costUsd?: number;
  estimated?: boolean;
  costEstimated?: boolean;
  unpricedCalls: number;
  unreportedCalls: number;
}

export function noSpend(): Spend {
  return {
    calls: 0,
    inputTokens: 0,
    cachedInputTokens: 0,
    outputTokens: 0,
    totalTokens: 0,
    unpricedCalls: 0,
    unreportedCalls: 0,
  };
}

export function addCall(spend: Spend, event: EventOf<"model.completed" | "model.unreported">): void {
  if (event.type === "model.unreported") {
    spend.unreportedCalls++;
    return;
  }
  const { usage } = event;
  spend.calls++;
  for (const key of ["inputTokens", "cachedInputTokens", "outputTokens", "totalTokens"] as const) {
    spend[key] += usage[key] ?? 0;
  }
  if (usage.costUsd === undefined) spend.unpricedCalls++;
  else spend.costUsd = (spend.costUsd ?? 0) + usage.costUsd;
  spend.estimated ||= usage.estimated;
  spend.costEstimated ||= usage.costEstimated;
}

/** `~` marks an estimate, and `+` a figure that leaves out some calls. */
function withMarks(figure: string, isEstimate: boolean | undefined, lacksCalls: boolean): string {
  return `${isEstimate ? "~" : ""}${figure}${lacksCalls ? "+" : ""}`;
}

export function formatTokens(spend: Spend, tokens = spend.totalTokens): string {
  return withMarks(count(tokens), spend.estimated, spend.unreportedCalls > 0);
}

export function formatCost({ costUsd, estimated, costEstimated, unpricedCalls, unreportedCalls }: Spend): string {
  if (costUsd === undefined) return dollars(undefined);
  return withMarks(dollars(costUsd), estimated || costEstimated, unpricedCalls + unreportedCalls > 0);
}

/** What the marks on these figures mean, a sentence each. */
export function caveatsOf({ estimated, costEstimated, unpricedCalls, unreportedCalls }: Spend): string[] {
  const caveats: string[] = [];
  if (estimated) caveats.push("~ Some counts are estimates, since the provider gave none.");
  if (costEstimated) caveats.push("~ Some costs rest on a rate that may not be the one billed.");
  if (unpricedCalls > 0) {
    caveats.push(`+ The cost leaves out ${plural(unpricedCalls, "call")} with no price in the host's configuration.`);
  }
  if (unreportedCalls > 0) {
    caveats.push(`+ ${plural(unreportedCalls, "call")} ended with no usage, and may have been billed.`);
  }
  return caveats;
}
