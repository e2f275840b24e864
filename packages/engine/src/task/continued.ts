import { setTimeout as delay } from "node:timers/promises";
import {
  type ContinueContext,
  type ContinuedRuntime,
  type Decision,
  type Message,
  ReinsError,
  type TaskResult,
  textMessage,
  textOf,
} from "@reins/core";
import { createSequencer } from "../call/sequencer.ts";
import { digestOf } from "../journal/digest.ts";
import type { Body, BodyOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import { costOf } from "../run/budget.ts";
import { type Frame, within } from "../run/frame.ts";
import { allFinished } from "../run/halt.ts";
import { createBoundary } from "./boundary.ts";
import { checkRequest, inlineArtifacts } from "./model-call.ts";
import { withModelRetries } from "./retries.ts";
import { countCalls, type Round, type RoundResult } from "./task.ts";
import { tell } from "./tools.ts";
import { transcriptOf } from "./transcript.ts";

/** How long a harness gets to end its processes once it has been told to. */
const shutdownMs = 10_000;

const repeatedWrite: Decision = {
  decision: "ask",
  rule: "resume.repeated-write",
  reason: "This exact call had already finished when the task was resumed. Approve only if it should happen twice.",
};

/** The scopes under `scope` whose names start with `prefix`, in the order in which they were made. */
function under(scope: Scope, prefix: string): Scope[] {
  return [...(scope.slot.children?.keys() ?? [])]
    .filter((name) => name.startsWith(prefix))
    .map((name) => scope.child(name));
}

function recorded<Content extends Body>(scope: Scope): Promise<Content> {
  return scope.effect<Content>(() =>
    Promise.reject(new ReinsError("DIVERGED", `Nothing is recorded at ${scope.key}.`)),
  );
}

/** Gives a result to every call that an earlier start of the harness left without one, and reads back all it did. */
async function settle(
  frame: Frame,
  round: Round,
): Promise<{ messages: Message[]; calls: number; turns: number; lastWrite?: string }> {
  const starts = under(frame.scope, "@start[");
  const calls = starts.flatMap((start) => under(start, "call[")).filter((call) => call.peek("@proposed"));
  const replies = starts.flatMap((start) => under(start, "turn[")).filter((turn) => turn.slot.result);
  const submit = createSequencer(round.toolset, frame.run.services.limits.maxToolOutputBytes);
  const unsettled = [];
  for (const scope of calls.filter((call) => !call.slot.result)) {
    const {
      callId = scope.path,
      tool,
      input,
      turn,
    } = await recorded<BodyOf<"tool.proposed">>(scope.child("@proposed"));
    const doubt = scope.peek("@repeats") ? repeatedWrite : undefined;
    unsettled.push({ scope: scope.with({ turn }), call: { id: callId, name: tool, input }, doubt });
  }
  await allFinished(unsettled.map(({ scope, call, doubt }) => submit(within(frame, scope), call, { doubt })));

  const positionOf = (scope: Scope): number => scope.slot.result?.position ?? 0;
  const ordered = [...replies, ...calls, ...calls.map((call) => call.child("@proposed"))].sort(
    (a, b) => positionOf(a) - positionOf(b),
  );
  const wrote = ordered.findLast((scope) => scope.slot.wrote);
  const messages = transcriptOf(await Promise.all(ordered.map((scope) => recorded(scope))));
  return { messages, calls: calls.length, turns: replies.length, lastWrite: wrote?.peek("@proposed")?.digest };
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
  const task = { ...round.task, messages: [...(await inlineArtifacts(frame, round.task.messages)), ...past.messages] };
  Object.assign(round.used, { turns: before.turns + past.turns, calls: before.calls + past.calls });
  const checkTurns = (): void => {
    if (round.used.turns - before.turns <= task.maxTurns) return;
    throw new ReinsError("TURN_LIMIT", `The task did not finish in ${task.maxTurns} turns.`, {
      hint: "Raise limits.maxTurns.",
    });
  };
  checkTurns();
  checkRequest(frame, task);
  run.budget.check();

  const scope = frame.scope.child(`@start[${under(frame.scope, "@start[").length}]`);
  scope.with({ turn: round.used.turns + 1 }).begin({ type: "model.started", model: task.model ?? task.tier }, "retry");
  await scope.flush();
  const boundary = createBoundary(frame.signal);
  const submit = createSequencer(round.toolset, run.services.limits.maxToolOutputBytes);
  let { lastWrite } = past;

  const context: ContinueContext = {
    signal: boundary.signal,
    resumed: past.messages.length > 0,
    text: (text) => run.delta(scope.with({ turn: round.used.turns + 1 }), text),
    notice: (level, message) => tell(frame, level, message),
    callTool: (call) =>
      boundary.guard(async () => {
        const at = scope.child(`call[${round.used.calls}]`, { turn: Math.max(1, round.used.turns) });
        countCalls(frame, round, 1);
        const repeats = lastWrite === digestOf([call.name, call.input]);
        if (repeats) at.child("@repeats").mark({ type: "value", value: true });
        else if (round.toolset.find(call.name)?.kind === "write") lastWrite = undefined;
        const result = await submit(within(frame, at), call, { doubt: repeats ? repeatedWrite : undefined });
        // The harness calls its model as soon as it has this.
        run.budget.check();
        return result;
      }),
    async replied({ model, text, usage }) {
      // Tokens that were spent are recorded even if the task is already stopping.
      const turn = ++round.used.turns;
      const costUsd = costOf(usage, run.services.price(model));
      if (costUsd === undefined && run.budget.limit.maxCostUsd)
        tell(frame, "warning", `${model} has no price, so maxCostUsd does not count it.`);
      const reply = {
        model,
        message: textMessage("assistant", text),
        finishReason: "stop",
        usage: { ...usage, costUsd },
      } as const;
      scope.child(`turn[${turn}]`, { turn }).mark({ type: "model.completed", ...reply });
      // A spent budget stops the harness at its next call. Stopping it here could throw away a finished answer.
      await boundary.guard(async () => checkTurns());
    },
  };
  const running = (async () => runtime.run(task, context))();
  try {
    return await boundary.conclude(running);
  } finally {
    await Promise.race([running.catch(() => {}), delay(shutdownMs, undefined, { ref: false })]);
  }
}

/** A harness cannot be replayed, so after a crash, a wait or a passing failure it is given the transcript and goes on. */
export async function driveContinued(frame: Frame, runtime: ContinuedRuntime, round: Round): Promise<RoundResult> {
  const before = { ...round.used };
  const result = await frame.scope.child("@answer").value(async () => {
    const model = round.task.model ?? "The harness";
    const { text, finishReason } = await withModelRetries(frame, model, () => start(frame, runtime, round, before));
    return { text, finishReason };
  });
  frame.run.oracle?.proposeAgain(frame.scope);
  const past = await settle(frame, round);
  Object.assign(round.used, { turns: before.turns + past.turns, calls: before.calls + past.calls });
  const last = past.messages.at(-1);
  const answer =
    last?.role === "assistant" && textOf(last) === result.text
      ? []
      : [textMessage("assistant", result.text || "(no answer)")];
  return { ...result, messages: [...round.task.messages, ...past.messages, ...answer] };
}
