import type { Json } from "@reins/core";
import { z } from "zod";
import { joinLines, oneLine, remark, textFor } from "../text.ts";

const matchSchema = z.object({
  path: z.string(),
  line: z.number(),
  text: z.string(),
  before: z.array(z.string()).optional(),
  after: z.array(z.string()).optional(),
  warning: z.string().optional(),
});
type Match = z.infer<typeof matchSchema>;

const note = z.string().optional();

const linesText = textFor(z.object({ matches: z.array(matchSchema), note }), (result) =>
  joinLines(remark(result.note), rowsOf(result.matches).join("\n") || "[No line matches.]"),
);
const pathsText = textFor(z.object({ matches: z.array(z.strictObject({ path: z.string() })), note }), (result) =>
  joinLines(remark(result.note), ...result.matches.map(({ path }) => oneLine(path))),
);

/** Lines as `grep -n` prints them, or paths as `grep -l` does. */
export function grepText(result: Json): string | undefined {
  return linesText(result) ?? pathsText(result);
}

/** A line that is near two matches is shown once, and `--` stands where lines are left out. */
function rowsOf(matches: Match[]): string[] {
  const rows: string[] = [];
  let lastPath: string | undefined;
  let lastLine = 0;
  for (const [index, { path, line, text, before, after = [], warning }] of matches.entries()) {
    const name = oneLine(path);
    const firstLine = line - (before?.length ?? 0);
    const shownUpTo = path === lastPath ? lastLine : 0;
    if (before && index > 0 && (path !== lastPath || firstLine > lastLine + 1)) rows.push("--");
    for (const [at, near] of (before ?? []).entries()) {
      if (firstLine + at > shownUpTo) rows.push(`${name}-${firstLine + at}-${near}`);
    }
    rows.push(joinLines(`${name}:${line}:${text}`, remark(warning)));

    const next = matches[index + 1];
    const following = next?.path === path ? after.slice(0, next.line - line - 1) : after;
    for (const [at, near] of following.entries()) rows.push(`${name}-${line + at + 1}-${near}`);
    lastPath = path;
    lastLine = line + following.length;
  }
  return rows;
}
