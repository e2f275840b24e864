// When an edit's text is not in the file, finds the lines that were probably meant and says how they differ.
import type { ToolContext } from "@reins/core";
import { secretContextLength } from "../exact.ts";
import { joinLines, numberLines, withoutFinalNewline } from "../text.ts";

const maxSearchedLength = 4 * 1024 * 1024;
const maxShownLines = 30;
const maxShownLineLength = 400;
/** Below this, the best lines are more likely to mislead than to help. */
const minSimilarity = 0.45;
/** What text that was not asked for costs. It is low, because `old` may be a small part of a line. */
const extraWeight = 0.05;
const buckets = 1 << 16;

/** Both texts have LF line endings. Undefined if nothing in the file is like `old`. */
export function describeNearest(text: string, old: string, redact: ToolContext["redact"]): string | undefined {
  if (text.length > maxSearchedLength) return undefined;
  const lines = withoutFinalNewline(text).split("\n");
  const wanted = old.replace(/^\n+/, "").trimEnd().split("\n");
  const start = nearestStart(lines, wanted);
  if (start === undefined) return undefined;

  const nearest = lines.slice(start, start + wanted.length);
  const differing = wanted.findIndex((part, at) => !lineAgrees(nearest[at] ?? "", part, at, wanted.length));
  const from = start + (wanted.length > maxShownLines ? Math.max(0, differing - 3) : 0);
  const to = Math.min(start + nearest.length, from + maxShownLines);
  const onlySpacing = withoutSpace(nearest.join("")).includes(withoutSpace(old));
  const sentences = [
    onlySpacing && "It differs only in white space.",
    differing >= 0 && differing < nearest.length && `The first line that differs is ${start + differing + 1}.`,
  ];
  return joinLines("The nearest text is:", excerpt(lines, from, to, redact), sentences.filter(Boolean).join(" "));
}

/** `old` may start and end in the middle of a line. */
function lineAgrees(line: string, part: string, at: number, count: number): boolean {
  if (count === 1) return line.includes(part);
  if (at === 0) return line.endsWith(part);
  return at === count - 1 ? line.startsWith(part) : line === part;
}

function excerpt(lines: string[], from: number, to: number, redact: ToolContext["redact"]): string {
  const piece = lines.slice(from, to).join("\n");
  const before = `${lines.slice(0, from).join("\n")}\n`.slice(-secretContextLength);
  const after = `\n${lines.slice(to).join("\n")}`.slice(0, secretContextLength);
  // Secrets are hidden first, since a cut could leave a part of one.
  const shown = (redact?.(piece, { before, after }) ?? piece).split("\n").map(shorten);
  return numberLines(shown.join("\n"), from + 1);
}

function shorten(line: string): string {
  return line.length > maxShownLineLength ? `${line.slice(0, maxShownLineLength).toWellFormed()}…` : line;
}

/**
 * Slides a window of as many lines as `wanted` over the file, and counts the runs of three characters that the two
 * share. Each line enters and leaves once, so the time is linear.
 */
function nearestStart(lines: string[], wanted: string[]): number | undefined {
  const wantedTrigrams = wanted.flatMap(trigramsOf);
  // For each trigram, how many more the window would need. It is negative where the window has too many.
  const missing = new Int32Array(buckets);
  for (const trigram of wantedTrigrams) missing[trigram] = (missing[trigram] ?? 0) + 1;
  let shared = 0;
  let extra = 0;

  function count(line: string, change: 1 | -1): void {
    for (const trigram of trigramsOf(line)) {
      const before = missing[trigram] ?? 0;
      const after = before - change;
      missing[trigram] = after;
      if (Math.max(before, after) > 0) shared += change;
      else extra += change;
    }
  }

  const height = Math.min(wanted.length, lines.length);
  let best: number | undefined;
  let bestSimilarity = minSimilarity;
  for (const [end, line] of lines.entries()) {
    count(line, 1);
    const start = end + 1 - height;
    if (start < 0) continue;
    const similarity = shared / (wantedTrigrams.length + extraWeight * extra);
    if (similarity > bestSimilarity) {
      best = start;
      bestSimilarity = similarity;
    }
    count(lines[start] ?? "", -1);
  }
  return best;
}

/** Hashed, and blind to white space and case. The padding gives a short line, such as `}`, a trigram too. */
function trigramsOf(line: string): number[] {
  const text = ` ${withoutSpace(line).toLowerCase()} `;
  const trigrams: number[] = [];
  for (let at = 0; at + 2 < text.length; at++) {
    trigrams.push((text.charCodeAt(at) * 1681 + text.charCodeAt(at + 1) * 41 + text.charCodeAt(at + 2)) % buckets);
  }
  return trigrams;
}

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}
