import type { Json, JsonObject, LoopStep } from "@reins/core";
import { type Frame, inOwnWorktree } from "../context/frame.ts";
import { errorInfo, Halt } from "../context/halt.ts";
import { hold } from "../context/labels.ts";
import { noticeOnce } from "../context/notices.ts";
import type { BodyOf } from "../journal/record.ts";
import { ifAny, joinLabels, type Labels } from "../labels/sets.ts";
import { boundNames, everyVariable } from "../language/plan.ts";
import { asText } from "../language/template.ts";
import { loopVariable, splitPath, Variables } from "../language/variables.ts";
import { labelsOfCondition } from "./labels.ts";
import { runConcurrently } from "./loop-concurrency.ts";
import { itemsOf } from "./loop-items.ts";
import { failureOutput } from "./output.ts";
import { type Outcome, runBlock } from "./schedule.ts";
import type { Produced } from "./tries.ts";

type Pass = BodyOf<"iteration.completed">;

export async function runLoop(frame: Frame, step: LoopStep, outer: Variables): Promise<Produced> {
  const { loop } = step;
  const { planner } = frame.run;
  const items = itemsOf(frame, step, outer);
  const [itemName, indexName] = boundNames(step);
  const variables = new Variables({}, outer);
  const outputs: Json[] = [];
  const itemLabels = frame.labels && loop.source !== undefined ? outer.labelsOf(splitPath(loop.source)) : undefined;
  /** Those of what earlier passes gave: their outputs and, if a step reads them, their variables. */
  let passLabels: Labels | undefined;
  if (items.leftOut && !loop.goal) {
    noticeOnce(frame, "info", `The loop "${step.id}" leaves out ${items.leftOut} of its items, by its maxIterations.`);
  }

  /** What a pass sees: its item and the `loop` variable, over all that earlier passes wrote. */
  const viewOf = (index: number, more: JsonObject): Variables => {
    const members = { index, iteration: index + 1, outputs, ...more };
    const view = new Variables({}, variables, { members, labels: passLabels });
    view.set([itemName, items.at(index), itemLabels]);
    view.set([indexName, String(index)]);
    return view;
  };
  const publish = (pass: Pass): void => {
    if (pass.skipped) return;
    variables.assign(pass.variables ?? {}, pass.variableLabels);
    if (loop.resultVariable) variables.set([loop.resultVariable, pass.output ?? null, pass.labels]);
    outputs.push(pass.output ?? null);
    if (pass.labels) passLabels = joinLabels(passLabels, pass.labels);
  };

  if ((loop.concurrency ?? 1) > 1) {
    const start = (index: number, earlierStepFailed: () => boolean): Promise<Pass> =>
      runPass({ ...frame, earlierStepFailed }, step, index, viewOf(index, { previous: null }));
    for (const pass of await runConcurrently(frame, items.count, loop.concurrency ?? 1, start)) publish(pass);
  } else {
    const readsAllVariables = planner.pass(step).passReads.has(everyVariable);
    let previous: Json = null;
    let metAt: number | null = null;
    // Each pass after the first runs because the goal was not met.
    let { steeredBy } = frame;
    for (let index = 0; index < items.count && metAt === null; index++) {
      const view = viewOf(index, { previous });
      const pass = await runPass({ ...frame, steeredBy }, step, index, view);
      publish(pass);
      if (pass.skipped) continue;
      const current = {
        index,
        iteration: index + 1,
        output: pass.output ?? null,
        variables: readsAllVariables ? view.all() : {},
      };
      if (frame.labels && readsAllVariables) {
        passLabels = joinLabels(passLabels, ...Object.keys(current.variables).map((name) => view.labelsOf([name])));
      }
      if (loop.goal) {
        const after = viewOf(index, { previous, current });
        if (frame.labels) steeredBy = joinLabels(steeredBy, labelsOfCondition(frame, loop.goal, after));
        hold(frame, steeredBy);
        if (planner.condition(loop.goal).test(after.conditionScope)) metAt = index + 1;
      }
      previous = current;
    }
    if (loop.goal && metAt === null) {
      noticeOnce(frame, "warning", `The loop "${step.id}" ended without meeting its goal: ${loop.goal}`);
    }
    if (loop.goal) variables.set([loopVariable, { goalMet: metAt !== null, goalMetAtIteration: metAt }, steeredBy]);
  }

  const all = (): Json => (items.fromArray ? outputs : outputs.map(asText).join("\n\n"));
  hold(frame, passLabels);
  return {
    output: loop.outputMode === "final" ? (outputs.at(-1) ?? null) : all(),
    variables: variables.written(),
    variableLabels: frame.labels && variables.writtenLabels(),
  };
}

function runPass(outer: Frame, step: LoopStep, index: number, view: Variables): Promise<Pass> {
  const frame: Frame = { ...outer, scope: outer.scope.child(`[${index}]`), inLoop: true };
  const { condition } = step.loop;
  if (outer.labels) {
    frame.steeredBy = joinLabels(outer.steeredBy, labelsOfCondition(outer, condition, view));
    frame.labels = { held: frame.steeredBy };
    hold(outer, frame.steeredBy);
  }
  return frame.scope.derive<Pass>(async () => {
    const type = "iteration.completed";
    // A pass that calls nothing never yields to the event loop. Without this, a long loop would block lease renewal
    // and cancellation.
    if (index % 256 === 255) await frame.scope.flush();
    frame.signal.throwIfAborted();
    if (!frame.run.planner.condition(condition).test(view.conditionScope)) return { type, index, skipped: true };
    const variables = new Variables({}, view);
    try {
      const outcomes = await runBlock(step.worktree ? await inOwnWorktree(frame) : frame, step.steps, variables);
      const written = variables.written();
      for (const name of boundNames(step)) delete written[name];
      const { output = null, labels } = outcomeOfPass(step, outcomes) ?? {};
      return {
        type,
        index,
        output,
        variables: written,
        labels,
        variableLabels: frame.labels && variables.writtenLabels(),
      };
    } catch (error) {
      const labels = ifAny(frame.labels?.held);
      if (error instanceof Halt || frame.signal.aborted || step.onError !== "continue") {
        hold(outer, labels);
        throw error;
      }
      return { type, index, output: failureOutput(errorInfo(error, "STEP_FAILED")), labels };
    }
  });
}

/** The outcome of the last step that wrote the loop's `resultVariable`, or else of the last step that ran. */
function outcomeOfPass({ loop, steps }: LoopStep, outcomes: Outcome[]): Outcome | undefined {
  const ran = outcomes.flatMap((outcome, at) => (outcome.output === undefined ? [] : [{ outcome, step: steps[at] }]));
  const name = loop.resultVariable?.toLowerCase();
  const named = name ? ran.findLast(({ step }) => step?.outputVariable?.toLowerCase() === name) : undefined;
  return (named ?? ran.at(-1))?.outcome;
}
