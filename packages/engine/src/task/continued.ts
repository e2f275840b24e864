import { setTimeout as delay } from "node:timers/promises";
import {
  type ContinueContext,
  type ContinuedRuntime,
  type Decision,
  type Message,
  ReinsError,
  type Task,
  type TaskResult,
  type ToolResult,
  textMessage,
  textOf,
} from "@reins/core";
import { toolResult, wasCut } from "../call/excerpt.ts";
import { createSequencer } from "../call/sequencer.ts";
import { type AnyTool, type Toolset, toolsetOf } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { allFinished } from "../context/halt.ts";
import { noticeOnce } from "../context/notices.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { Body, BodyOf, Ids } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import { withCost } from "./accounting.ts";
import { Boundary } from "./boundary.ts";
import { checkRequest, inlineArtifacts } from "./model-call.ts";
import { offerOf } from "./offer.ts";
import { type FailureWatch, watchRepeatedFailures } from "./repeated-failures.ts";
import { withModelRetries } from "./retries.ts";
import { countCalls, type Round, type RoundResult } from "./round.ts";
import { createSlot } from "./slot.ts";
import { textStream } from "./text-stream.ts";
import { resultPager } from "./tools.ts";
import { transcriptOf } from "./transcript.ts";

/** How long a harness gets to end its processes once it has been told to. */
const shutdownMs = 10_000;

const repeatedWrite: Decision = {
  decision: "ask",
  rule: "resume.repeated-write",
  reason: "This exact call had already finished when the task was resumed. Approve only if it should happen twice.",
};

/** Thrown to restart a harness that needs `read` to page a cut result. Its tools are fixed when it starts. */
const needsPager = Symbol("needs pager");

function recorded<Content extends Body>(scope: Scope): Promise<Content> {
  return scope.effect<Content>(() =>
    Promise.reject(new ReinsError("DIVERGED", `Nothing is recorded at ${scope.key}.`)),
  );
}

/** The digests of the writes in the last reply that made a new one, and of those that have repeated them since. */
function lastWrites(calls: Scope[]): Set<string | undefined> {
  const writes = calls.filter((call) => call.slot.wrote);
  const turnOf = (call: Scope | undefined): number => (call?.peek(keys.proposed)?.body as Ids | undefined)?.turn ?? 0;
  const since = turnOf(writes.findLast((call) => !call.peek(keys.repeats)));
  return new Set(writes.filter((call) => turnOf(call) >= since).map((call) => call.peek(keys.proposed)?.digest));
}

/** Gives a result to every call that an earlier start of the harness left without one, and reads back all it did. */
async function settle(
  frame: Frame,
  round: Round,
): Promise<{ messages: Message[]; calls: number; turns: number; written: Set<string | undefined> }> {
  const starts = frame.scope.children(keys.start.prefix);
  const calls = starts.flatMap((start) => start.children("call[")).filter((call) => call.peek(keys.proposed));
  const replies = starts.flatMap((start) => start.children("turn[")).filter((turn) => turn.slot.result);
  const submit = createSequencer(round.toolset, frame.run.services.limits.maxToolOutputBytes);
  const unsettled = [];
  for (const scope of calls.filter((call) => !call.slot.result)) {
    const {
      callId = scope.path,
      tool,
      input,
      turn,
    } = await recorded<BodyOf<"tool.proposed">>(scope.child(keys.proposed));
    const forcedAsk = scope.peek(keys.repeats) ? repeatedWrite : undefined;
    unsettled.push({ scope: scope.with({ turn }), call: { id: callId, name: tool, input }, forcedAsk });
  }
  await allFinished(unsettled.map(({ scope, call, forcedAsk }) => submit(within(frame, scope), call, { forcedAsk })));

  const positionOf = (scope: Scope): number => scope.slot.result?.position ?? 0;
  const ordered = [...replies, ...calls, ...calls.map((call) => call.child(keys.proposed))].sort(
    (a, b) => positionOf(a) - positionOf(b),
  );
  const messages = transcriptOf(await Promise.all(ordered.map((scope) => recorded(scope))));
  return { messages, calls: calls.length, turns: replies.length, written: lastWrites(calls) };
}

/** Shows `watch` the calls of earlier starts, so that a restart does not begin the counts again. Gives the next batch. */
async function watchPastCalls(frame: Frame, watch: FailureWatch): Promise<number> {
  const calls = frame.scope.children(keys.start.prefix).flatMap((start) => start.children("call["));
  let batch = 0;
  let answeredAt = Infinity;
  for (const scope of calls) {
    const proposal = scope.peek(keys.proposed);
    if (!proposal || !scope.slot.result) continue;
    if (proposal.position > answeredAt) batch++;
    answeredAt = scope.slot.result.position;
    const { callId = scope.path, tool, input } = await recorded<BodyOf<"tool.proposed">>(scope.child(keys.proposed));
    const result = toolResult(callId, await recorded<BodyOf<"tool.completed">>(scope));
    watch({ scope, call: { id: callId, name: tool, input }, result, batch, isNew: false });
  }
  return batch + 1;
}

function modelOf(runtime: ContinuedRuntime, task: Task): string {
  return runtime.modelOf?.(task) ?? task.model ?? task.tier;
}

async function pagerFor(frame: Frame, { visible }: Toolset, results: ToolResult[]): Promise<AnyTool | undefined> {
  return results.some(wasCut) && !visible.some(({ name }) => name === "read") ? resultPager(frame) : undefined;
}

