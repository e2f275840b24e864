// The labels of a step: those that it starts with, and those of what it gives.
import type { Step } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { hold } from "../context/labels.ts";
import { keys } from "../journal/keys.ts";
import { labelsUnder } from "../journal/recorded-labels.ts";
import { ifAny, joinLabels, type Labels } from "../labels/sets.ts";
import { isClosedSchema } from "../language/closed-schema.ts";
import { kindOf } from "../language/kinds.ts";
import type { Variables } from "../language/variables.ts";

/** The labels of the variables that a condition reads. */
export function labelsOfCondition({ run, labels }: Frame, condition: string | undefined, variables: Variables): Labels {
  if (!labels) return [];
  return joinLabels(...run.planner.condition(condition).reads.map((parts) => variables.labelsOf(parts)));
}

/** The labels of the variables that a step reads, and of the conditions that let it run. */
export function labelsOfInput({ steeredBy }: Frame, step: Step, variables: Variables): Labels {
  const references = kindOf(step).references(step);
  return joinLabels(steeredBy, ...references.map(({ parts }) => variables.labelsOf(parts)));
}

/** Gives a step a set of its own, which starts as that of its input. */
export function withStepLabels(frame: Frame, step: Step, variables: Variables): Frame {
  if (!frame.labels || frame.scope.slot.result) return frame;
  const steeredBy = joinLabels(frame.steeredBy, labelsOfCondition(frame, step.when, variables));
  const steered = { ...frame, steeredBy };
  return { ...steered, labels: { held: labelsOfInput(steered, step, variables) } };
}

/** A try holds the step's input, and what has been recorded at its key. One that starts from nothing has a new key. */
export function withTryLabels(step: Frame, attempt: Frame): Frame {
  if (!step.labels) return attempt;
  return { ...attempt, labels: { held: joinLabels(step.labels.held, labelsUnder(attempt.scope.slot)) } };
}

/** A step that fails can quote in its error what it holds, so whatever handles the error holds that too. */
export async function passingOnFailure<Value>(outer: Frame, inner: Frame, work: Promise<Value>): Promise<Value> {
  try {
    return await work;
  } catch (error) {
    hold(outer, inner.labels?.held);
    throw error;
  }
}

/** The labels of a try that failed. A replay cannot go through all that such a try did, so it takes the record's. */
export function labelsOfFailure({ run, scope }: Frame, attempt: Frame, count: number): Labels | undefined {
  const { labels } = attempt;
  if (!labels) return undefined;
  const recorded = run.oracle?.resultAt(scope.child(keys.failure(count))) ?? run.oracle?.resultAt(scope);
  if (recorded?.type === "step.failed" || recorded?.type === "step.retrying") hold(attempt, recorded.labels);
  return ifAny(labels.held);
}

/** `own` are the labels that a step's runner gave its output. Without them, it has all that the step holds. */
export function labelsOfOutput(frame: Frame, step: Step, own: Labels | undefined): Labels | undefined {
  const labels = joinLabels(frame.steeredBy, own ?? frame.labels?.held);
  const isConfined = step.type === "prompt" && isClosedSchema(step.outputSchema);
  return ifAny(isConfined ? labels.filter(({ label }) => label !== "untrusted") : labels);
}
