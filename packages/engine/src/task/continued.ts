import { setTimeout as delay } from "node:timers/promises";
import {
  type ContinueContext,
  type ContinuedRuntime,
  type Task,
  type TaskResult,
  type ToolResult,
  textMessage,
  textOf,
} from "@reins/core";
import { createSequencer } from "../call/sequencer.ts";
import { toolsetOf } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { noticeOnce } from "../context/notices.ts";
import { keys } from "../journal/keys.ts";
import { withCost } from "./accounting.ts";
import { Boundary } from "./boundary.ts";
import { askIfRepeated, restoreHistory, watchPastCalls } from "./harness-history.ts";
import { checkRequest, inlineArtifacts } from "./model-call.ts";
import { offerOf } from "./offer.ts";
import { watchRepeatedFailures } from "./repeated-failures.ts";
import { createHarnessReservation, reserveCall } from "./reservation.ts";
import { withModelRetries } from "./retries.ts";
import { countCalls, type Round, type RoundResult, turnLimit } from "./round.ts";
import { meantCall } from "./search/tools.ts";
import { createSlot } from "./slot.ts";
import { textStream } from "./text-stream.ts";
import { pagerFor, resultsIn } from "./tools.ts";

/** How long a harness gets to end its processes once it has been told to. */
const shutdownMs = 10_000;

/** Thrown to restart a harness that needs `read` to page a cut result. Its tools are fixed when it starts. */
const needsPager = Symbol("needs pager");
/** Thrown to restart a harness with a person's message. Inside a tool's result, it would pass for the tool's words. */
const hasMessage = Symbol("has a message");

function modelOf(runtime: ContinuedRuntime, task: Task): string {
  return runtime.modelOf?.(task) ?? task.model ?? task.tier;
}

/** Starts the harness once, from the transcript so far. Its calls are keyed by this start and their arrival. */
async function start(
  frame: Frame,
  runtime: ContinuedRuntime,
  round: Round,
  before: Round["used"],
): Promise<TaskResult> {
  const { run } = frame;
  const past = await restoreHistory(frame, round, { readsMessages: true });
  const messages = [...(await inlineArtifacts(frame, round.task.messages)), ...past.messages];
  const pager = await pagerFor(frame, round.toolset, resultsIn(messages));
  const toolset = pager ? toolsetOf(frame, [pager, ...round.toolset.all]) : round.toolset;
  const task = { ...round.task, messages, tools: round.task.tools.concat((pager && offerOf(pager)) ?? []) };
  round.used.turns = before.turns + past.turns;
  round.used.calls = before.calls + past.calls;
  const checkTurns = (): void => {
    if (round.used.turns - before.turns > task.maxTurns) throw turnLimit(task.maxTurns);
  };
  checkTurns();
  checkRequest(frame, task);
  if (frame.manifest.limits?.providerTimeoutMs !== undefined) {
    noticeOnce(frame, "warning", "A harness makes its own requests, so limits.providerTimeoutMs is not applied to it.");
  }

  const watch = watchRepeatedFailures(run);
  let nextBatch = await watchPastCalls(frame, watch);

  // A start that never got its slot recorded nothing, and its key is free.
  const earlierStarts = frame.scope.children(keys.start.prefix).filter(({ slot }) => slot.intent);
  const scope = frame.scope.child(keys.start(earlierStarts.length));
  const boundary = new Boundary(frame.signal);
  const slot = createSlot(run.modelCalls, boundary.signal);
  const submit = createSequencer(toolset, run.services.limits.maxToolOutputBytes);
  const stream = textStream(run);
  const { quotas } = run;
  const reservation =
    quotas &&
    createHarnessReservation(() => {
      const model = modelOf(runtime, task);
      const price = run.services.tasks.price(model, round.runtime);
      return reserveCall({ ...frame, signal: boundary.signal }, quotas, { model, price, request: task });
    }, boundary.signal);
  function guardToolCall(work: () => Promise<ToolResult>): Promise<ToolResult> {
    return boundary.guard(reservation ? () => reservation.releaseDuring(work) : work);
  }

  const context: ContinueContext = {
    signal: boundary.signal,
    resumed: past.messages.length > 0 || (round.earlierLegs.length > 0 && messages.at(-1)?.role === "tool"),
    text: (text) => stream.write(scope.with({ turn: round.used.turns + 1 }), text),
    notice: (level, message) => noticeOnce(frame, level, message),
    callTool: (given) =>
      guardToolCall(async () => {
        const { call, via } = meantCall(round.toolset, given);
        const at = scope.child(`call[${round.used.calls}]`, { turn: Math.max(1, round.used.turns) });
        countCalls(frame, round, 1);
        const tool = toolset.find(call.name);
        const forcedAsk = askIfRepeated(past.written, toolset, at, call);
        const work = (): Promise<ToolResult> => submit(within(frame, at), call, { via, forcedAsk });
        // Calls are in one batch until the harness is given a result.
        const batch = nextBatch;
        // A delegate, or a program that calls one, needs a slot of its own.
        const outcome = await (tool && "perform" in tool ? slot.releaseDuring(work) : work());
        nextBatch = Math.max(nextBatch, batch + 1);
        const result = watch({ scope: at, call, result: outcome, batch, isNew: true });
        if (!pager && (await pagerFor(frame, toolset, [result]))) throw needsPager;
        if (await round.steering?.hasUnread()) throw hasMessage;
        // The harness calls its model as soon as it has this, so it must be durable and within the budget.
        await at.flush();
        run.budget.check();
        return via ? { ...result, name: via } : result;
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
      await boundary.guard(async () => {
        if (quotas) await quotas.count();
        if (quotas && reply.usage.costUsd === undefined) await quotas.refuseUnpriced(model);
        checkTurns();
      });
    },
  };
  const running = (async () => {
    await slot.acquire();
    if (reservation) await reservation.take();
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
    if (reservation) await reservation.close();
  }
}

/** A harness cannot be replayed, so after a crash, a wait or a passing failure it is given the transcript and goes on. */
export async function driveContinued(frame: Frame, runtime: ContinuedRuntime, round: Round): Promise<RoundResult> {
  const before = { ...round.used };
  const runHarness = (): Promise<TaskResult> =>
    start(frame, runtime, round, before).catch((error) =>
      error === needsPager || error === hasMessage ? runHarness() : Promise.reject(error),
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
  const past = await restoreHistory(frame, round);
  round.used.turns = before.turns + past.turns;
  round.used.calls = before.calls + past.calls;
  const last = past.messages.at(-1);
  const messages = [...round.task.messages, ...past.messages];
  const endsWithAnswer = last?.role === "assistant" && textOf(last) === result.text;
  if (!endsWithAnswer) messages.push(textMessage("assistant", result.text || "(no answer)"));
  return { ...result, messages };
}
