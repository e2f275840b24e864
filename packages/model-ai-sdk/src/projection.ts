import type {
  LanguageModelV4Message,
  LanguageModelV4ToolResultOutput,
  LanguageModelV4ToolResultPart,
} from "@ai-sdk/provider";
import { callsOf, isJsonObject, type Message, type Part, type ToolCall, type ToolResult } from "@reins/core";
import { asItCame } from "./asides.ts";
import { reasoningFields } from "./chat-reasoning.ts";
import { mediaPart, resultMediaPart, type UserPart } from "./media.ts";
import { acceptedName } from "./tool-names.ts";

export interface Dialect {
  /** Whether a file's data says what kind it is, as it does from specification version 4. */
  taggedFiles: boolean;
  /** Whether a tool result can hold images. If not, they follow it in a user message. */
  mediaInResults: boolean;
  /** Whether the provider's package tells the model that a result is an error. */
  marksErrors: boolean;
}

export type Projection = (messages: Message[]) => LanguageModelV4Message[];

type AssistantPart = Extract<LanguageModelV4Message, { role: "assistant" }>["content"][number];
type ResultPart = Extract<Part, { type: "tool-result" }>;

/** An assistant message and what follows it, up to the next. */
interface Exchange {
  /** The index after its last message. */
  end: number;
  /** The same among the provider's messages. */
  projectedEnd: number;
}

/**
 * Turns internal messages into provider messages. Each call is followed by exactly one result: a missing one is made
 * up as an error, and one with no call is left out. A conversation is known by its first message, and only the
 * exchanges that differ from its last request are converted.
 */
export function projection(dialect: Dialect): Projection {
  const conversations = new WeakMap<
    Message,
    { sent: Message[]; exchanges: Exchange[]; prompt: LanguageModelV4Message[] }
  >();
  return (messages) => {
    const [first] = messages;
    if (!first) return [];
    const { sent = [], exchanges = [], prompt = [] } = conversations.get(first) ?? {};
    const goesOn = (at: number): boolean => at < messages.length && messages[at]?.role !== "assistant";
    let same = 0;
    while (same < sent.length && sent[same] === messages[same]) same++;
    exchanges.length = exchanges.findLastIndex(({ end }) => end <= same && !goesOn(end)) + 1;
    prompt.length = exchanges.at(-1)?.projectedEnd ?? 0;

    for (let start = exchanges.at(-1)?.end ?? 0, end = start + 1; start < messages.length; start = end++) {
      while (goesOn(end)) end++;
      const exchange = messages.slice(start, end);
      for (const message of exchange) prompt.push(...project(message, exchange, dialect));
      exchanges.push({ end, projectedEnd: prompt.length });
    }
    conversations.set(first, { sent: messages.slice(), exchanges, prompt });
    return prompt.slice();
  };
}

function project(message: Message, exchange: Message[], dialect: Dialect): LanguageModelV4Message[] {
  const { role, providerOptions } = message;
  if (role !== "assistant") {
    const content = message.content.flatMap((part) => userParts(part, dialect));
    return content.length > 0 ? [{ role: "user", content, providerOptions }] : [];
  }
  const content = message.content.flatMap(assistantParts);
  // Providers refuse an empty message, and reasoning that led to nothing.
  if (content.every((part) => part.type === "reasoning")) return [];
  return [
    { role, content, providerOptions: reasoningFields(message) },
    ...answers(callsOf(message), exchange, dialect),
  ];
}

function userParts(part: Part, dialect: Dialect): UserPart[] {
  if (part.type === "image" || part.type === "file") return [mediaPart(part, dialect.taggedFiles)];
  const text = part.type === "json" ? JSON.stringify(part.value) : part.type === "text" ? part.text : "";
  return text.trim() ? [{ type: "text", text, providerOptions: part.providerOptions }] : [];
}

function assistantParts(part: Part): AssistantPart[] {
  const { providerOptions } = part;
  switch (part.type) {
    case "text":
      return part.text.trim() ? [{ type: "text", text: part.text, providerOptions }] : [];
    case "json":
      return [{ type: "text", text: JSON.stringify(part.value), providerOptions }];
    case "reasoning": {
      const text = asItCame(part);
      if (text === undefined) return [{ type: "reasoning", text: part.text ?? "", providerOptions }];
      return text.trim() ? [{ type: "text", text, providerOptions }] : [];
    }
    case "tool-call": {
      // Providers take only an object here. The call's result tells the model what was wrong with anything else.
      const { id, name, input } = part.call;
      const toolName = acceptedName(name);
      return [
        { type: "tool-call", toolCallId: id, toolName, input: isJsonObject(input) ? input : {}, providerOptions },
      ];
    }
    case "tool-result":
      return [];
    default:
      return [{ type: "text", text: `[${part.type}]` }];
  }
}

function answers(calls: ToolCall[], exchange: Message[], dialect: Dialect): LanguageModelV4Message[] {
  if (calls.length === 0) return [];
  const given = exchange.flatMap(({ content }) =>
    content.filter((part): part is ResultPart => part.type === "tool-result"),
  );
  const byCall = Map.groupBy(given, ({ result }) => result.callId);
  const attachments: UserPart[] = [];
  const content = calls.map(({ id, name }): LanguageModelV4ToolResultPart => {
    const part = byCall.get(id)?.shift();
    const result = part?.result ?? {
      callId: id,
      name,
      error: { code: "NO_RESULT", message: "This call has no recorded result." },
    };
    const media = (result.media ?? []).map((item) => resultMediaPart(item, dialect.taggedFiles));
    const inside = dialect.mediaInResults && !result.error;
    if (!inside && media.length > 0)
      attachments.push({ type: "text", text: `Attached to the result of ${name} (${id}):` }, ...media);
    const output = outputOf(result, inside ? media : [], dialect);
    return {
      type: "tool-result",
      toolCallId: id,
      toolName: acceptedName(name),
      output,
      providerOptions: part?.providerOptions,
    };
  });
  const results: LanguageModelV4Message = { role: "tool", content };
  return attachments.length > 0 ? [results, { role: "user", content: attachments }] : [results];
}

function outputOf({ output, error }: ToolResult, media: UserPart[], dialect: Dialect): LanguageModelV4ToolResultOutput {
  if (error) {
    const failure = output === undefined ? error : { ...error, output };
    return { type: "error-json", value: dialect.marksErrors ? failure : { error: failure } };
  }
  if (media.length === 0)
    return typeof output === "string" ? { type: "text", value: output } : { type: "json", value: output ?? null };
  const text = typeof output === "string" ? output : JSON.stringify(output);
  return { type: "content", value: text?.trim() ? [{ type: "text", text }, ...media] : media };
}
