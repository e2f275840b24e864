// Reads what `useChat` sends. Of its copy of the history, only a new message and answers to approvals are used.
import type { MessagePart } from "@reins/host";
import { z } from "zod";
import { CallerError, readingInput } from "../handler/errors.ts";
import { partsSchema } from "../handler/input-schemas.ts";
import { validate } from "../http/input.ts";

const id = z.string().min(1).max(200);

export const chatBody = z.strictObject({
  id: id.describe("The chat's id. Each caller has their own ids."),
  messages: z.array(z.unknown()).optional().describe("The client's `UIMessage`s. Only the newest is read."),
  message: z.unknown().optional().describe("The newest alone, in place of `messages`."),
  trigger: z.enum(["submit-message", "regenerate-message"]).optional(),
  messageId: z.string().optional(),
});

const userPart = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("file"), url: z.string(), mediaType: z.string(), filename: z.string().optional() }),
]);
const uiMessage = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), id, parts: z.array(userPart) }),
  z.object({ role: z.literal("assistant"), id, parts: z.array(z.unknown()), metadata: z.unknown().optional() }),
]);
const answeredPart = z.object({
  state: z.literal("approval-responded"),
  approval: z.object({ id: z.string(), approved: z.boolean(), reason: z.string().optional() }),
});
const progress = z.object({ seq: z.int().min(0) });

export interface NewMessage {
  kind: "message";
  id: string;
  parts: MessagePart[];
  /** The client has dropped the reply that it had, and asks for another. */
  regenerates: boolean;
}

export interface Answers {
  kind: "answers";
  /** A reply's id is that of its run. */
  runId: string;
  answers: z.infer<typeof answeredPart>["approval"][];
  /** The last event that the client's copy of the reply shows. It decides only what is sent again. */
  shownUpTo: number | undefined;
}

export async function parseChatRequest(body: z.infer<typeof chatBody>): Promise<NewMessage | Answers> {
  const { messages = [], messageId, trigger } = body;
  const regenerates = trigger === "regenerate-message";
  // An answer to an approval may be in an earlier reply, which `messageId` then names.
  const isNamed = (each: unknown): boolean => (each as { id?: unknown } | null)?.id === messageId;
  const named = messageId === undefined || regenerates ? undefined : messages.findLast(isNamed);
  const newest = body.message ?? named ?? messages.at(-1);
  const { message } = await readingInput(() => validate(z.object({ message: uiMessage }), { message: newest }));

  if (message.role === "assistant") {
    const answers = message.parts.flatMap((part) => answeredPart.safeParse(part).data?.approval ?? []);
    return { kind: "answers", runId: message.id, answers, shownUpTo: progress.safeParse(message.metadata).data?.seq };
  }
  const parts = message.parts.filter((part) => part.type !== "text" || part.text.trim() !== "").map(partOf);
  await readingInput(() => validate(partsSchema, parts));
  return { kind: "message", id: message.id, parts, regenerates };
}

function partOf(part: z.infer<typeof userPart>): MessagePart {
  if (part.type === "text") return part;
  const start = /^data:[^,]{0,300};base64,/i.exec(part.url)?.[0];
  if (start === undefined) {
    throw new CallerError("INVALID_INPUT", "A file must be in the message, as a data: URL in base64.", {
      hint: "The server fetches no URL. Give `sendMessage` the files themselves.",
    });
  }
  const data = part.url.slice(start.length);
  const mediaType = part.mediaType.split(";")[0]?.trim().toLowerCase() ?? "";
  if (mediaType.startsWith("image/")) return { type: "image", data, mediaType };
  return { type: "file", data, mediaType, ...(part.filename !== undefined && { name: part.filename }) };
}
