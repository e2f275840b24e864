import { stat } from "node:fs/promises";
import { sep } from "node:path";
import { pathRules } from "@reins/authority";
import type { Confinement, JsonObject, Tool, ToolContext, ToolOutput } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "../define.ts";
import { maxValueBytes, maxValueItems, notUtf8, notUtf8Note, secretContextLength, tooLargeForValue } from "../exact.ts";
import { diskPath } from "../files/borrowed.ts";
import { withFile, withFileErrors } from "../files/open.ts";
import { authorizedLocation, displayPath, type Location, pathFacts } from "../files/paths.ts";
import { isBinary, sniffBytes } from "../files/sniff.ts";
import { compilePattern } from "./expression.ts";
import { fileFilter } from "./file-filter.ts";
import { grepText } from "./grep-text.ts";
import type { Match, Query } from "./matcher.ts";
import { type FoundFile, walk } from "./walk.ts";

const maxMatches = 1000;
const maxContextLines = 20;
const excerptLength = 300;
const batchSize = 1000;
const narrowIt = "Use a narrower pattern, path or glob.";

const requestSchema = z
  .strictObject({
    pattern: z.string().min(1).max(4096).describe("A JavaScript regular expression. Start with (?i) to ignore case."),
    path: pathSchema.optional().describe("A file or folder. The whole workspace by default."),
    glob: z.string().min(1).max(1024).optional().describe("Only such files: *.{ts,tsx}, src/**/*.py or !*.test.ts."),
    context: z.int().min(0).max(maxContextLines).optional().describe("Lines to show before and after each match."),
    filesOnly: z.boolean().optional().describe("Give only the paths of the files that match."),
  })
  .refine(({ context, filesOnly }) => !(context && filesOnly), "filesOnly gives no lines, so leave context out.");
type Request = z.infer<typeof requestSchema>;

export function grepTool({ confinement }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "grep",
    description:
      "Find the lines that match a regular expression, as path:line:text. A match cannot span lines. Binary and " +
      "UTF-16 files are left out. So is what git ignores, unless path names it.",
    realm: "files",
    kind: "read",
    input: requestSchema,
    inspect: ({ path = "." }) => pathFacts(confinement, path, "read"),
    toText: grepText,
    async run(request, context): Promise<ToolOutput> {
      const { pattern, path = ".", context: contextLines = 0, filesOnly = false } = request;
      const query = { expression: compilePattern(pattern), contextLines, filesOnly };
      const root = await authorizedLocation(confinement, path, "read", context);
      const files = fileBatches(confinement, root, request, context.signal);
      const bounds = context.exact ? valueBounds : viewBounds;
      const found = await search(query, files, bounds, context.signal);
      const isCut = exceeds(bounds, found);
      if (isCut && context.exact) {
        throw tooLargeForValue(`More than ${maxValueItems} lines or ${maxValueBytes} characters match.`, narrowIt);
      }

      const matches = found.slice(0, bounds.matches).map((match): JsonObject => {
        if (filesOnly) return { path: match.path };
        return context.exact ? wholeLines(match) : excerptOf(match, context);
      });
      if (matches.length === 0 && !context.exact && (await isBinaryFile(confinement, root))) {
        return { output: { note: "This file is binary or UTF-16, so it was not searched.", matches } };
      }
      if (!isCut) return { output: { matches } };
      const note = `Only the first ${matches.length} matches are listed. ${narrowIt}`;
      return { output: { truncated: true, note, matches } };
    },
  });
}

async function isBinaryFile(confinement: Confinement, { path, real }: Location): Promise<boolean> {
  const { protectedBy } = pathRules(confinement);
  if (protectedBy(real) || protectedBy(path)) return false;
  return withFile(diskPath(confinement, real), path, async (file) => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(sniffBytes));
    return isBinary(buffer.subarray(0, bytesRead));
  }).catch(() => false);
}

/** A match for a step or a program: every line in full, or an error. */
function wholeLines({ path, line, text, near, isPiece, isUtf8 }: Match): JsonObject {
  const subject = `Line ${line} of ${path}${near ? ", or one near it," : ""}`;
  if (isPiece) throw tooLargeForValue(`${subject} matches, and is too long to hold.`, narrowIt);
  if (!isUtf8) throw notUtf8(subject);
  return { path, line, text, ...near };
}

