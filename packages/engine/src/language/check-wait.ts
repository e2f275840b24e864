import type { WaitStep } from "@reins/core";
import { type Reporter, reportThrown } from "./reporter.ts";
import { placeholdersIn } from "./template.ts";
import { checkWaitFields, parseDuration, parseSignalName, parseTime } from "./time.ts";

export const waitFields = ["for", "until", "signal", "timeout"] as const;

export function checkWait(step: WaitStep, report: Reporter): void {
  reportThrown([], () => checkWaitFields(step), report);
  checkDuration("for", step.for, report);
  checkDuration("timeout", step.timeout, report);
  if (isLiteral(step.until)) reportThrown(["until"], () => parseTime(step.until), report);
  if (isLiteral(step.signal)) reportThrown(["signal"], () => parseSignalName(step.signal), report);
  if (step.timeoutMs !== undefined) {
    report.error(["timeoutMs"], "This does not limit a wait.", "To limit the wait for a signal, use `timeout`.");
  }
}

export function checkDuration(field: string, value: string | number | undefined, report: Reporter): void {
  if (isLiteral(value)) reportThrown([field], () => parseDuration(value), report);
  if (typeof value === "number" && value > 0) {
    report.warn([field], "A bare number is milliseconds.", `Say what is meant: ${value}ms, ${value}s or ${value}d.`);
  }
}

/** One with placeholders can be checked only when the step runs. */
function isLiteral(value: string | number | undefined): boolean {
  return value !== undefined && placeholdersIn(String(value)).length === 0;
}
