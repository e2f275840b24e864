import { type Message, resultsMessage, type ToolCall, textMessage, textOf } from "@reins/core";
import { toolResult } from "../call/excerpt.ts";
import type { Body, BodyOf } from "../journal/record.ts";

/** A recorded call as its model wrote it. */
export function callAsMade({ callId: id = "call", tool, input, via }: BodyOf<"tool.proposed">): ToolCall {
  return via ? { id, name: via, input: { name: tool, input } } : { id, name: tool, input };
}

/** One task's records, in order, as a conversation. A call appears once it has its result, and right beside it. */
export function transcriptOf(bodies: Iterable<Body>): Message[] {
  const messages: Message[] = [];
  const proposed = new Map<string | undefined, ToolCall>();
  for (const body of bodies) {
    if (body.type === "model.completed" && textOf(body.message).trim() !== "") {
      messages.push(textMessage("assistant", textOf(body.message)));
    } else if (body.type === "message.received") {
      messages.push(body.message);
    } else if (body.type === "tool.proposed" && body.parentCallId === undefined) {
      proposed.set(body.callId, callAsMade(body));
    } else if (body.type === "tool.completed") {
      const call = proposed.get(body.callId);
      if (!call) continue;
      const last = messages.at(-1);
      // The call joins the text that came just before it, in one message.
      const said = last?.role === "assistant" ? last.content : [];
      if (last?.role === "assistant") messages.pop();
      messages.push({ role: "assistant", content: [...said, { type: "tool-call", call }] });
      messages.push(resultsMessage([{ ...toolResult(call.id, body), name: call.name }]));
    }
  }
  return messages;
}
