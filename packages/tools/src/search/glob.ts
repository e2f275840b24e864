import { compileGlob, matchesGlob, mayMatchWithin } from "@reins/authority";
import type { Tool, ToolOutput } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, type ToolsetSetup } from "../define.ts";
import { mostExactItems, tooLargeForValue } from "../exact.ts";
import { authorizedLocation, pathFacts } from "../files/paths.ts";
import { expandBraces } from "./braces.ts";
import { walk } from "./walk.ts";

const mostPaths = 10_000;

export function globTool({ confinement }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "glob",
    description:
      "List the files whose paths match a pattern, such as src/**/*.{ts,tsx}. * stays within a folder and ** crosses " +
      "folders. Files that git ignores are left out.",
    realm: "files",
    kind: "read",
    input: z.strictObject({ pattern: z.string().min(1).max(1024) }),
    inspect: ({ pattern }) => pathFacts(confinement, split(pattern).folder, "read"),
    async run({ pattern }, context): Promise<ToolOutput> {
      const { folder, rest } = split(pattern);
      const root = await authorizedLocation(confinement, folder, "read", context);
      const patterns = expandBraces(rest).map(compileGlob);
      const matches = (parts: string[]): boolean => patterns.some((one) => matchesGlob(one, parts));
      // A model that looks into one folder has to see what lies below it. Steps and programs get files alone.
      const listsFolders = !context.exact && !rest.includes("**");
      const wanted = (parts: string[], isFolder: boolean): boolean => {
        if (!isFolder) return matches(parts);
        return patterns.some((one) => mayMatchWithin(one, parts)) || (listsFolders && matches(parts));
      };
      const paths: string[] = [];
      const folders: string[] = [];
      const onFolder = (parts: string[], shown: string): void => {
        if (listsFolders && folders.length < mostPaths && matches(parts)) folders.push(shown);
      };
      for await (const { shown } of walk(confinement, root, context.signal, wanted, onFolder)) {
        if (context.exact && paths.length === mostExactItems) {
          throw tooLargeForValue(`More than ${mostExactItems} paths match.`, "Use a narrower pattern.");
        }
        if (!context.exact && paths.length === mostPaths) {
          const note = `Only the first ${mostPaths} paths are listed. Use a narrower pattern.`;
          return { output: { truncated: true, note, paths: paths.sort() } };
        }
        paths.push(shown);
      }
      const output = { paths: paths.sort() };
      return folders.length > 0 ? { output, shown: { ...output, folders: folders.sort() } } : { output };
    },
  });
}

/** The folder that a pattern spells out, which is what the call is judged on, and the pattern from there. */
function split(pattern: string): { folder: string; rest: string } {
  const firstSpecial = pattern.search(/[*?[{\\]|$/);
  const cut = pattern.slice(0, firstSpecial).lastIndexOf("/") + 1;
  return { folder: pattern.slice(0, cut) || ".", rest: pattern.slice(cut) || "*" };
}
