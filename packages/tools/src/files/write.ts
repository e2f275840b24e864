import type { Tool } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "../define.ts";
import { maxValueBytes } from "../exact.ts";
import { plural, textFor } from "../text.ts";
import { unifiedDiff } from "./diff.ts";
import { mayBeLossy, refuseLossyCopy } from "./lossy.ts";
import { withFile } from "./open.ts";
import { authorizedLocation, displayPath, pathFacts } from "./paths.ts";
import { currentFileHash, ignoreMissingFile, recoverReplacement, replaceFile } from "./replace.ts";
import { isBinary } from "./sniff.ts";

const maxDiffBytes = 4 * 1024 * 1024;

export function writeTool({ confinement }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "write",
    description:
      "Create a file, with any missing folders, or replace all of one. Read a file before you replace it. To change " +
      "part of one, use edit.",
    realm: "files",
    kind: "write",
    input: z.strictObject({ path: pathSchema, content: z.string() }),
    inspect: ({ path }) => pathFacts(confinement, path, "write"),
    premises: ({ path }, context) => currentFileHash(confinement, path, context),
    recover: ({ path }, note) => recoverReplacement(confinement, path, note),
    toText: textFor(
      z.object({ path: z.string(), bytes: z.number(), sha256Before: z.string().nullable() }),
      ({ path, bytes, sha256Before }) => `${sha256Before ? "Replaced" : "Created"} ${path} (${plural(bytes, "byte")}).`,
    ),
    async preview({ path, content }, context) {
      const { real } = await authorizedLocation(confinement, path, "write", context);
      const before = await withFile(real, path, async (file, { size }) => {
        const bytes = size > maxDiffBytes ? undefined : await file.readFile();
        return bytes && !isBinary(bytes) ? bytes.toString() : `(${size} bytes, too large or not text)\n`;
      }).catch(ignoreMissingFile);
      return unifiedDiff(displayPath(confinement, real), before, content);
    },
    async run({ path, content }, context) {
      const output = await replaceFile(confinement, path, context, async (real) => {
        const before = mayBeLossy(content) ? await readExisting(real, path) : undefined;
        if (before) refuseLossyCopy(path, before, content, context);
        return { content: Buffer.from(content) };
      });
      return { output };
    },
  });
}

/** Undefined for a new file, and for one too large for `read` to have returned whole. */
function readExisting(real: string, givenPath: string): Promise<Buffer | undefined> {
  return withFile(real, givenPath, async (file, { size }) => {
    return size > maxValueBytes ? undefined : file.readFile();
  }).catch(ignoreMissingFile);
}
