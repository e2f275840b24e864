// Reads back what the earlier starts of a harness did, so that the next one can continue from there.
import { type Decision, type Message, ReinsError, type ToolCall } from "@reins/core";
import { toolResult } from "../call/excerpt.ts";
import { createSequencer } from "../call/sequencer.ts";
import type { Toolset } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { allFinished } from "../context/halt.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { Body, BodyOf, Ids } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { FailureWatch } from "./repeated-failures.ts";
import type { Round } from "./round.ts";
import { transcriptOf } from "./transcript.ts";

interface HarnessHistory {
  messages: Message[];
  calls: number;
  turns: number;
  /** The digests of the latest writes. If the harness makes one of them again, a person is asked first. */
  written: Set<string | undefined>;
}

const repeatedWrite: Decision = {
  decision: "ask",
  rule: "resume.repeated-write",
  reason: "This exact call had already finished when the task was resumed. Approve only if it should happen twice.",
};

/** A restarted harness, or a model that has taken a task over, may make the last write again. Any new write ends the doubt. */
export function askIfRepeated(
  written: HarnessHistory["written"],
  toolset: Toolset,
  scope: Scope,
  { name, input }: ToolCall,
): Decision | undefined {
  if (written.size === 0) return undefined;
  if (written.has(digestOf([name, input]))) {
    scope.child(keys.repeats).mark({ type: "value", value: true });
    return repeatedWrite;
  }
  if (toolset.find(name)?.kind === "write") written.clear();
  return undefined;
}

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

/** The last writes before a round was moved. */
export function writesBeforeMove({ earlierLegs }: Round): Set<string | undefined> {
  return lastWrites(earlierLegs.flatMap(callsIn));
}

function callsIn(leg: Scope): Scope[] {
  return [...leg.children("turn["), ...leg.children(keys.start.prefix)].flatMap((scope) => scope.children("call["));
}

/** Gives a result to every call that an earlier start of the harness left without one, and reads back all it did. */
export async function restoreHistory(
  frame: Frame,
  round: Round,
  { readsMessages = false } = {},
): Promise<HarnessHistory> {
  const starts = frame.scope.children(keys.start.prefix);
  const calls = starts.flatMap((start) => start.children("call[")).filter((call) => call.peek(keys.proposed));
  const replies = starts.flatMap((start) => start.children("turn[")).filter((turn) => turn.slot.result);
  const submit = createSequencer(round.toolset, frame.run.services.limits.maxToolOutputBytes);
  const unsettled = [];
  for (const scope of calls.filter((call) => !call.slot.result)) {
    const proposal = await recorded<BodyOf<"tool.proposed">>(scope.child(keys.proposed));
    const { callId = scope.path, tool, input, turn } = proposal;
    const forcedAsk = scope.peek(keys.repeats) ? repeatedWrite : undefined;
    unsettled.push({ scope: scope.with({ turn }), call: { id: callId, name: tool, input }, forcedAsk });
  }
  await allFinished(unsettled.map(({ scope, call, forcedAsk }) => submit(within(frame, scope), call, { forcedAsk })));

  if (readsMessages) await round.steering?.readAt(frame.scope, true);
  const received = frame.scope.children(keys.message.prefix).filter(({ slot }) => slot.result);

  const positionOf = (scope: Scope): number => scope.slot.result?.position ?? 0;
  const ordered = [...replies, ...received, ...calls, ...calls.map((call) => call.child(keys.proposed))].sort(
    (a, b) => positionOf(a) - positionOf(b),
  );
  const messages = transcriptOf(await Promise.all(ordered.map((scope) => recorded(scope))));
  const written = lastWrites([...round.earlierLegs.flatMap(callsIn), ...calls]);
  return { messages, calls: calls.length, turns: replies.length, written };
}

/** Shows `watch` the calls of earlier starts, so that a restart does not begin the counts again. Gives the next batch. */
export async function watchPastCalls(frame: Frame, watch: FailureWatch): Promise<number> {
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
