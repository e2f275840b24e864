import type { Json } from "@reins/core";
import { z } from "zod";
import { joinLines, numberLines, remark, textFor } from "../text.ts";

const pageSchema = z.strictObject({
  firstLine: z.number().optional(),
  lastLine: z.number().optional(),
  totalBytes: z.number(),
  warning: z.string().optional(),
  note: z.string(),
  next: z.object({ path: z.string(), byteOffset: z.number(), limit: z.number().optional() }).optional(),
  text: z.string(),
});
type Page = z.infer<typeof pageSchema>;

/** A whole file or a page of one, with its lines numbered. */
export function pageText(result: Json): string | undefined {
  if (typeof result !== "string") return textFor(pageSchema, describePage)(result);
  return result === "" ? "[The file is empty.]" : numberLines(result, 1);
}

function describePage(page: Page): string {
  const { firstLine, text, warning } = page;
  const body = firstLine === undefined ? text : numberLines(text, firstLine);
  const unnumbered = firstLine === undefined && "[Lines are not numbered after byteOffset.]";
  return joinLines(remark(warning), unnumbered, body, remark(howToGoOn(page)));
}

/** Goes on by line where it can, since only then does the next page have line numbers. */
function howToGoOn({ next, lastLine, totalBytes, text }: Page): string {
  if (!next) return "End of the file.";
  const endsLine = text.endsWith("\n");
  const request = endsLine && lastLine ? { path: next.path, offset: lastLine + 1, limit: next.limit } : next;
  const where = endsLine ? "" : ", within a line";
  return `Cut at byte ${next.byteOffset} of ${totalBytes}${where}. Go on with read ${JSON.stringify(request)}.`;
}
