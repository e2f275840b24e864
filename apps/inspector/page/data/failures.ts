import type { ErrorInfo } from "@reins/core";
import type { RunRecord } from "./record.ts";
import { stepKind } from "./step-kinds.ts";
import { descendants, type Item } from "./tree.ts";

/**
 * What it takes to get past a failure. `same-manifest` means that a resume may work, with a warning: the error may
 * suggest an edit of the manifest, which a resume would not pick up.
 */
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
  if (dataFailures.includes(code)) return mayGetOtherData(record) ? "same-manifest" : "new-run";
  if (code === "STEP_TIMEOUT") return "same-manifest";
  // A call that a person denied is asked about again. One that a rule denied is not.
  const isDeniedByRule = code === "DENIED" && message.includes("Denied by ");
  return isDeniedByRule || hostFailures.includes(code) ? "host-change" : "resume";
}

/** The innermost step that ended the run. There is none if the run's result was at fault. */
function failedStep(record: RunRecord): Item | undefined {
  return descendants(record.root).findLast(
    ({ outcome }) => outcome?.type === "step.failed" && !outcome.handled && isOfLastTry(outcome, record),
  );
}

/** Whether an event came after the last failure that the run was resumed from. */
function isOfLastTry(event: { seq?: number } | undefined, record: RunRecord): boolean {
  return (event?.seq ?? 0) > record.resumedFailureSeq;
}

/**
 * Whether the failed step used data that may differ next time. Calls that were only replayed give the same data again.
 */
function mayGetOtherData(record: RunRecord): boolean {
  const step = failedStep(record);
  if (!step) return false;
  const { newDataFrom } = stepKind(step.type);
  if (newDataFrom === "nothing") return false;
  if (newDataFrom === "anything") return true;
  const sources = descendants(step).filter(({ parent }) => newDataFrom === "calls" || parent !== step);
  return sources.some(({ reply, outcome }) => isOfLastTry(reply ?? outcome, record));
}
