import type { Json, Step } from "@reins/core";
import { standsForSecret } from "../call/redaction.ts";
import { type Frame, within } from "../context/frame.ts";
import { notStarted } from "../context/halt.ts";
import { noticeOnce } from "../context/notices.ts";
import { nameOf, type StepEnd } from "../journal/record.ts";
import { kindOf } from "../language/kinds.ts";
import { assignmentsOf, type Variables } from "../language/variables.ts";
import { keptAt, runKept } from "./kept.ts";
import { labelsOfOutput, passingOnFailure, withStepLabels } from "./labels.ts";
import { checkSize, failureOutput } from "./output.ts";
import { runnerOf } from "./runners.ts";
import type { Outcome } from "./schedule.ts";
import { withTries } from "./tries.ts";

/** One step, as one effect: once it has ended, it is never entered again. */
export async function runStep(outer: Frame, step: Step, variables: Variables): Promise<Outcome> {
  const at = within(outer, outer.scope.child(nameOf(step.id), { stepId: step.id }));
  const frame = withStepLabels(at, step, variables);
  const { run, scope } = frame;
  const topLevel = outer.scope.key === "";
  const endedBefore = scope.slot.result !== undefined;
  const kept = keptAt(frame);

  const live = async (): Promise<StepEnd> => {
    frame.signal.throwIfAborted();
    if (frame.earlierStepFailed()) throw notStarted;
    if (kept) {
      if (kept.end.type !== "step.skipped" && !scope.slot.intent) {
        scope.begin({ type: "step.started", stepType: step.type }, "retry");
      }
      return runKept(frame, step, kept, variables);
    }
    const wanted = evaluateWhen(frame, step, variables);
    if (wanted === false) return { type: "step.skipped" };
    if (!scope.slot.intent) scope.begin({ type: "step.started", stepType: step.type }, "retry");
    return withTries(frame, step, async (attempt, abandoned) => {
      if (wanted !== true) throw wanted.error;
      const produced = await runnerOf(step)(attempt, step, variables, abandoned);
      if (!frame.inLoop) checkSize(frame, produced.output, `The output of "${step.id}"`);
      warnOfRedaction(frame, step, produced.output);
      return { ...produced, labels: frame.labels && labelsOfOutput(attempt, step, produced.labels) };
    });
  };
  // A step that only waits, for a person or for its own steps, takes no concurrency slot. Its steps could deadlock if
  // it did.
  const ending = scope.derive<StepEnd>(kindOf(step).onlyWaits ? live : () => run.slots(live));
  const end = await (frame.labels ? passingOnFailure(outer, frame, ending) : ending);
  if (topLevel && !endedBefore) scope.note({ type: "checkpoint.saved" });

  if (end.type === "step.skipped") return { written: [] };
  const output = end.type === "step.failed" ? failureOutput(end.error) : end.output;
  const written =
    end.type === "step.completed" && end.variables ? assignmentsOf(end.variables, end.variableLabels) : [];
  if (step.outputVariable) written.push([step.outputVariable, output, end.labels]);
  return { output, labels: end.labels, written };
}

/** The run's caller reads outputs too, and must not take "[redacted]" for the real text. */
function warnOfRedaction(frame: Frame, step: Step, output: Json): void {
  if (!kindOf(step).fetchesData || !standsForSecret(frame.run, output)) return;
  const message = `The output of "${step.id}" has [redacted] in place of a secret. A model may read it, but no tool, webhook or code will be given it.`;
  noticeOnce(frame, "warning", message);
}

/** A condition that cannot be evaluated is the step's own failure, so `onError` applies to it. */
function evaluateWhen({ run }: Frame, step: Step, variables: Variables): boolean | { error: unknown } {
  try {
    return run.planner.condition(step.when).test(variables.conditionScope);
  } catch (error) {
    return { error };
  }
}
