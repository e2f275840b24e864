// What an MCP server asks in the middle of a call. The question is durable, but the call lasts only while a process
// holds it open. A run that suspends has cut the call short, and it is then recovered like any other.
import { isJsonObject, type Json, type Tool, type ToolContext } from "@reins/core";
import { awaitAnswer, describeRefusal } from "../context/approval.ts";
import { describeForm } from "../context/form.ts";
import { type Frame, within } from "../context/frame.ts";
import { type Pause, unlessAborted } from "../context/timing.ts";
import { keys } from "../journal/keys.ts";
import type { CallOutcome } from "./toolset.ts";

/** Runs a call whose context can `ask`. `pause` stops the call's clock. */
export async function withQuestions<Value>(
  frame: Frame,
  call: { tool: Tool; input: Json; context: ToolContext; pause: Pause },
  work: (context: ToolContext) => Promise<Value>,
): Promise<Value> {
  const { tool, input, context, pause } = call;
  const cutShort = new AbortController();
  const ended = new AbortController();
  const signal = AbortSignal.any([context.signal, cutShort.signal]);
  const asked: Promise<unknown>[] = [];

  const ask: ToolContext["ask"] = async ({ message, schema }, withdrawn) => {
    ended.signal.throwIfAborted();
    const release = AbortSignal.any([withdrawn, ended.signal]);
    const asker = within(frame, frame.scope.child(keys.asked(asked.length)));
    const answered = pause(() =>
      awaitAnswer(asker, {
        kind: "input",
        tool: tool.name,
        input,
        reason: `The MCP server "${tool.realm}" asks: ${message}`,
        schema,
        // If the call is sent again, its recorded answer holds only for the very same question.
        binding: [message, schema],
        details: async () => ({ preview: describeForm(schema) }),
        holdMs: frame.run.services.limits.maxSleepMs,
        release,
      }),
    );
    asked.push(answered);
    try {
      const { approved, response } = await answered;
      return approved && isJsonObject(response) ? response : undefined;
    } catch (error) {
      // A server that has stopped waiting may still finish its call.
      if (!release.aborted) cutShort.abort(error);
      throw error;
    }
  };

  const [outcome] = await Promise.allSettled([unlessAborted(signal, work({ ...context, signal, ask }))]);
  ended.abort();
  const unanswered = (await Promise.allSettled(asked)).findLast((answer) => answer.status === "rejected");
  if (outcome.status === "fulfilled") return outcome.value;
  // The call has failed for want of an answer, so the run waits for that.
  throw unanswered ? unanswered.reason : outcome.reason;
}

/**
 * For a call that was cut short: suspends the run until its questions have answers. Gives the call's outcome if one was
 * refused, since the call is then not sent again.
 */
export async function settleQuestions(frame: Frame): Promise<CallOutcome | undefined> {
  for (const scope of frame.scope.children(keys.asked.prefix)) {
    const approval = frame.run.journal.ledger.pending.get(scope.key);
    const [key] =
      [...(scope.slot.children ?? [])].find(([, { intent }]) => {
        return intent?.body.type === "approval.requested" && intent.body.approval.id === approval?.id;
      }) ?? [];
    if (!approval || key === undefined) continue;

    const answer = await awaitAnswer(within(frame, scope), approval, key);
    if (answer.approved) continue;
    const message = `The server's question got no answer. ${describeRefusal(answer)}`;
    const hint = "The call was cancelled when it asked, and may have taken effect up to that point.";
    return { error: { code: "DENIED", message, hint } };
  }
  return undefined;
}

export function hasAsked({ scope }: Frame): boolean {
  return scope.children(keys.asked.prefix).length > 0;
}
