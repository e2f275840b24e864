import { type FinishReason, finishReasonSchema, isJsonObject, type ModelRequest, type Part, textOf } from "@reins/core";
import { StreamFailure } from "./errors.ts";
import { isUnfinishedThinking, originalText } from "./non-answer-text.ts";
import type { Finish, Target } from "./target.ts";

/** Why a reply ended, in the terms of `ModelReply`. */
export interface Ending {
  finishReason: FinishReason;
  /** Why the reply is no answer, or was withheld. */
  detail?: string;
}

/** Vendors' finish reasons, in lower case, that their provider package does not know or maps wrongly. */
const vendorReasons = new Map<string, FinishReason>([
  ["stop", "stop"],
  ["eos", "stop"],
  ["eos_token", "stop"],
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["tool_use", "tool-calls"],
  ["tool_call", "tool-calls"],
  ["max_tokens", "length"],
  ["model_length", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "content-filter"],
  ["sensitive", "content-filter"],
  ["safety", "content-filter"],
  ["language", "content-filter"],
  ["guardrail_intervened", "content-filter"],
  ["image_prohibited_content", "content-filter"],
  ["image_recitation", "content-filter"],
]);

/** How open models write a call, which shows as text when the server has no parser for it. */
const callMarkup =
  /<\/tool_call>$|^<function=|^(\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_calls?_)|<｜tool▁calls▁end｜>$/;

/**
 * Decides how a reply ended, and throws if the stream broke. An unknown ending is `other`, which counts as no answer.
 */
export function endingOf(finish: Finish | undefined, parts: Part[], request: ModelRequest, target: Target): Ending {
  const { reason, raw } = reasonOf(finish, target);
  if (reason === "length") return { finishReason: reason };
  if (reason === "other" || reason === "content-filter") {
    return { finishReason: reason, detail: [`It ended with ${raw ?? reason}.`, ...explanations(finish)].join(" ") };
  }
  if (parts.some(({ type }) => type === "tool-call")) return { finishReason: "tool-calls" };

  const text = textOf({ role: "assistant", content: parts }).trim();
  if (text === "" && reason === "tool-calls") return noAnswer("It announced a tool call, and made none.");
  if (text === "" && stoppedBeforeAnswer(parts, request, target)) return noAnswer("It stopped after thinking aloud.");
  if (isCallAsText(text, request)) {
    return noAnswer("It wrote a tool call as text. Check that the server parses this model's tool calls.");
  }
  return { finishReason: "stop" };
}

/**
 * Whether a reply with no text stopped before its answer. Thinking and then saying nothing is fine after a tool's
 * result, since the calls may have done all that was asked.
 */
function stoppedBeforeAnswer(parts: Part[], request: ModelRequest, { family }: Target): boolean {
  const thoughts = parts.filter((part) => part.type === "reasoning");
  if (thoughts.some((part) => isUnfinishedThinking(part) || isCallAsText(part.text?.trim() ?? "", request))) {
    return true;
  }
  const isOpenModel = family === "other" || thoughts.some(originalText);
  return isOpenModel && thoughts.length > 0 && request.messages.at(-1)?.role !== "tool";
}

function noAnswer(detail: string): Ending {
  return { finishReason: "other", detail };
}

function reasonOf(finish: Finish | undefined, { family }: Target): { reason: FinishReason; raw: string | undefined } {
  const given = finish?.finishReason ?? "unknown";
  const { unified, raw } = typeof given === "string" ? { unified: given, raw: given } : given;

  // Anthropic has stopped in mid-turn, and its package calls that `stop`.
  if (raw === "pause_turn") return { reason: "other", raw };
  // OpenAI gives a reason only for an incomplete response, and its package calls any that holds a call `tool-calls`.
  if (family === "openai" && unified === "tool-calls" && raw && !raw.includes("call")) return { reason: "other", raw };

  const reason = unified === "error" ? "other" : finishReasonSchema.options.find((known) => known === unified);
  if (reason && reason !== "other") return { reason, raw };
  // Provider packages make up a finish, with no reason of the provider's own, when a stream just ends.
  if (!reason || !raw) throw new StreamFailure("The stream ended before the reply did.");
  return { reason: vendorReasons.get(raw.toLowerCase()) ?? "other", raw };
}

/** The provider's own account of the ending: Google's `finishMessage`, or Anthropic's `stop_details`. */
function explanations(finish: Finish | undefined): string[] {
  return Object.values(finish?.providerMetadata ?? {})
    .flatMap((metadata) => [metadata.finishMessage, Object(metadata.stopDetails).explanation])
    .filter((text) => typeof text === "string");
}

/** Whether the text is a call of one of the request's tools, which the server failed to parse as a call. */
function isCallAsText(text: string, { tools, outputSchema }: ModelRequest): boolean {
  if (tools.length === 0) return false;
  if (callMarkup.test(text)) {
    const words = new Set(text.split(/[^\w-]+/));
    return tools.some(({ name }) => words.has(name));
  }
  if (outputSchema || !/^\{\s*"(name|type)"/.test(text)) return false;
  try {
    const call: unknown = JSON.parse(text);
    const named = isJsonObject(call) && tools.some(({ name }) => name === call.name);
    return named && isJsonObject(call.arguments ?? call.parameters);
  } catch {
    return false;
  }
}
