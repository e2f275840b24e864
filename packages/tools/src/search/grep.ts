import { stat } from "node:fs/promises";
import { pathRules } from "@reins/authority";
import { type Confinement, messageOf, ReinsError, type Tool, type ToolOutput } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "../define.ts";
import { explainingErrors, withFile } from "../files/open.ts";
import { authorizedLocation, type Location, pathFacts, shownPath } from "../files/paths.ts";
import type { Match } from "./matcher.ts";
import { type FoundFile, walk } from "./walk.ts";

const mostMatches = 1000;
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
      const matches = await search(expression, batches(confinement, root, path, context.signal), context.signal);
      if (matches.length <= mostMatches) return { output: { matches } };
      const note = `Only the first ${mostMatches} matches are listed. Use a narrower pattern or path.`;
      return { output: { truncated: true, note, matches: matches.slice(0, mostMatches) } };
    },
  });
}

/** Stops at one match past the limit. The next batch is found while the last is being searched. */
async function search(expression: RegExp, found: AsyncIterable<FoundFile[]>, signal: AbortSignal): Promise<Match[]> {
  const matcher = (await import("./matcher.ts")).startMatcher(expression, signal);
  const matches: Match[] = [];
  let searching: Promise<Match[]> = Promise.resolve([]);
  try {
    for await (const files of found) {
      if (matches.push(...(await searching)) > mostMatches) return matches;
      searching = matcher.search({ files, limit: mostMatches + 1 - matches.length });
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
