import { isJsonObject, ReinsError, type ToolCall, type ToolResult } from "@reins/core";
import { clip } from "../call/excerpt.ts";
import type { RunContext } from "../context/frame.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { Scope } from "../journal/scope.ts";
import { feedbackAt, recordFeedback } from "./feedback.ts";

const failuresBeforeWarning = 3;
/** Request ids, clock times and durations, which differ each time although the failure is the same. */
const incidental = /\b(?=[\w-]{0,64}\d)[\w-]{16,64}\b|\d\d:\d\d:\d\d(\.\d{1,9})?|\b\d{1,9}(\.\d{1,9} ?s| ?ms)\b/g;

interface FinishedCall {
  scope: Scope;
  call: ToolCall;
  result: ToolResult;
  /** Calls with the same number were made together, so the model saw none fail before it made the others. */
  batch: number;
  /** Whether no model has seen the result yet. What one has seen is never changed. */
  isNew: boolean;
}

/** Gives the result as the model is to see it, or throws to stop the task. */
export type FailureWatch = (finished: FinishedCall) => ToolResult;

interface Repeats {
  count: number;
  batch: number;
  warned: boolean;
}

/** What went wrong, if the call failed. A command that sleeps is polling, whatever its exit code. */
function failureOf({ input }: ToolCall, { name, error, output }: ToolResult): string | undefined {
  if (error) return `${error.code}: ${error.message}`;
  if (name !== "shell") return undefined;
  if (isJsonObject(input) && /\bsleep\b/.test(String(input.command))) return undefined;
  if (typeof output === "string") return /^Exit code [1-9]/.test(output) ? output : undefined;
  // A run that Reins 0.1.0 began has its results as objects.
  if (!isJsonObject(output) || output.exitCode === 0 || !("exitCode" in output)) return undefined;
  return `Exit code ${output.exitCode}. ${output.stderr ?? ""}${output.stdout ?? ""}`.trim();
}

export function withWarning(result: ToolResult, warning: string): ToolResult {
  const { error, output } = result;
  if (error) return { ...result, error: { ...error, message: `${error.message}\n${warning}` } };
  // It goes below the exit code, since the end of the text may say that it was cut.
  if (typeof output === "string") {
    return { ...result, output: output.replace(/^.*/, (line) => `${line}\n[${warning}]`) };
  }
  return isJsonObject(output) ? { ...result, output: { warning, ...output } } : result;
}

/**
 * Watches one task's calls for a model that is stuck. Each failure is counted for itself, so a cycle of them is found
 * too. Any success starts the counts again, since it may have changed what made the others fail.
 */
export function watchRepeatedFailures(run: RunContext): FailureWatch {
  const limit = run.services.limits.maxRepeatedFailures;
  const failures = new Map<string, Repeats>();

  return ({ scope, call, result, batch, isNew }) => {
    const failure = failureOf(call, result);
    if (failure === undefined) {
      failures.clear();
      return result;
    }
    const input = call.unparsed ?? call.input;
    const digest = digestOf([call.name, input, failure.replace(incidental, "")]);
    const repeats = failures.get(digest) ?? { count: 0, batch: -1, warned: false };
    failures.set(digest, repeats);
    const isAnotherTry = batch > repeats.batch;
    if (isAnotherTry) repeats.count++;
    repeats.batch = Math.max(repeats.batch, batch);

    if (isNew && isAnotherTry && !run.oracle && repeats.count >= Math.min(failuresBeforeWarning, limit - 1)) {
      const shown = `${call.name} ${clip(JSON.stringify(input), 300)}`;
      const summary = `The call ${shown} failed ${repeats.count} times in the same way`;
      recordFeedback(scope, keys.repeated, warningFor(repeats.count));
      if (!repeats.warned) scope.note({ type: "notice", level: "warning", message: `${summary}. The model was told.` });
      else if (repeats.count >= limit) {
        throw new ReinsError("REPEATED_FAILURE", `${summary}: ${clip(failure, 1000)}`, {
          hint: "Mend what makes the call fail, and resume. If the model is right to keep trying, raise limits.maxRepeatedFailures.",
        });
      }
    }
    const warning = feedbackAt({ run, scope }, keys.repeated);
    if (warning === undefined) return result;
    repeats.warned = true;
    return withWarning(result, warning);
  };
}

function warningFor(count: number): string {
  return (
    `This exact call has now failed ${count} times in the same way. If you keep repeating it, the task will be stopped. ` +
    "Change the call, do something else, or say that you cannot go on. If you are waiting for something, sleep between tries."
  );
}