/** The part of a line around its match, and the start of each line near it. */
function excerptOf({ path, line, text, at, near, isUtf8 }: Match, { redact }: ToolContext): JsonObject {
  function cut(whole: string, from: number): string {
    const before = whole.slice(0, from);
    const piece = whole.slice(from, from + excerptLength);
    const after = whole.slice(from + excerptLength);
    const shown = redact?.(piece, { before, after }) ?? piece;
    return `${before && "…"}${shown.toWellFormed()}${after && "…"}`;
  }

  const from = text.length > excerptLength ? Math.max(0, at - excerptLength / 3) : 0;
  const excerpt: JsonObject = { path, line, text: cut(text, from) };
  if (near) {
    excerpt.before = near.before.map((whole) => cut(whole, 0));
    excerpt.after = near.after.map((whole) => cut(whole, 0));
  }
  if (!isUtf8) excerpt.warning = `This line${near ? ", or one near it," : ""} ${notUtf8Note}`;
  return excerpt;
}

interface Bounds {
  matches: number;
  characters: number;
  /** How much of a line is returned on each side of its match. */
  contextLength: number;
}

const valueBounds: Bounds = { matches: maxValueItems, characters: maxValueBytes, contextLength: Infinity };
const viewBounds: Bounds = { matches: maxMatches, characters: maxValueBytes, contextLength: secretContextLength };

function charactersIn(matches: Match[]): number {
  const lines = matches.flatMap(({ text, near }) => (near ? [...near.before, text, ...near.after] : text));
  return lines.reduce((sum, line) => sum + line.length, 0);
}

function exceeds(bounds: Bounds, matches: Match[]): boolean {
  return matches.length > bounds.matches || charactersIn(matches) > bounds.characters;
}

/** Stops at one match past the limit. The next batch of files is listed while the thread searches the previous one. */
async function search(
  query: Query,
  found: AsyncIterable<FoundFile[]>,
  bounds: Bounds,
  signal: AbortSignal,
): Promise<Match[]> {
  const { startMatcher } = await import("./matcher.ts");
  const matcher = startMatcher(query, signal);
  let matches: Match[] = [];
  let searching: Promise<Match[]> = Promise.resolve([]);
  try {
    for await (const files of found) {
      matches = matches.concat(await searching);
      if (exceeds(bounds, matches)) return matches;
      const limit = bounds.matches + 1 - matches.length;
      const characters = bounds.characters - charactersIn(matches);
      searching = matcher.search({ files, limit, characters, contextLength: bounds.contextLength });
      // Prevents an unhandled rejection in the meantime. The next `await searching` still throws.
      searching.catch(() => undefined);
    }
    return matches.concat(await searching);
  } finally {
    await matcher.close();
  }
}

async function* fileBatches(
  confinement: Confinement,
  root: Location,
  { path: givenPath = ".", glob }: Request,
  signal: AbortSignal,
): AsyncGenerator<FoundFile[]> {
  const onDisk = diskPath(confinement, root.real);
  const stats = await withFileErrors(givenPath, () => stat(onDisk));
  const display = displayPath(confinement, root.path);
  const rootParts = display === "." ? [] : display.split(sep);
  const isWanted = glob === undefined ? () => true : fileFilter(glob, rootParts);
  if (!stats.isDirectory()) {
    const { protectedBy } = pathRules(confinement);
    if (protectedBy(root.real) || protectedBy(root.path)) return;
    // The search thread skips a file that it cannot open. For a file that the caller named, that must be an error.
    await withFile(onDisk, givenPath, async () => undefined);
    if (isWanted([])) yield [{ real: onDisk, display, isLink: false }];
    return;
  }

  const batch: FoundFile[] = [];
  for await (const file of walk(confinement, root, signal, (parts, isFolder) => isFolder || isWanted(parts))) {
    if (file.isLink) continue;
    batch.push(file);
    if (batch.length === batchSize) yield batch.splice(0);
  }
  yield batch;
}