/** Starts the harness once, from the transcript so far. Its calls are keyed by this start and their arrival. */
async function start(
  frame: Frame,
  runtime: ContinuedRuntime,
  round: Round,
  before: Round["used"],
): Promise<TaskResult> {
  const { run } = frame;
  const past = await settle(frame, round);
  const messages = [...(await inlineArtifacts(frame, round.task.messages)), ...past.messages];
  const results = messages.flatMap(({ content }) => content.flatMap((part) => ("result" in part ? part.result : [])));
  const pager = await pagerFor(frame, round.toolset, results);
  const toolset = pager ? toolsetOf(frame, [pager, ...round.toolset.all]) : round.toolset;
  const task = { ...round.task, messages, tools: round.task.tools.concat((pager && offerOf(pager)) ?? []) };
  round.used.turns = before.turns + past.turns;
  round.used.calls = before.calls + past.calls;
  const checkTurns = (): void => {
    if (round.used.turns - before.turns <= task.maxTurns) return;
    throw new ReinsError("TURN_LIMIT", `The task did not finish in ${task.maxTurns} turns.`, {
      hint: "Raise limits.maxTurns.",
    });
  };
  checkTurns();
  checkRequest(frame, task);
  if (frame.manifest.limits?.providerTimeoutMs !== undefined)
    noticeOnce(frame, "warning", "A harness makes its own requests, so limits.providerTimeoutMs is not applied to it.");

  const watch = watchRepeatedFailures(run);
  let nextBatch = await watchPastCalls(frame, watch);

  // A start that never got its slot recorded nothing, and its key is free.
  const scope = frame.scope.child(
    keys.start(frame.scope.children(keys.start.prefix).filter(({ slot }) => slot.intent).length),
  );
  const boundary = new Boundary(frame.signal);
  const slot = createSlot(run.modelCalls, boundary.signal);
  const submit = createSequencer(toolset, run.services.limits.maxToolOutputBytes);
  const stream = textStream(run);

  const context: ContinueContext = {
    signal: boundary.signal,
    resumed: past.messages.length > 0,
    text: (text) => stream.write(scope.with({ turn: round.used.turns + 1 }), text),
    notice: (level, message) => noticeOnce(frame, level, message),
    callTool: (call) =>
      boundary.guard(async () => {
        const at = scope.child(`call[${round.used.calls}]`, { turn: Math.max(1, round.used.turns) });
        countCalls(frame, round, 1);
        const tool = toolset.find(call.name);
        const repeats = past.written.has(digestOf([call.name, call.input]));
        if (repeats) at.child(keys.repeats).mark({ type: "value", value: true });
        else if (tool?.kind === "write") past.written.clear();
        const work = (): Promise<ToolResult> =>
          submit(within(frame, at), call, { forcedAsk: repeats ? repeatedWrite : undefined });
        // Calls are in one batch until the harness is given a result.
        const batch = nextBatch;
        // A delegate, or a program that calls one, needs a slot of its own.
        const outcome = await (tool && "perform" in tool ? slot.releaseDuring(work) : work());
        nextBatch = Math.max(nextBatch, batch + 1);
        const result = watch({ scope: at, call, result: outcome, batch, isNew: true });
        if (!pager && (await pagerFor(frame, toolset, [result]))) throw needsPager;
        // The harness calls its model as soon as it has this, so it must be durable and within the budget.
        await at.flush();
        run.budget.check();
        return result;
      }),
    async replied({ model, text, usage }) {
      stream.end();
      // Tokens that were spent are recorded even if the task is already stopping.
      const turn = ++round.used.turns;
      const reply = {
        model,
        message: textMessage("assistant", text),
        finishReason: "stop",
        usage: withCost(frame, model, usage, run.services.tasks.price(model, round.runtime)),
      } as const;
      scope.child(`turn[${turn}]`, { turn }).mark({ type: "model.completed", ...reply });
      // A spent budget stops the harness at its next call. Stopping it here could throw away a finished answer.
      await boundary.guard(async () => checkTurns());
    },
  };
  const running = (async () => {
    await slot.acquire();
    boundary.signal.throwIfAborted();
    run.budget.check();
    scope.with({ turn: round.used.turns + 1 }).begin({ type: "model.started", model: modelOf(runtime, task) }, "retry");
    await scope.flush();
    boundary.signal.throwIfAborted();
    return runtime.run(task, context);
  })();
  try {
    const result = await boundary.conclude(running);
    stream.end();
    return result;
  } finally {
    await Promise.race([running.catch(() => {}), delay(shutdownMs, undefined, { ref: false })]);
    slot.close();
  }
}

/** A harness cannot be replayed, so after a crash, a wait or a passing failure it is given the transcript and goes on. */
export async function driveContinued(frame: Frame, runtime: ContinuedRuntime, round: Round): Promise<RoundResult> {
  const before = { ...round.used };
  const runHarness = (): Promise<TaskResult> =>
    start(frame, runtime, round, before).catch((error) =>
      error === needsPager ? runHarness() : Promise.reject(error),
    );
  const result = await frame.scope.child(keys.answer).value(async () => {
    const { text, finishReason } = await withModelRetries(
      frame,
      modelOf(runtime, round.task),
      runHarness,
      () => round.used.turns,
    );
    return { text, finishReason };
  });
  frame.run.oracle?.proposeAgain(frame.scope);
  const past = await settle(frame, round);
  round.used.turns = before.turns + past.turns;
  round.used.calls = before.calls + past.calls;
  const last = past.messages.at(-1);
  const answer =
    last?.role === "assistant" && textOf(last) === result.text
      ? []
      : [textMessage("assistant", result.text || "(no answer)")];
  return { ...result, messages: [...round.task.messages, ...past.messages, ...answer] };
}
