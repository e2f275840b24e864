// Parts of a request that several routes take.
import { z } from "zod";

/** The host's own limit, which is checked here too so that the caller can be told of it. */
const maxMessageBytes = 8 * 1024 * 1024;

const data = z.base64().min(1);
// A file stays in its conversation, so one that the model refuses would fail every later turn too.
const fileTypes = "Send a PNG, JPEG, GIF, WebP, PDF or text file.";
const imageType = z.string().regex(/^image\/(png|jpeg|gif|webp)$/, fileTypes);
const fileType = z.string().regex(/^(text\/[\w.+-]+|application\/(pdf|json))$/, fileTypes);

/** No part has a URL, so nothing that a caller names is ever fetched. */
export const partsSchema = z
  .array(
    z.discriminatedUnion("type", [
      z.strictObject({ type: z.literal("text"), text: z.string() }),
      z.strictObject({ type: z.literal("image"), data, mediaType: imageType }),
      z.strictObject({ type: z.literal("file"), data, mediaType: fileType, name: z.string().max(255).optional() }),
    ]),
  )
  .min(1, "The message is empty.")
  .refine(
    (parts) => Buffer.byteLength(JSON.stringify(parts)) <= maxMessageBytes,
    "The message is too large. Its files may have about 6 MiB in all.",
  );

export const messageSchema = z.union([z.string().regex(/\S/, "The message is empty."), partsSchema]);

export const claimedBy = z
  .string()
  .optional()
  .describe("Taken for the clients of `serve`. The caller is recorded in its place.");
