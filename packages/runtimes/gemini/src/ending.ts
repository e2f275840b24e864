import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FinishReason } from "@reins/core";
import type { Session } from "@reins/harness-kit";
import { z } from "zod";

const recordSchema = z.object({
  method: z.literal("generateContentStream"),
  response: z.array(z.object({ candidates: z.array(z.object({ finishReason: z.string().optional() })).optional() })),
});

const filters = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|LANGUAGE/;

/**
 * The file in which the harness is to record Google's responses. It reports success after any reply that has text,
 * so only this recording says how the reply ended. A login gets no recording, because while the harness records, it
 * skips a login's administrator controls and model access.
 */
export function recordingFileOf({ account, home }: Session): string | undefined {
  return account.payer === "login" ? undefined : join(home, "responses.jsonl");
}

/** Google's own word for why the last reply ended, if it was recorded. */
export async function lastFinishReason(session: Session): Promise<string | undefined> {
  const file = recordingFileOf(session);
  if (!file) return undefined;

  const recorded = await readFile(file, "utf8").catch(() => "");
  const lines = recorded.split("\n").filter(Boolean);
  for (const line of lines.reverse()) {
    const chunks = recordSchema.safeParse(JSON.parse(line)).data?.response;
    if (!chunks) continue;
    const candidates = chunks.flatMap((chunk) => chunk.candidates ?? []);
    return candidates.findLast((candidate) => candidate.finishReason)?.finishReason ?? "none";
  }
  return undefined;
}

/** The finish reason for a reply that a limit or a filter stopped. Undefined for any other. */
export function cutShortBy(finishReason: string | undefined): FinishReason | undefined {
  if (finishReason === "MAX_TOKENS") return "length";
  return filters.test(finishReason ?? "") ? "content-filter" : undefined;
}

/** Whether the ending is neither a normal one nor a limit or a filter. */
export function isNoAnswer(finishReason: string | undefined): boolean {
  return finishReason !== undefined && finishReason !== "STOP" && !cutShortBy(finishReason);
}
