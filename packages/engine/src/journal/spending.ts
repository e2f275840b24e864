import type { Usage } from "@reins/core";
import { keys } from "./keys.ts";
import { type BodyOf, parentKey } from "./record.ts";
import type { Entry } from "./tree.ts";

/** The part of the ledger that counts tokens and money. */
export interface Spending {
  usage: Usage;
  largestCall: { totalTokens: number; costUsd: number };
  /** Model calls with no price. `usage` reports the number only if it has a cost, which then leaves them out. */
  unpricedCalls: number;
  /** Model requests that have begun and not ended, by key. A harness counts as one, at the key of its task. */
  requests: Map<string, BodyOf<"model.started">>;
}

export function noSpending(): Spending {
  return {
    usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 },
    largestCall: { totalTokens: 0, costUsd: 0 },
    unpricedCalls: 0,
    requests: new Map(),
  };
}

export function tallySpending(spending: Spending, { key, role, body }: Entry): void {
  const { requests, usage } = spending;
  switch (body.type) {
    case "model.started":
      // Only a harness's start is an intent.
      requests.set(role === "intent" ? parentKey(key) : key, body);
      break;
    case "model.completed":
      addUsage(spending, body.usage);
      requests.delete(key);
      break;
    case "model.unreported":
      usage.unreportedCalls = (usage.unreportedCalls ?? 0) + 1;
      requests.delete(key);
      break;
    case "model.retrying":
      requests.delete(key);
      break;
    case "value":
      // A harness's answer, or the refusal of a request that was too long.
      requests.delete(key.endsWith(`/${keys.answer}`) ? parentKey(key) : key);
      break;
    case "tool.completed":
      if (body.error) endRequestsUnder(spending, key);
      break;
    case "step.retrying":
    case "step.failed":
      endRequestsUnder(spending, key.includes(`/${keys.failure.prefix}`, parentKey(key).length) ? parentKey(key) : key);
      break;
    case "run.resumed":
    case "run.completed":
    case "run.failed":
    case "run.suspended":
    case "run.cancelled":
      requests.clear();
  }
}

/** A request that was refused for good has no last record of its own, only the failure of its step or delegate. */
function endRequestsUnder({ requests }: Spending, owner: string): void {
  for (const key of requests.keys()) {
    if (key === owner || key.startsWith(`${owner}/`)) requests.delete(key);
  }
}

function addUsage(spending: Spending, usage: Usage): void {
  const { usage: total, largestCall } = spending;
  for (const [name, amount] of Object.entries(usage)) {
    const sums = total as Record<string, number | boolean | undefined>;
    if (typeof amount === "number") sums[name] = Number(sums[name] ?? 0) + amount;
    else if (amount === true) sums[name] = true;
  }
  if (usage.costUsd === undefined) spending.unpricedCalls++;
  if (total.costUsd !== undefined && spending.unpricedCalls > 0) total.unpricedCalls = spending.unpricedCalls;
  largestCall.totalTokens = Math.max(largestCall.totalTokens, usage.totalTokens);
  largestCall.costUsd = Math.max(largestCall.costUsd, usage.costUsd ?? 0);
}
