import type { ErrorInfo } from "@reins/core";
import type { RunRecord } from "./record.ts";
import { descendants, type Item } from "./tree.ts";

/** What it takes to get past a failure. `same-manifest` is a resume too, though the error may suggest an edit. */
export type Remedy = "new-run" | "host-change" | "same-manifest" | "resume";

/** Failures that follow from what the run has recorded or pinned, so that every resume would repeat them. */
const finalFailures = [
  "APPROVAL_DENIED",
  "DEPTH_LIMIT",
  "INVALID_ARGUMENTS",
  "INVALID_TEMPLATE",
  "INVALID_URL",
  "INVALID_VARIABLE",
];
/** Failures that repeat unless the step gets another reply or result. */
const dataFailures = ["LIMIT_EXCEEDED", "PROGRAM_FAILED"];
/** Failures that last until the host has another configuration. A running server does not read it again. */
const hostFailures = ["TURN_LIMIT", "WEBHOOK_NOT_ALLOWED"];

export function remedyFor({ code, message }: ErrorInfo, record: RunRecord): Remedy {
  if (finalFailures.includes(code)) return "new-run";
  if (dataFailures.includes(code)) return fetchedData(record) ? "same-manifest" : "new-run";
  if (code === "STEP_TIMEOUT") return "same-manifest";
  // A call that a person denied is asked about again. One that a rule denied is not.
  const isRuledOut = code === "DENIED" && message.includes("Denied by ");
  return isRuledOut || hostFailures.includes(code) ? "host-change" : "resume";
}

/** The innermost step that ended the run. There is none if the run's result was at fault. */
function failedStep(record: RunRecord): Item | undefined {
  return descendants(record.root).findLast(
    ({ outcome }) => outcome?.type === "step.failed" && !outcome.handled && isOfLastTry(outcome, record),
  );
}

function isOfLastTry(event: { seq?: number } | undefined, record: RunRecord): boolean {
  return (event?.seq ?? 0) > record.resumedFailureSeq;
}

/** Whether the failed step took in anything that may be different next time. One that only replayed did not. */
function fetchedData(record: RunRecord): boolean {
  const step = failedStep(record);
  if (!step || step.type === "loop" || step.type === "sub-run") return false;
  if (step.type === "code" || step.type === "webhook") return true;
  // A script's own program is recorded as a call too.
  const sources = descendants(step).filter(({ parent }) => step.type !== "script" || parent !== step);
  return sources.some(({ reply, outcome }) => isOfLastTry(reply ?? outcome, record));
}
