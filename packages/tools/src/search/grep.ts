import { stat } from "node:fs/promises";
import { pathRules } from "@reins/authority";
import {
  type Confinement,
  type JsonObject,
  messageOf,
  ReinsError,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "../define.ts";
import { maxValueBytes, maxValueItems, notUtf8, notUtf8Note, secretContextLength, tooLargeForValue } from "../exact.ts";
import { diskPath } from "../files/borrowed.ts";
import { withFile, withFileErrors } from "../files/open.ts";
import { authorizedLocation, displayPath, type Location, pathFacts } from "../files/paths.ts";
import { grepText } from "./grep-text.ts";
import type { Match } from "./matcher.ts";
import { type FoundFile, walk } from "./walk.ts";

const maxMatches = 1000;
const excerptLength = 300;
const batchSize = 1000;

export function grepTool({ confinement }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "grep",
    description:
      "Find the lines that match a regular expression. Binary files and files that git ignores are left out.",
    realm: "files",
    kind: "read",
    input: z.strictObject({
      pattern: z.string().min(1).max(4096).describe("A JavaScript regular expression. Start with (?i) to ignore case."),
      path: pathSchema.optional().describe("A file or folder. The whole workspace by default."),
    }),
    inspect: ({ path = "." }) => pathFacts(confinement, path, "read"),
    toText: grepText,
    async run({ pattern, path = "." }, context): Promise<ToolOutput> {
      const expression = compilePattern(pattern);
      const root = await authorizedLocation(confinement, path, "read", context);
      const files = fileBatches(confinement, root, path, context.signal);
      if (context.exact) return { output: { matches: await wholeLines(expression, files, context.signal) } };
      const bounds = { matches: maxMatches, characters: Infinity, contextLength: secretContextLength };
      const found = await search(expression, files, bounds, context.signal);
      const matches = found.slice(0, maxMatches).map((match) => excerptOf(match, context));
      if (found.length <= maxMatches) return { output: { matches } };
      const note = `Only the first ${maxMatches} matches are listed. Use a narrower pattern or path.`;
      return { output: { truncated: true, note, matches } };
    },
  });
}

/** The matches for a step or a program: every line in full, or an error. */
async function wholeLines(
  expression: RegExp,
  files: AsyncIterable<FoundFile[]>,
  signal: AbortSignal,
): Promise<JsonObject[]> {
  const bounds = { matches: maxValueItems, characters: maxValueBytes, contextLength: Infinity };
  const matches = await search(expression, files, bounds, signal);
  const hint = "Use a narrower pattern or path.";
  if (exceeds(bounds, matches)) {
    throw tooLargeForValue(`More than ${maxValueItems} lines or ${maxValueBytes} characters match.`, hint);
  }
  return matches.map(({ path, line, text, isPiece, isUtf8 }) => {
    if (isPiece) throw tooLargeForValue(`Line ${line} of ${path} matches, and is too long to hold.`, hint);
    if (!isUtf8) throw notUtf8(`Line ${line} of ${path}`);
    return { path, line, text };
  });
}

/** The part of a line around its match. */
function excerptOf({ path, line, text: whole, at, isUtf8 }: Match, { redact }: ToolContext): JsonObject {
  const from = whole.length > excerptLength ? Math.max(0, at - excerptLength / 3) : 0;
  const before = whole.slice(0, from);
  const piece = whole.slice(from, from + excerptLength);
  const after = whole.slice(from + excerptLength);
  const shown = redact?.(piece, { before, after }) ?? piece;
  const text = `${before && "…"}${shown.toWellFormed()}${after && "…"}`;
  return isUtf8 ? { path, line, text } : { path, line, text, warning: `This line ${notUtf8Note}` };
}

interface Bounds {
  matches: number;
  characters: number;
  /** How much of a line is returned on each side of its match. */
  contextLength: number;
}

function charactersIn(matches: Match[]): number {
  return matches.reduce((sum, { text }) => sum + text.length, 0);
}

function exceeds(bounds: Bounds, matches: Match[]): boolean {
  return matches.length > bounds.matches || charactersIn(matches) > bounds.characters;
}

/** Stops at one match past the limit. The next batch of files is listed while the thread searches the previous one. */
async function search(
  expression: RegExp,
  found: AsyncIterable<FoundFile[]>,
  bounds: Bounds,
  signal: AbortSignal,
): Promise<Match[]> {
  const { startMatcher } = await import("./matcher.ts");
  const matcher = startMatcher(expression, signal);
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
  givenPath: string,
  signal: AbortSignal,
): AsyncGenerator<FoundFile[]> {
  const onDisk = diskPath(confinement, root.real);
  const stats = await withFileErrors(givenPath, () => stat(onDisk));
  if (!stats.isDirectory()) {
    const { protectedBy } = pathRules(confinement);
    if (protectedBy(root.real) || protectedBy(root.path)) return;
    // The search thread skips a file that it cannot open. For a file that the caller named, that must be an error.
    await withFile(onDisk, givenPath, async () => undefined);
    yield [{ real: onDisk, display: displayPath(confinement, root.path), isLink: false }];
    return;
  }

  const batch: FoundFile[] = [];
  for await (const file of walk(confinement, root, signal)) {
    if (file.isLink) continue;
    batch.push(file);
    if (batch.length === batchSize) yield batch.splice(0);
  }
  yield batch;
}

function compilePattern(pattern: string): RegExp {
  try {
    return pattern.startsWith("(?i)") ? new RegExp(pattern.slice(4), "i") : new RegExp(pattern);
  } catch (error) {
    throw new ReinsError("INVALID_ARGUMENTS", `${messageOf(error)}.`, {
      hint: "To match punctuation such as ( or [ literally, put a backslash before it.",
    });
  }
}
