// Checks what a person says, and keeps secrets out of it.

import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { builtInRuntimes, type Part, ReinsError } from "@reins/core";
import { type Definition, type Secrets, stepsOf } from "@reins/engine";
import { z } from "zod";
import type { MessageInput, MessagePart } from "../api/conversation.ts";
import { taskOfStep } from "../definitions/task-of-step.ts";
import { parseInput } from "../parse-input.ts";

const maxMessageBytes = 8 * 1024 * 1024;
const harnesses: string[] = builtInRuntimes.filter((name) => name !== "native");

const data = z
  .string()
  .refine((text) => text !== "" && Buffer.from(text, "base64").toString("base64") === text, "Give it in base64.");
const mediaType = z.string().regex(/^[\w.+-]+\/[\w.+-]+$/, "Give a media type, such as application/pdf.");
const imageType = mediaType.startsWith("image/", "Give an image's media type, such as image/png.");
const partsSchema = z.array(
  z.discriminatedUnion("type", [
    z.strictObject({ type: z.literal("text"), text: z.string() }),
    z.strictObject({ type: z.literal("image"), data, mediaType: imageType }),
    z.strictObject({ type: z.literal("file"), data, mediaType, name: z.string().max(255).optional() }),
  ]),
);

/** The parts of a message, without blank text, which providers refuse. */
export function parseMessage(given: unknown): MessagePart[] {
  const parts = typeof given === "string" ? [{ type: "text", text: given }] : given;
  if (!Array.isArray(parts)) {
    throw new ReinsError("INVALID_INPUT", "A message is a string, or a list of text, image and file parts.");
  }
  const bytes = Buffer.byteLength(JSON.stringify(parts));
  if (bytes > maxMessageBytes) {
    throw new ReinsError("INVALID_INPUT", `The message is ${bytes} bytes, and the most is ${maxMessageBytes}.`, {
      hint: "Put a large file in the workspace, and name it in the message.",
    });
  }
  return parseInput(partsSchema, parts).filter((part) => part.type !== "text" || part.text.trim() !== "");
}

/** A run's first message, as the text that it starts with and whatever follows that. */
export function questionOf(given: MessageInput): { query: string; attachments?: MessagePart[] } {
  if (!Array.isArray(given)) return { query: given };
  const parts = parseMessage(given);
  const texts: string[] = [];
  for (const part of parts) {
    if (part.type !== "text") break;
    texts.push(part.text);
  }
  const query = texts.join("\n\n");
  return texts.length === parts.length ? { query } : { query, attachments: parts.slice(texts.length) };
}

/** Base64 hides a secret from the journal's own redaction, so an attachment is decoded for it here. */
export function redactPart(secrets: Secrets, part: MessagePart): MessagePart {
  if (part.type === "text") return { ...part, text: secrets.redact(part.text) };
  const bytes = Buffer.from(part.data, "base64");
  const text = bytes.toString();
  const redacted = secrets.redact(text);
  if (redacted === text) return part;
  if (isUtf8(bytes)) return { ...part, data: Buffer.from(redacted).toString("base64") };
  throw new ReinsError("INVALID_INPUT", `${nameOf(part)} holds a secret, and is not text that could be redacted.`);
}

/** A run's definition is recorded with no secret in it, and this is a part of one. */
export function refuseSecrets(secrets: Secrets, parts: MessagePart[]): void {
  const part = parts.find((each) => !isDeepStrictEqual(redactPart(secrets, each), each));
  if (!part) return;
  const subject = part.type === "text" ? "The question" : nameOf(part);
  throw new ReinsError("INVALID_INPUT", `${subject} holds one of the host's secrets, which a run cannot record.`, {
    hint: "Take the secret out of it.",
  });
}

/** Refuses a file that a harness of the run could not be given, before it can fail the run. */
export function refuseUnreadable(parts: Part[], definition: Definition): void {
  const file = parts.find((part) => part.type === "file" && !/^(image|text)\/|json$/.test(part.mediaType ?? ""));
  if (file?.type !== "file") return;
  for (const { step, manifest } of stepsOf(definition.manifest)) {
    if (step.type !== "prompt") continue;
    const name = taskOfStep(definition, manifest, step).runtime;
    if (!harnesses.includes(name)) continue;
    throw new ReinsError("INVALID_INPUT", `${nameOf(file)} cannot be given to ${name}.`, {
      hint: "A harness takes images and text files. Use the native runtime for others.",
    });
  }
}

function nameOf({ name, mediaType }: { name?: string; mediaType?: string }): string {
  return `The attachment ${name === undefined ? "" : `${JSON.stringify(name)} `}(${mediaType})`;
}
