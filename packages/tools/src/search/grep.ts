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
import { largestValue, mostExactItems, notUtf8, notUtf8Note, secretReach, tooLargeForValue } from "../exact.ts";
import { explainingErrors, withFile } from "../files/open.ts";
import { authorizedLocation, type Location, pathFacts, shownPath } from "../files/paths.ts";
import type { Match } from "./matcher.ts";
import { type FoundFile, walk } from "./walk.ts";

const mostMatches = 1000;
const shownLength = 300;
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
    async run({ pattern, path = "." }, context): Promise<ToolOutput> {
      const expression = compile(pattern);
      const root = await authorizedLocation(confinement, path, "read", context);
      const files = batches(confinement, root, path, context.signal);
      if (context.exact) return { output: { matches: await wholeLines(expression, files, context.signal) } };
      const bounds = { matches: mostMatches, characters: Infinity, reach: secretReach };
      const found = await search(expression, files, bounds, context.signal);
      const matches = found.slice(0, mostMatches).map((match) => excerptOf(match, context));
      if (found.length <= mostMatches) return { output: { matches } };
      const note = `Only the first ${mostMatches} matches are listed. Use a narrower pattern or path.`;
      return { output: { truncated: true, note, matches } };
    },
  });
}

async function wholeLines(
  expression: RegExp,
  files: AsyncIterable<FoundFile[]>,
  signal: AbortSignal,
): Promise<JsonObject[]> {
  const bounds = { matches: mostExactItems, characters: largestValue, reach: Infinity };
  const matches = await search(expression, files, bounds, signal);
  const hint = "Use a narrower pattern or path.";
  if (isPast(bounds, matches)) {
    throw tooLargeForValue(`More than ${mostExactItems} lines or ${largestValue} characters match.`, hint);
  }
  return matches.map(({ path, line, text, isPiece, isUtf8 }) => {
    if (isPiece) throw tooLargeForValue(`Line ${line} of ${path} matches, and is too long to hold.`, hint);
    if (!isUtf8) throw notUtf8(`Line ${line} of ${path}`);
    return { path, line, text };
  });
}

/** The part of a line around its match. */
function excerptOf({ path, line, text: whole, at, isUtf8 }: Match, { redact }: ToolContext): JsonObject {
  const from = whole.length > shownLength ? Math.max(0, at - shownLength / 3) : 0;
  const before = whole.slice(0, from);
  const piece = whole.slice(from, from + shownLength);
  const after = whole.slice(from + shownLength);
  const shown = redact?.(piece, { before, after }) ?? piece;
  const text = `${before && "…"}${shown.toWellFormed()}${after && "…"}`;
  return isUtf8 ? { path, line, text } : { path, line, text, warning: `This line ${notUtf8Note}` };
}

interface Bounds {
  matches: number;
  characters: number;
  /** How much of a line is kept on each side of its match. */
  reach: number;
}

function charactersIn(matches: Match[]): number {
  return matches.reduce((sum, { text }) => sum + text.length, 0);
}

function isPast(bounds: Bounds, matches: Match[]): boolean {
  return matches.length > bounds.matches || charactersIn(matches) > bounds.characters;
}

/** Stops at one match past the limit. The next batch is found while the last is being searched. */
async function search(
  expression: RegExp,
  found: AsyncIterable<FoundFile[]>,
  bounds: Bounds,
  signal: AbortSignal,
): Promise<Match[]> {
  const matcher = (await import("./matcher.ts")).startMatcher(expression, signal);
  let matches: Match[] = [];
  let searching: Promise<Match[]> = Promise.resolve([]);
  try {
    for await (const files of found) {
      matches = matches.concat(await searching);
      if (isPast(bounds, matches)) return matches;
      const limit = bounds.matches + 1 - matches.length;
      const characters = bounds.characters - charactersIn(matches);
      searching = matcher.search({ files, limit, characters, reach: bounds.reach });
      // A failure is raised where it is awaited.
      searching.catch(() => undefined);
    }
    return matches.concat(await searching);
  } finally {
    await matcher.close();
  }
}

async function* batches(
  confinement: Confinement,
  root: Location,
  named: string,
  signal: AbortSignal,
): AsyncGenerator<FoundFile[]> {
  if (!(await explainingErrors(named, () => stat(root.real))).isDirectory()) {
    const { protectedBy } = pathRules(confinement);
    if (protectedBy(root.real) || protectedBy(root.path)) return;
    const only = { real: root.real, shown: shownPath(confinement, root.path), isLink: false };
    yield await withFile(root.real, named, async () => [only]);
    return;
  }
  const batch: FoundFile[] = [];
  for await (const file of walk(confinement, root, signal)) {
    if (!file.isLink && batch.push(file) === batchSize) yield batch.splice(0);
  }
  yield batch;
}

function compile(pattern: string): RegExp {
  try {
    return pattern.startsWith("(?i)") ? new RegExp(pattern.slice(4), "i") : new RegExp(pattern);
  } catch (error) {
    throw new ReinsError("INVALID_ARGUMENTS", `${messageOf(error)}.`, {
      hint: "To match punctuation such as ( or [ literally, put a backslash before it.",
    });
  }
}
