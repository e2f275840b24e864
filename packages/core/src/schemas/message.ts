import { z } from "zod";
import { jsonObjectSchema, jsonSchema } from "./json.ts";

export const providerOptionsSchema = z
  .record(z.string(), jsonObjectSchema)
  .describe("Keyed by provider, and passed through to it.");

const annotations = { metadata: jsonObjectSchema.optional(), providerOptions: providerOptionsSchema.optional() };

const source = {
  url: z.url().optional(),
  data: z.string().optional().describe("The content, in base64."),
  artifact: z
    .union([z.string(), jsonObjectSchema])
    .optional()
    .describe("An artifact of this run: its name, or an object with its `name` or `id`."),
  mediaType: z.string().optional(),
  ...annotations,
};

function hasOneSource(part: { url?: unknown; data?: unknown; artifact?: unknown }): boolean {
  return [part.url, part.data, part.artifact].filter((value) => value !== undefined).length === 1;
}

const oneSource = "Give exactly one of url, data and artifact.";
const imagePart = z.strictObject({ type: z.literal("image"), ...source }).refine(hasOneSource, oneSource);
const filePart = z
  .strictObject({ type: z.literal("file"), name: z.string().optional(), ...source })
  .refine(hasOneSource, oneSource);

export const mediaPartSchema = z.discriminatedUnion("type", [imagePart, filePart]);
export type MediaPart = z.infer<typeof mediaPartSchema>;

export const errorInfoSchema = z.object({ code: z.string(), message: z.string(), hint: z.string().optional() });
export type ErrorInfo = z.infer<typeof errorInfoSchema>;

const toolCallSchema = z.strictObject({
  id: z.string().min(1),
  name: z.string(),
  input: jsonSchema,
  unparsed: z.string().optional().describe("The arguments as the model wrote them, when they are not JSON."),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

const toolResultSchema = z.strictObject({
  callId: z.string().min(1),
  name: z.string(),
  output: jsonSchema.optional(),
  error: errorInfoSchema.optional(),
  media: z.array(mediaPartSchema).optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

const partSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("text"), text: z.string(), ...annotations }),
  z.strictObject({ type: z.literal("json"), value: jsonSchema, ...annotations }),
  z.strictObject({
    type: z.literal("reasoning"),
    text: z.string().optional(),
    encrypted: z.string().optional(),
    ...annotations,
  }),
  imagePart,
  filePart,
  z.strictObject({ type: z.literal("tool-call"), call: toolCallSchema, ...annotations }),
  z.strictObject({ type: z.literal("tool-result"), result: toolResultSchema, ...annotations }),
]);
export type Part = z.infer<typeof partSchema>;

export const messageSchema = z.strictObject({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.array(partSchema),
  ...annotations,
});
export type Message = z.infer<typeof messageSchema>;

export function textMessage(role: Message["role"], text: string): Message {
  return { role, content: [{ type: "text", text }] };
}

export function resultsMessage(results: ToolResult[]): Message {
  return { role: "tool", content: results.map((result) => ({ type: "tool-result", result })) };
}

/** A failed call as a model reads it. The first word marks it, since not every provider has a flag for errors. */
export function errorText({ code, message, hint }: ErrorInfo): string {
  return hint ? `Error ${code}: ${message}\nHint: ${hint}` : `Error ${code}: ${message}`;
}

export function textOf(message: Message): string {
  return message.content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

export function callsOf(message: Message): ToolCall[] {
  return message.content.flatMap((part) => (part.type === "tool-call" ? [part.call] : []));
}
