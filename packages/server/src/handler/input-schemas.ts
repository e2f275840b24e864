// Parts of a request that several routes take.
import { z } from "zod";

const data = z.base64().min(1);
const mediaType = z.string().regex(/^[\w.+-]+\/[\w.+-]+$/, "Give a media type, such as application/pdf.");

/** No part has a URL, so nothing that a caller names is ever fetched. */
export const messageSchema = z.union([
  z.string().regex(/\S/, "The message is empty."),
  z
    .array(
      z.discriminatedUnion("type", [
        z.strictObject({ type: z.literal("text"), text: z.string() }),
        z.strictObject({ type: z.literal("image"), data, mediaType }),
        z.strictObject({ type: z.literal("file"), data, mediaType, name: z.string().max(255).optional() }),
      ]),
    )
    .min(1, "The message is empty."),
]);

export const claimedBy = z
  .string()
  .optional()
  .describe("Taken for the clients of `serve`. The caller is recorded in its place.");
