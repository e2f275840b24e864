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
 * The harness reports success after any reply that has text, and only its recording of the responses says how that
 * ended. But while it records, it skips a login's administrator controls and model access, so a login gets none.
 */
export function recordingOf({ account, home }: Session): string | undefined {
  return account.payer === "login" ? undefined : join(home, "responses.jsonl");
}

/** Google's own word for why the last reply ended, if it was recorded. */
export async function lastFinishReason(session: Session): Promise<string | undefined> {
  const file = recordingOf(session);
  const lines = file ? (await readFile(file, "utf8").catch(() => "")).split("\n").filter(Boolean) : [];
  for (const line of lines.reverse()) {
    const chunks = recordSchema.safeParse(JSON.parse(line)).data?.response;
    if (!chunks) continue;
    const candidates = chunks.flatMap((chunk) => chunk.candidates ?? []);
    return candidates.findLast((candidate) => candidate.finishReason)?.finishReason ?? "none";
  }
  return undefined;
}

/** For a reply that a limit or a filter stopped. */
export function cutShortBy(finishReason: string | undefined): FinishReason | undefined {
  if (finishReason === "MAX_TOKENS") return "length";
  return filters.test(finishReason ?? "") ? "content-filter" : undefined;
}

/** Any ending that is not known to be good, or to be a limit or a filter. */
export function isNoAnswer(finishReason: string | undefined): boolean {
  return finishReason !== undefined && finishReason !== "STOP" && !cutShortBy(finishReason);
}
