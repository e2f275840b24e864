interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

/** Comparing is quadratic in the number of changed lines. With more changes than this, both texts are shown whole. */
const maxEdits = 1000;

/** A unified diff. `before` is undefined for a new file. */
export async function unifiedDiff(path: string, before: string | undefined, after: string): Promise<string> {
  if (before === after) return `${path} would not change.`;
  const { structuredPatch } = await import("diff");
  const patch = structuredPatch(path, path, before ?? "", after, "", "", { context: 3, maxEditLength: maxEdits });
  const hunks = patch?.hunks ?? [wholeReplacement(before ?? "", after)];
  const body = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    lines.join("\n"),
  ]);
  const oldName = before === undefined ? "/dev/null" : `a/${path}`;
  return [`--- ${oldName}`, `+++ b/${path}`, ...body, ""].join("\n");
}

function range(start: number, lines: number): string {
  return `${lines === 0 ? start - 1 : start},${lines}`;
}

function wholeReplacement(before: string, after: string): Hunk {
  const removed = prefixLines("-", before);
  const added = prefixLines("+", after);
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] };
}

function prefixLines(sign: string, text: string): string[] {
  const lines = text.split("\n");
  const unfinished = lines.pop();
  if (unfinished) lines.push(`${unfinished}\n\\ No newline at end of file`);
  return lines.map((line) => sign + line);
}
