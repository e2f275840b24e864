import { isJsonObject, type Json, type JsonObject, type LoopStep } from "@reins/core";
import { type Frame, inOwnWorktree } from "../context/frame.ts";
import { errorInfo, Halt, isSuspension, mostUrgent } from "../context/halt.ts";
import { noticeOnce } from "../context/notices.ts";
import { keys } from "../journal/keys.ts";
import type { BodyOf } from "../journal/record.ts";
import { keptAsText, parseExactly } from "../language/exact-json.ts";
import { boundNames, everyVariable } from "../language/plan.ts";
import { asText } from "../language/template.ts";
import { loopVariable, Variables } from "../language/variables.ts";
import { failureOutput } from "./output.ts";
import { notStarted, runBlock } from "./schedule.ts";
import type { Produced } from "./tries.ts";

type Pass = BodyOf<"iteration.completed">;

interface Items {
  count: number;
  /** How many more the source has, which `maxIterations` leaves out. */
  leftOut?: number;
  at(index: number): Json;
  fromArray: boolean;
}

/** A list in text. Files from Windows start with a byte order mark, and ids may be longer than a number holds. */
function parseSource(frame: Frame, { id }: LoopStep, text: string): Json {
  const { run, scope } = frame;
  const { value, kept } = parseExactly(text.replace(/^\uFEFF/, ""));
  if (!kept && !text.startsWith("\uFEFF")) return value;
  // A loop that was recorded without this note keeps the items that it had.
  const isNoted = run.oracle ? run.oracle.valueAt(scope.key, keys.exact) : scope.peek(keys.exact);
  if (!isNoted && (run.oracle || scope.children("[").length > 0)) return JSON.parse(text);
  scope.child(keys.exact).mark({ type: "value", value: true });
  if (kept) noticeOnce(frame, "warning", `The source of the loop "${id}" has ${keptAsText}`);
  return value;
}

function itemsOf(frame: Frame, step: LoopStep, variables: Variables): Items {
  const { id, loop } = step;
  const most = loop.maxIterations;
  if (loop.source === undefined) return { count: most ?? 1, at: (index) => index, fromArray: false };
  let source = variables.lookup(loop.source);
  let split: string[] | undefined;
  if (typeof source === "string") {
    const text = source;
    try {
      source = parseSource(frame, step, text);
    } catch {
      source = undefined;
    }
    // "42" parses as JSON, but it is a list of one line.
    if (typeof source !== "object" || source === null) {
      split = text.split(loop.delimiter ?? "\n").flatMap((item) => item.trim() || []);
    }
  }
  const array = isJsonObject(source) ? Object.values(source).find(Array.isArray) : source;
  if (!split && !Array.isArray(array) && source !== undefined && source !== null) {
    noticeOnce(
      frame,
      "warning",
      `The loop "${id}" makes no pass: its source, ${loop.source}, holds no list and is not text.`,
    );
  }
  const items = split ?? (Array.isArray(array) ? array : []);
  const count = Math.min(items.length, most ?? Infinity);
  return { count, leftOut: items.length - count, at: (index) => items[index] ?? null, fromArray: Array.isArray(array) };
}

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
    for (const pass of await overlap(frame, items.count, loop.concurrency ?? 1, start)) publish(pass);
  } else {
    const looksBack = planner.pass(step).passReads.has(everyVariable);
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
        variables: looksBack ? view.all() : {},
      };
      if (loop.goal && planner.condition(loop.goal).test(viewOf(index, { previous, current }).conditionScope))
        metAt = index + 1;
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
  const { condition, resultVariable } = step.loop;
  return frame.scope.derive<Pass>(async () => {
    const type = "iteration.completed";
    // Passes that call nothing never wait, and would otherwise keep the heartbeat and a cancel from being heard.
    if (index % 256 === 255) await frame.scope.flush();
    frame.signal.throwIfAborted();
    if (!frame.run.planner.condition(condition).test(view.conditionScope)) return { type, index, skipped: true };
    const variables = new Variables({}, view);
    try {
      const outcomes = await runBlock(step.worktree ? await inOwnWorktree(frame) : frame, step.steps, variables);
      const ran = outcomes.flatMap(({ output }, at) =>
        output === undefined ? [] : [{ output, step: step.steps[at] }],
      );
      const named =
        resultVariable &&
        ran.findLast((child) => child.step?.outputVariable?.toLowerCase() === resultVariable.toLowerCase());
      const written = variables.written();
      for (const name of boundNames(step)) delete written[name];
      return { type, index, output: (named || ran.at(-1))?.output ?? null, variables: written };
    } catch (error) {
      if (error instanceof Halt || frame.signal.aborted || step.onError !== "continue") throw error;
      return { type, index, output: failureOutput(errorInfo(error, "STEP_FAILED")) };
    }
  });
}

/** A pass that suspends gives up its place to the next. After a failure, no later pass starts a step. */
async function overlap(
  frame: Frame,
  count: number,
  width: number,
  start: (index: number, earlierStepFailed: () => boolean) => Promise<Pass>,
): Promise<Pass[]> {
  const passes: Pass[] = [];
  const stops: { index: number; error: unknown }[] = [];
  let [next, firstFailure, end] = [0, Infinity, count];
  const work = async (): Promise<void> => {
    while (next < end) {
      const index = next++;
      try {
        passes[index] = await start(index, () => firstFailure < index || frame.earlierStepFailed());
      } catch (error) {
        stops.push({ index, error });
        if (!isSuspension(error)) firstFailure = Math.min(firstFailure, index);
        if (!waitsForPerson(error)) end = 0;
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(width, count) }, work));
  if (stops.length > 0) throw mostUrgent(stops.sort((a, b) => a.index - b.index).map(({ error }) => error));
  return passes;
}

/** Any other cause would stop the later passes too. */
function waitsForPerson(error: unknown): boolean {
  if (error === notStarted || !(error instanceof Halt) || error.cause.type !== "suspended") return false;
  return ["approval", "input", "in-doubt"].includes(error.cause.suspension.reason);
}
