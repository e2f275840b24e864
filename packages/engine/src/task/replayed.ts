import {
  hasCode,
  type Json,
  type Message,
  type ReplayContext,
  type ReplayedRuntime,
  resultsMessage,
  type ToolDefinition,
  type ToolResult,
} from "@reins/core";
import { wasCut } from "../call/excerpt.ts";
import { createSequencer } from "../call/sequencer.ts";
import { toolsetOf } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { allFinished } from "../context/halt.ts";
import { recordedHostValue, recordHostValue, refuseLive } from "../context/host-values.ts";
import type { ResolvedModel } from "../context/services.ts";
import { recurringDigestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import { nameOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import { Boundary } from "./boundary.ts";
import { askIfRepeated, writesBeforeMove } from "./harness-history.ts";
import { callModel, inlineArtifacts } from "./model-call.ts";
import { watchRepeatedFailures } from "./repeated-failures.ts";
import { countCalls, type Round, type RoundResult, type Unfinished } from "./round.ts";
import { meantCall } from "./search/tools.ts";
import { pagerFor, resultsIn } from "./tools.ts";

/** Thrown at the first model call that a leg had not made when the task left it. */
const endOfRecord = Symbol("end of record");

function windowName({ model }: Round): string {
  return `window:${recurringDigestOf(model)}`;
}

/** Runs a deterministic runtime from its start. What the journal holds comes back at once; the rest happens now. */
export async function driveReplayed(frame: Frame, runtime: ReplayedRuntime, round: Round): Promise<RoundResult> {
  const resolved = await frame.run.services.tasks.model(round.model);
  const contextWindow = recordHostValue(frame, windowName(round), resolved.contextWindow);
  return drive(frame, runtime, round, { ...resolved, contextWindow });
}

/** The same, but only as far as its model calls are recorded. The calls that its last reply asked for are made. */
export async function recallReplayed(
  frame: Frame,
  runtime: ReplayedRuntime,
  round: Round,
): Promise<RoundResult | Unfinished> {
  const contextWindow = Number(recordedHostValue(frame, windowName(round)) ?? Number.MAX_SAFE_INTEGER);
  const reached: Unfinished = { messages: round.task.messages };
  try {
    return await drive(frame, runtime, round, { model: { id: "recorded", call: refuseLive }, contextWindow }, reached);
  } catch (error) {
    // An overflow may be why the task was moved.
    if (error === endOfRecord || hasCode(error, "CONTEXT_OVERFLOW")) return reached;
    throw error;
  }
}

/** With `reached`, no model is asked, and the conversation so far is kept there. */
async function drive(
  frame: Frame,
  runtime: ReplayedRuntime,
  round: Round,
  resolved: ResolvedModel,
  reached?: Unfinished,
): Promise<RoundResult> {
  const { services, oracle } = frame.run;
  const { contextWindow } = resolved;
  const task = { ...round.task, messages: await inlineArtifacts(frame, round.task.messages) };
  const boundary = new Boundary(frame.signal);
  const turnsBefore = round.used.turns;
  const scopeOf = (turn: number): Scope =>
    frame.scope.child(`turn[${turnsBefore + turn}]`, { turn: turnsBefore + turn });
  // One result may fill about a quarter of the window, at four bytes a token.
  const maxOutputBytes = Math.min(services.limits.maxToolOutputBytes, contextWindow);
  const watch = watchRepeatedFailures(frame.run);
  let { toolset } = round;
  let pager: ToolDefinition | undefined;
  let wasShortened = false;
  let conversation = (): Message[] => task.messages;
  const written = writesBeforeMove(round);

  async function addPagerFor(results: ToolResult[]): Promise<void> {
    const read = pager ? undefined : await pagerFor(frame, toolset, results);
    if (!read) return;
    toolset = toolsetOf(frame, [read, ...toolset.all]);
    pager = { name: read.name, description: read.description, inputSchema: read.inputSchema };
  }

  if (round.earlierLegs.length > 0) await addPagerFor(resultsIn(task.messages));

  const context: ReplayContext = {
    get signal() {
      return boundary.signal;
    },
    contextWindow,
    callModel: (turn, request, label) =>
      boundary.guard(
        async () => {
          const scope = scopeOf(turn).child(label === undefined ? keys.model : nameOf(label));
          if (reached && label === undefined) reached.messages = request.messages;
          if (reached && !(oracle ? oracle.resultAt(scope) : scope.slot.result)) throw endOfRecord;
          const sent = pager && request.tools.length > 0 ? { ...request, tools: [...request.tools, pager] } : request;
          const how = { streamed: label === undefined, completionPolicy: round.completionPolicy };
          if (wasShortened && label === undefined) {
            wasShortened = false;
            if (round.steering && frame.depth === 0) recordShortened(scopeOf(turn), request.messages);
          }
          const reply = await callModel(within(frame, scope), resolved, sent, how);
          round.used.turns = Math.max(round.used.turns, turnsBefore + turn);
          conversation = () => [...request.messages, reply.message];
          return reply;
        },
        (error) => hasCode(error, "CONTEXT_OVERFLOW"),
      ),
    callTools: (turn, calls) =>
      boundary.guard(async () => {
        countCalls(frame, round, calls.length);
        const submit = createSequencer(toolset, maxOutputBytes);
        const turnScope = scopeOf(turn);
        const placed = calls.map((call, index) => ({
          ...meantCall(round.toolset, call),
          scope: turnScope.child(`call[${index}]`),
        }));
        // The model sees a turn's results together, so it has seen none while one is missing.
        const isNew = placed.some(({ scope }) => !scope.slot.result);
        const finished = await allFinished(
          placed.map(async ({ call, via, scope }) => {
            const forcedAsk = askIfRepeated(written, toolset, scope, call);
            const result = await submit(within(frame, scope), call, { via, forcedAsk });
            // A provider may match a result to its call by name.
            return { scope, call, result: via ? { ...result, name: via } : result, batch: turn, isNew };
          }),
        );
        const results = finished.map(watch);
        if (results.some(wasCut)) await addPagerFor(results);
        if (reached) reached.messages = [...conversation(), resultsMessage(results)];
        return results;
      }),
    received: (turn) =>
      boundary.guard(async () => {
        const scope = scopeOf(turn);
        const isNew = !reached && !scope.peek(keys.model);
        // What came before the first turn was seen as the attempt began, or is read at the next.
        if (isNew && turn > 1) await round.steering?.hasUnread();
        const messages = (await round.steering?.readAt(scope, isNew)) ?? [];
        if (reached) reached.messages = [...reached.messages, ...messages];
        return messages;
      }),
    // Not guarded as a whole: `produce` is the runtime's own code, and waits for ever if a call inside it stops.
    once: (name, produce) => frame.scope.child(keys.once(nameOf(name))).value(produce),
    compacted: (turn, summary) =>
      boundary.guard(async () => {
        wasShortened = true;
        frame.folderInstructions?.forget();
        scopeOf(turn)
          .child(keys.compacted)
          .mark({ type: "context.compacted", ...summary });
      }),
  };
  const { text, finishReason } = await boundary.conclude((async () => await runtime.run(task, context))());
  return { text, finishReason, messages: conversation() };
}

/** Keeps a shortened conversation for a follow-up, which would otherwise pay for the same summary again. */
function recordShortened(turn: Scope, messages: Message[]): void {
  // After the reply, it would be out of place: a reader takes it for all that came before.
  if (!turn.peek(keys.model)) turn.child(keys.shortened).mark({ type: "value", value: messages as Json });
}
