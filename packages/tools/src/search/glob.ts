import { compileGlob, matchesGlob, mayMatchWithin } from "@reins/authority";
import type { Tool, ToolOutput } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, type ToolsetSetup } from "../define.ts";
import { maxValueItems, tooLargeForValue } from "../exact.ts";
import { authorizedLocation, pathFacts } from "../files/paths.ts";
import { joinLines, oneLine, remark, textFor } from "../text.ts";
import { expandBraces } from "./braces.ts";
import { walk } from "./walk.ts";

const maxPaths = 10_000;

const listText = textFor(
  z.object({ paths: z.array(z.string()), folders: z.array(z.string()).default([]), note: z.string().optional() }),
  ({ paths, folders, note }) => {
    const entries = [...folders.map((folder) => `${folder}/`), ...paths];
    return joinLines(remark(note), entries.map(oneLine).join("\n") || "[No file matches.]");
  },
);

export function globTool({ confinement }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "glob",
    description:
      "List the files whose paths match a pattern, such as src/**/*.{ts,tsx}. * stays within a folder and ** crosses " +
      "folders, so use **/*.ts for any depth. Files that git ignores are left out, unless you name their folder.",
    realm: "files",
    kind: "read",
    input: z.strictObject({ pattern: z.string().min(1).max(1024) }),
    inspect: ({ pattern }) => pathFacts(confinement, splitPattern(pattern).folder, "read"),
    toText: listText,
    async run({ pattern }, context): Promise<ToolOutput> {
      const { folder, rest } = splitPattern(pattern);
      const root = await authorizedLocation(confinement, folder, "read", context);

      const patterns = expandBraces(rest).map(compileGlob);
      const matches = (parts: string[]): boolean => patterns.some((glob) => matchesGlob(glob, parts));
      // A model that looks into one folder needs to see its sub-folders. Steps and programs get only files.
      const listsFolders = !context.exact && !rest.includes("**");
      const include = (parts: string[], isFolder: boolean): boolean => {
        if (!isFolder) return matches(parts);
        return patterns.some((glob) => mayMatchWithin(glob, parts)) || (listsFolders && matches(parts));
      };

      const paths: string[] = [];
      const folders: string[] = [];
      const onFolder = (parts: string[], path: string): void => {
        if (listsFolders && folders.length < maxPaths && matches(parts)) folders.push(path);
      };
      for await (const file of walk(confinement, root, context.signal, include, onFolder)) {
        if (context.exact && paths.length === maxValueItems) {
          throw tooLargeForValue(`More than ${maxValueItems} paths match.`, "Use a narrower pattern.");
        }
        if (!context.exact && paths.length === maxPaths) {
          const note = `Only the first ${maxPaths} paths are listed. Use a narrower pattern.`;
          return { output: { truncated: true, note, paths: paths.sort() } };
        }
        paths.push(file.display);
      }

      const output = { paths: paths.sort() };
      return folders.length > 0 ? { output, shown: { ...output, folders: folders.sort() } } : { output };
    },
  });
}

/** Splits a pattern into its leading literal folder, on which the call is authorized, and the rest. */
function splitPattern(pattern: string): { folder: string; rest: string } {
  const firstSpecial = pattern.search(/[*?[{\\]|$/);
  const cut = pattern.slice(0, firstSpecial).lastIndexOf("/") + 1;
  return { folder: pattern.slice(0, cut) || ".", rest: pattern.slice(cut) || "*" };
}
