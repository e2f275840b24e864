import type { Json, Step } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { allFinished, isSuspension } from "../context/halt.ts";
import type { Labels } from "../labels/sets.ts";
import type { StepNode } from "../language/plan.ts";
import { type Assignment, Variables } from "../language/variables.ts";
import { runStep } from "./step.ts";

/** What a step gave. A skipped step has no `output`. */
export interface Outcome {
  output?: Json;
  labels?: Labels;
  written: Assignment[];
}

/** Runs a list of steps, and publishes what they wrote to `variables` as if they had run one after another. */
export async function runBlock(frame: Frame, steps: Step[], variables: Variables): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const segment of frame.run.planner.block(steps).segments) {
    const [only] = segment;
    const finished =
      only && segment.length === 1
        ? [await runStep(frame, only.step, variables)]
        : await runSegment(frame, segment, variables);
    for (const outcome of finished) {
      for (const assignment of outcome.written) variables.set(assignment);
      outcomes.push(outcome);
    }
  }
  return outcomes;
}

/** Each step starts the moment the variables that it reads are ready. */
function runSegment(frame: Frame, segment: StepNode[], base: Variables): Promise<Outcome[]> {
  const running = new Map<StepNode, Promise<Outcome>>();
  const resolved = new Map<string, Promise<Assignment | undefined>>();
  let firstFailure = Infinity;

  /** A variable as it stands after a step: that step's value or, if it wrote none, the nearest earlier one. */
  function valueAfter(writer: StepNode | undefined, name: string): Promise<Assignment | undefined> | undefined {
    if (!writer) return undefined;
    const key = `${writer.index}/${name}`;
    const value =
      resolved.get(key) ??
      Promise.resolve(running.get(writer)).then(
        (outcome) =>
          outcome?.written.findLast(([written]) => written.toLowerCase() === name) ??
          valueAfter(writer.writers.get(name), name),
      );
    resolved.set(key, value);
    return value;
  }

  async function start(node: StepNode): Promise<Outcome> {
    const inputs = new Variables({}, base);
    for (const name of node.reads) {
      const assignment = await valueAfter(node.writers.get(name), name);
      if (assignment) inputs.set(assignment);
    }
    for (const earlier of node.after) await running.get(earlier);
    try {
      return await runStep(
        { ...frame, earlierStepFailed: () => firstFailure < node.index || frame.earlierStepFailed() },
        node.step,
        inputs,
      );
    } catch (error) {
      if (!isSuspension(error)) firstFailure = Math.min(firstFailure, node.index);
      throw error;
    }
  }

  for (const node of segment) running.set(node, start(node));
  return allFinished([...running.values()]);
}
