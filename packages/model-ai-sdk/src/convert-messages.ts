import type {
  LanguageModelV4Message,
  LanguageModelV4ToolResultOutput,
  LanguageModelV4ToolResultPart,
} from "@ai-sdk/provider";
import { callsOf, errorText, isJsonObject, type Message, type Part, type ToolCall, type ToolResult } from "@reins/core";
import { reasoningFields } from "./chat-reasoning.ts";
import { mediaPart, resultMediaPart, type UserPart } from "./media.ts";
import { originalText } from "./non-answer-text.ts";
import { acceptedName } from "./tool-names.ts";

/** How provider packages differ in the messages that they take. */
export interface Dialect {
  /** Whether a file's data says what kind it is, as it does from specification version 4. */
  taggedFiles: boolean;
  /** Whether a tool result can hold images. If not, they follow it in a user message. */
  mediaInResults: boolean;
  /** Whether the protocol has a flag for a failed call. OpenAI's has none, and its package would wrap the text in JSON. */
  flagsErrors: boolean;
}

/** Without `remember`, nothing is cached. An entry keeps its messages alive until the next full garbage collection. */
export type MessageConverter = (messages: Message[], remember?: boolean) => LanguageModelV4Message[];

type AssistantPart = Extract<LanguageModelV4Message, { role: "assistant" }>["content"][number];
type ResultPart = Extract<Part, { type: "tool-result" }>;

/** An assistant message and what follows it, up to the next. */
interface Turn {
  /** The index after the turn's last message. */
  end: number;
  /** The same index among the converted messages. */
  convertedEnd: number;
}

/** A conversation as it was last converted. */
interface Conversation {
  sent: Message[];
  turns: Turn[];
  prompt: LanguageModelV4Message[];
}

/**
 * Turns internal messages into provider messages. Each call is followed by exactly one result: a missing result
 * becomes an error, and a result with no call is left out. Conversions are cached by a conversation's first message,
 * so only the turns that differ from the last request are converted.
 */
export function createMessageConverter(dialect: Dialect): MessageConverter {
  const conversations = new WeakMap<Message, Conversation>();
  return (messages, remember = true) => {
    const [first] = messages;
    if (!first) return [];
    const { sent = [], turns = [], prompt = [] } = conversations.get(first) ?? {};
    const continuesTurn = (index: number): boolean => index < messages.length && messages[index]?.role !== "assistant";

    // Keep the turns that have neither changed nor gained a message.
    let unchanged = 0;
    while (unchanged < sent.length && sent[unchanged] === messages[unchanged]) unchanged++;
    turns.length = turns.findLastIndex(({ end }) => end <= unchanged && !continuesTurn(end)) + 1;
    prompt.length = turns.at(-1)?.convertedEnd ?? 0;

    let start = turns.at(-1)?.end ?? 0;
    while (start < messages.length) {
      let end = start + 1;
      while (continuesTurn(end)) end++;
      const turn = messages.slice(start, end);
      for (const message of turn) prompt.push(...convertMessage(message, turn, dialect));
      turns.push({ end, convertedEnd: prompt.length });
      start = end;
    }

    if (remember) conversations.set(first, { sent: messages.slice(), turns, prompt });
    return prompt.slice();
  };
}

function convertMessage(message: Message, turn: Message[], dialect: Dialect): LanguageModelV4Message[] {
  const { role, providerOptions } = message;
  if (role !== "assistant") {
    const content = message.content.flatMap((part) => userParts(part, dialect));
    return content.length > 0 ? [{ role: "user", content, providerOptions }] : [];
  }
  const content = message.content.flatMap(assistantParts);
  // Providers refuse an empty message, and one that holds only reasoning.
  if (content.every((part) => part.type === "reasoning")) return [];
  return [
    { role, content, providerOptions: reasoningFields(message) },
    ...resultMessages(callsOf(message), turn, dialect),
  ];
}

function userParts(part: Part, dialect: Dialect): UserPart[] {
  if (part.type === "image" || part.type === "file") return [mediaPart(part, dialect.taggedFiles)];
  if (part.type !== "text" && part.type !== "json") return [];
  const text = part.type === "json" ? JSON.stringify(part.value) : part.text;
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
      const text = originalText(part);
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

/** One result for each call, and then a user message with the media that the results cannot hold. */
function resultMessages(calls: ToolCall[], turn: Message[], dialect: Dialect): LanguageModelV4Message[] {
  if (calls.length === 0) return [];

  const given = turn.flatMap(({ content }) =>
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
    const resultHoldsMedia = dialect.mediaInResults && !result.error;
    if (!resultHoldsMedia && media.length > 0) {
      attachments.push({ type: "text", text: `Attached to the result of ${name} (${id}):` }, ...media);
    }
    const output = outputOf(result, resultHoldsMedia ? media : [], dialect);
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
  const text = typeof output === "string" ? output : JSON.stringify(output);
  if (error) {
    const value = text ? `${errorText(error)}\nOutput: ${text}` : errorText(error);
    return { type: dialect.flagsErrors ? "error-text" : "text", value };
  }
  if (media.length === 0) {
    return typeof output === "string" ? { type: "text", value: output } : { type: "json", value: output ?? null };
  }
  return { type: "content", value: text?.trim() ? [{ type: "text", text }, ...media] : media };
}
