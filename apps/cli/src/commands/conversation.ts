import type { Message, Part } from "@reins/core";
import type { ConversationRun } from "@reins/host";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";
import { asText, indent, oneLine } from "../text.ts";

export default async function conversation({ args: [reference = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const thread = await host.conversation(reference);
  await printResult(flags, thread, () => {
    const later = thread.latest === thread.runs.at(-1)?.id ? [] : [`It goes on, up to run ${thread.latest}.`];
    return [...thread.runs.map(describeRun), ...later].join("\n\n");
  });
}

function describeRun({ id, status, messages, unread }: ConversationRun): string {
  const said = messages.map((message) => describeMessage(message.role, message));
  const waiting = unread.map((message) => describeMessage("user, not read yet", message));
  return [`Run ${id} ${status}`, ...said, ...waiting].join("\n");
}

/** The text is indented, so that none of it can pass for a heading. */
function describeMessage(speaker: string, { content }: Message): string {
  return `${speaker}:\n${indent(content.flatMap(describePart).join("\n"))}`;
}

function describePart(part: Part): string[] {
  switch (part.type) {
    case "text":
      return [part.text];
    case "json":
      return [asText(part.value)];
    case "reasoning":
      return [];
    case "tool-call":
      return [`${part.call.name} ${oneLine(part.call.input)}`];
    case "tool-result":
      return [oneLine(part.result.error?.message ?? part.result.output ?? null)];
    default:
      return [`[${part.mediaType ?? part.type}]`];
  }
}
