import { errorInfoSchema, isJsonObject, type Json, type JsonObject, type Message, type Part } from "@reins/core";
import type { Received, Reply } from "../script.ts";

export type WireRequest = Omit<Received, "signal" | "body" | "headers"> & { stream: boolean };

/** One provider's HTTP protocol. */
export interface Wire {
  path: RegExp;
  read(body: JsonObject, path: string): WireRequest;
  whole(reply: Reply): JsonObject;
  /** Server-sent events. One that has a `type` is also named by it. */
  events(reply: Reply): (JsonObject | string)[];
  error(status: number, message: string): JsonObject;
}

export function object(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function objects(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

export function string(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}

export function number(value: Json | undefined): number | undefined {
  return typeof value === "number" ? value : undefined;
}

/** Content is either a string or a list of blocks. */
export function blocks(content: Json | undefined): JsonObject[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : objects(content);
}

export function joinedText(content: Json | undefined): string {
  return blocks(content)
    .flatMap((block) => (typeof block.text === "string" ? [block.text] : []))
    .join("\n");
}

/** Parses text that is a JSON object or array, since the protocols carry those as text. Other text stays as it is. */
export function structured(text: string): Json {
  if (!/^\s*[[{]/.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function mediaPart(type: "image" | "file", url: string): Part {
  const inline = /^data:([^;,]+);base64,/.exec(url);
  return inline ? { type, mediaType: inline[1], data: url.slice(inline[0].length) } : { type, url };
}

export function callPart(id: string, name: string, input: Json): Part {
  return { type: "tool-call", call: { id, name, input } };
}

/** A tool's result. If `value` holds an error in the form that Reins sends, that error is read back out. */
export function resultPart(callId: string, name: string, value: Json, failed = false): Part {
  const [, code, message = "", hint] = /^Error ([A-Z\d_]+): (.*?)(?:\nHint: (.*))?$/s.exec(string(value)) ?? [];
  if (code) return { type: "tool-result", result: { callId, name, error: { code, message, ...(hint && { hint }) } } };

  const error = object(value).error ?? (failed ? value : null);
  const { output } = object(error);
  const reported = errorInfoSchema.safeParse(error);
  if (reported.success) {
    return {
      type: "tool-result",
      result: { callId, name, error: reported.data, ...(output !== undefined && { output }) },
    };
  }
  const outcome = failed
    ? { error: { code: "ERROR", message: string(value) || JSON.stringify(value) } }
    : { output: value };
  return { type: "tool-result", result: { callId, name, ...outcome } };
}

/** Collects a conversation in the same shape, however a protocol splits it into messages. */
export function conversation(): { messages: Message[]; add(role: Message["role"], parts: Part[]): void } {
  const messages: Message[] = [];
  const names = new Map<string, string>();
  return {
    messages,
    add(speaker, parts) {
      let current = speaker === "user" ? undefined : messages.at(-1);
      for (const part of parts) {
        if (part.type === "tool-call") names.set(part.call.id, part.call.name);
        if (part.type === "tool-result") part.result.name ||= names.get(part.result.callId) ?? "";
        const role = part.type === "tool-result" ? "tool" : speaker;
        if (current?.role !== role) {
          current = { role, content: [] };
          messages.push(current);
        }
        current.content.push(part);
      }
    },
  };
}
