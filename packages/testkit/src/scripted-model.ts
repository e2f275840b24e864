import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4FilePart,
  LanguageModelV4FinishReason,
  LanguageModelV4Message,
  LanguageModelV4StreamPart,
  LanguageModelV4ToolCall,
  LanguageModelV4ToolResultPart,
  LanguageModelV4Usage,
} from "@ai-sdk/provider";
import type { Json, MediaPart, Message, Part } from "@reins/core";
import { delivered, halves, play, type Reply, type Script, type ScriptedRequest, scriptedRequest } from "./script.ts";
import { callPart, resultPart, structured } from "./wire/wire.ts";

export interface ScriptedModel extends LanguageModelV4 {
  /** Every request so far, oldest first. */
  requests: ScriptedRequest[];
}

/** An AI SDK language model that plays a script in this process. It shows as `scripted/<modelId>`. */
export function scriptedModel(script: Script, modelId = "model"): ScriptedModel {
  const requests: ScriptedRequest[] = [];

  async function answer({
    prompt,
    tools = [],
    maxOutputTokens,
    abortSignal,
  }: LanguageModelV4CallOptions): Promise<Reply> {
    const request = scriptedRequest({
      model: modelId,
      instructions: prompt
        .filter((message) => message.role === "system")
        .map(({ content }) => content)
        .join("\n"),
      messages: prompt.filter((message) => message.role !== "system").map(messageOf),
      tools: tools.map(({ name }) => name),
      maxOutputTokens,
      signal: abortSignal ?? new AbortController().signal,
    });
    requests.push(request);
    const reply = await play(script, request);
    if (!reply.failure) return reply;
    const { APICallError } = await import("@ai-sdk/provider");
    const { message, status } = reply.failure;
    const responseHeaders = Object.fromEntries(new Headers(reply.headers));
    throw new APICallError({ message, url: "scripted:", requestBodyValues: {}, statusCode: status, responseHeaders });
  }

  return {
    specificationVersion: "v4",
    provider: "scripted",
    modelId,
    supportedUrls: { "*/*": [/^/] },
    requests,
    async doGenerate(options) {
      const reply = await answer(options);
      const written = (["reasoning", "text"] as const)
        .filter((type) => reply[type])
        .map((type) => ({ type, text: reply[type] }));
      return { content: [...written, ...callsOf(reply)], ...outcomeOf(reply), warnings: [] };
    },
    async doStream(options) {
      const reply = await answer(options);
      const stream = new ReadableStream<LanguageModelV4StreamPart>({
        start(controller) {
          for (const part of delivered(streamOf(reply), reply)) controller.enqueue(part);
          if (reply.ending !== "stall") return controller.close();
          options.abortSignal?.addEventListener("abort", () => controller.error(options.abortSignal?.reason));
        },
      });
      return { stream };
    },
  };
}

function streamOf(reply: Reply): LanguageModelV4StreamPart[] {
  const block = (id: "reasoning" | "text"): LanguageModelV4StreamPart[] => {
    const deltas = halves(reply[id]).map((delta) => ({ type: `${id}-delta` as const, id, delta }));
    return deltas.length > 0 ? [{ type: `${id}-start`, id }, ...deltas, { type: `${id}-end`, id }] : [];
  };
  return [
    { type: "stream-start", warnings: [] },
    ...block("reasoning"),
    ...block("text"),
    ...callsOf(reply),
    { type: "finish", ...outcomeOf(reply) },
  ];
}

function callsOf({ calls }: Reply): LanguageModelV4ToolCall[] {
  return calls.map((call) => ({ type: "tool-call", toolCallId: call.id, toolName: call.name, input: call.arguments }));
}

function outcomeOf({ finishReason, usage }: Reply): {
  finishReason: LanguageModelV4FinishReason;
  usage: LanguageModelV4Usage;
} {
  const { inputTokens: input, cachedInputTokens: cached, outputTokens: output, reasoningTokens: reasoning } = usage;
  return {
    finishReason: { unified: finishReason, raw: finishReason },
    usage: {
      inputTokens: { total: input, noCache: input - cached, cacheRead: cached, cacheWrite: 0 },
      outputTokens: { total: output, text: output - reasoning, reasoning },
    },
  };
}

type SdkMessage = Exclude<LanguageModelV4Message, { role: "system" }>;

// A long loop sends the same message objects on every turn.
const converted = new WeakMap<SdkMessage, Message>();

function messageOf(sdkMessage: SdkMessage): Message {
  const message = converted.get(sdkMessage) ?? { role: sdkMessage.role, content: sdkMessage.content.flatMap(partsOf) };
  converted.set(sdkMessage, message);
  return message;
}

function partsOf(part: SdkMessage["content"][number]): Part[] {
  switch (part.type) {
    case "text":
    case "reasoning":
      return [{ type: part.type, text: part.text }];
    case "file":
      return [mediaOf(part)];
    case "tool-call":
      return [callPart(part.toolCallId, part.toolName, part.input as Json)];
    case "tool-result":
      return [resultOf(part)];
    default:
      return [];
  }
}

function resultOf({ toolCallId: callId, toolName: name, output }: LanguageModelV4ToolResultPart): Part {
  if (output.type === "execution-denied") return resultPart(callId, name, output.reason ?? "Denied.", true);
  if (output.type === "text") return resultPart(callId, name, output.value);
  if (output.type === "json") return { type: "tool-result", result: { callId, name, output: output.value as Json } };
  if (output.type !== "content") return resultPart(callId, name, output.value as Json, true);
  const text = output.value.map((item) => (item.type === "text" ? item.text : "")).join("");
  const media = output.value.filter((item) => item.type === "file").map(mediaOf);
  return { type: "tool-result", result: { callId, name, output: structured(text), media } };
}

function mediaOf({ data, mediaType }: LanguageModelV4FilePart): MediaPart {
  const type = mediaType.startsWith("image") ? "image" : "file";
  if (data.type === "url") return { type, mediaType, url: data.url.href };
  const content = data.type === "data" ? data.data : Buffer.from(data.type === "text" ? data.text : "");
  return { type, mediaType, data: typeof content === "string" ? content : Buffer.from(content).toString("base64") };
}
