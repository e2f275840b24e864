import { hasCode, type Message, type ReplayContext, type ReplayedRuntime, type ToolDefinition } from "@reins/core";
import { wasCut } from "../call/excerpt.ts";
import { createSequencer } from "../call/sequencer.ts";
import { toolsetOf } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { allFinished } from "../context/halt.ts";
import { recordHostValue } from "../context/host-values.ts";
import { recurringDigestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import { nameOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import { Boundary } from "./boundary.ts";
import { callModel, inlineArtifacts } from "./model-call.ts";
import { watchRepeatedFailures } from "./repeated-failures.ts";
import { countCalls, type Round, type RoundResult } from "./round.ts";
import { resultPager } from "./tools.ts";

/** Runs a deterministic runtime from its start. What the journal holds comes back at once; the rest happens now. */
export async function driveReplayed(frame: Frame, runtime: ReplayedRuntime, round: Round): Promise<RoundResult> {
  const { services } = frame.run;
  const resolved = await services.tasks.model(round.model);
  const contextWindow = recordHostValue(frame, `window:${recurringDigestOf(round.model)}`, resolved.contextWindow);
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
  let conversation = (): Message[] => task.messages;

  const context: ReplayContext = {
    get signal() {
      return boundary.signal;
    },
    contextWindow,
    callModel: (turn, request, label) =>
      boundary.guard(
        async () => {
          const scope = scopeOf(turn).child(label === undefined ? keys.model : nameOf(label));
          const sent = pager && request.tools.length > 0 ? { ...request, tools: [...request.tools, pager] } : request;
          const how = { streamed: label === undefined, completionPolicy: round.completionPolicy };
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
        const placed = calls.map((call, index) => ({ call, scope: turnScope.child(`call[${index}]`) }));
        // The model sees a turn's results together, so it has seen none while one is missing.
        const isNew = placed.some(({ scope }) => !scope.slot.result);
        const finished = await allFinished(
          placed.map(async ({ call, scope }) => {
            const result = await submit(within(frame, scope), call);
            return { scope, call, result, batch: turn, isNew };
          }),
        );
        const results = finished.map(watch);
        const needsPager = !pager && !toolset.visible.some(({ name }) => name === "read") && results.some(wasCut);
        const read = needsPager ? await resultPager(frame) : undefined;
        if (read) {
          toolset = toolsetOf(frame, [read, ...toolset.all]);
          pager = { name: read.name, description: read.description, inputSchema: read.inputSchema };
        }
        return results;
      }),
    received: (turn) =>
      boundary.guard(async () => {
        const scope = scopeOf(turn);
        const isNew = !scope.peek(keys.model);
        // What came before the first turn was seen as the attempt began, or is read at the next.
        if (isNew && turn > 1) await round.steering?.hasUnread();
        return round.steering?.readAt(scope, isNew) ?? [];
      }),
    // Not guarded as a whole: `produce` is the runtime's own code, and waits for ever if a call inside it stops.
    once: (name, produce) => frame.scope.child(keys.once(nameOf(name))).value(produce),
    compacted: (turn, summary) =>
      boundary.guard(async () => {
        frame.folderInstructions?.forget();
        scopeOf(turn)
          .child(keys.compacted)
          .mark({ type: "context.compacted", ...summary });
      }),
  };
  const { text, finishReason } = await boundary.conclude((async () => await runtime.run(task, context))());
  return { text, finishReason, messages: conversation() };
}
