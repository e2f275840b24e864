import { type ModelProfile, ReinsError, type Usage } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { noticeOnce } from "../context/notices.ts";
import { costOf, priceWarning } from "./cost.ts";

/** One reply's usage with its cost, which is marked if it may not be what is billed. */
export function withCost(frame: Frame, model: string, usage: Usage, price: ModelProfile["price"]): Usage {
  const costUsd = costOf(usage, price);
  if (costUsd === undefined && frame.run.budget.limit.maxCostUsd) {
    noticeOnce(frame, "warning", `${model} has no price, so maxCostUsd does not count it.`);
  }
  const warning = price && priceWarning(model, usage, price);
  if (warning) noticeOnce(frame, "warning", warning);
  const isEstimate = costUsd !== undefined && (warning !== undefined || usage.costEstimated === true);
  return { ...usage, costUsd, costEstimated: isEstimate || undefined };
}

/** Failures that come after a provider has taken a request. */
const cutShort = new Set(["MODEL_STALLED", "MODEL_TIMEOUT", "MODEL_UNAVAILABLE", "HARNESS_FAILED"]);
/**
 * `MODEL_UNAVAILABLE` also covers an error status and a connection that was never made, which cost nothing. Only the
 * message tells these apart: a harness reports a failed connection as free text, with no code.
 */
const neverTaken =
  /\b((answered|with status) [45]\d\d|could not be reached|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|Connect Timeout|certificate)\b/;

function mayBeBilled(error: unknown): boolean {
  // The engine stops a harness between two of its requests.
  if (error instanceof Halt) return false;
  if (!ReinsError.is(error)) return true;
  return cutShort.has(error.code) && !neverTaken.test(error.message);
}

/** Records that the request at this key ended without its usage, unless it cannot have been billed. */
export function noteUnreportedUsage({ run, scope, signal }: Frame, error: unknown): void {
  const started = run.journal.ledger.requests.get(scope.key);
  if (started && (signal.aborted || mayBeBilled(error))) scope.note({ type: "model.unreported", model: started.model });
}
