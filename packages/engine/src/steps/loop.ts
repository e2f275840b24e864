import type { Json, JsonObject, LoopStep } from "@reins/core";
import { type Frame, inOwnWorktree } from "../context/frame.ts";
import { errorInfo, Halt } from "../context/halt.ts";
import { noticeOnce } from "../context/notices.ts";
import type { BodyOf } from "../journal/record.ts";
import { boundNames, everyVariable } from "../language/plan.ts";
import { asText } from "../language/template.ts";
import { loopVariable, Variables } from "../language/variables.ts";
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
  if (items.leftOut && !loop.goal) {
    noticeOnce(frame, "info", `The loop "${step.id}" leaves out ${items.leftOut} of its items, by its maxIterations.`);
  }

  /** What a pass sees: its item and the `loop` variable, over all that earlier passes wrote. */
  const viewOf = (index: number, more: JsonObject): Variables =>
    new Variables({ [itemName]: items.at(index), [indexName]: String(index) }, variables, {
      index,
      iteration: index + 1,
      outputs,
      ...more,
    });
  const publish = (pass: Pass): void => {
    if (pass.skipped) return;
    variables.assign(pass.variables ?? {});
    if (loop.resultVariable) variables.assign({ [loop.resultVariable]: pass.output ?? null });
    outputs.push(pass.output ?? null);
  };

  if ((loop.concurrency ?? 1) > 1) {
    const start = (index: number, earlierStepFailed: () => boolean): Promise<Pass> =>
      runPass({ ...frame, earlierStepFailed }, step, index, viewOf(index, { previous: null }));
    for (const pass of await runConcurrently(frame, items.count, loop.concurrency ?? 1, start)) publish(pass);
  } else {
    const readsAllVariables = planner.pass(step).passReads.has(everyVariable);
    let previous: Json = null;
    let metAt: number | null = null;
    for (let index = 0; index < items.count && metAt === null; index++) {
      const view = viewOf(index, { previous });
      const pass = await runPass(frame, step, index, view);
      publish(pass);
      if (pass.skipped) continue;
      const current = {
        index,
        iteration: index + 1,
        output: pass.output ?? null,
        variables: readsAllVariables ? view.all() : {},
      };
      if (loop.goal && planner.condition(loop.goal).test(viewOf(index, { previous, current }).conditionScope)) {
        metAt = index + 1;
      }
      previous = current;
    }
    if (loop.goal && metAt === null) {
      noticeOnce(frame, "warning", `The loop "${step.id}" ended without meeting its goal: ${loop.goal}`);
    }
    if (loop.goal) variables.assign({ [loopVariable]: { goalMet: metAt !== null, goalMetAtIteration: metAt } });
  }

  const all = (): Json => (items.fromArray ? outputs : outputs.map(asText).join("\n\n"));
  return { output: loop.outputMode === "final" ? (outputs.at(-1) ?? null) : all(), variables: variables.written() };
}

function runPass(outer: Frame, step: LoopStep, index: number, view: Variables): Promise<Pass> {
  const frame = { ...outer, scope: outer.scope.child(`[${index}]`), inLoop: true };
  const { condition } = step.loop;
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
      return { type, index, output: outputOfPass(step, outcomes), variables: written };
    } catch (error) {
      if (error instanceof Halt || frame.signal.aborted || step.onError !== "continue") throw error;
      return { type, index, output: failureOutput(errorInfo(error, "STEP_FAILED")) };
    }
  });
}

/** The output of the last step that wrote the loop's `resultVariable`, or else of the last step that ran. */
function outputOfPass({ loop, steps }: LoopStep, outcomes: Outcome[]): Json {
  const ran = outcomes.flatMap(({ output }, at) => (output === undefined ? [] : [{ output, step: steps[at] }]));
  const name = loop.resultVariable?.toLowerCase();
  const named = name ? ran.findLast(({ step }) => step?.outputVariable?.toLowerCase() === name) : undefined;
  return (named ?? ran.at(-1))?.output ?? null;
}
