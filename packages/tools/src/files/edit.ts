import { isAscii, isUtf8 } from "node:buffer";
import { messageOf, ReinsError, type Tool } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "../define.ts";
import { plural, textFor } from "../text.ts";
import { unifiedDiff } from "./diff.ts";
import { mayBeLossy, refuseLossyCopy } from "./lossy.ts";
import { withFile } from "./open.ts";
import { authorizedLocation, displayPath, pathFacts } from "./paths.ts";
import { currentFileHash, recoverReplacement, replaceFile } from "./replace.ts";

const maxFileBytes = 32 * 1024 * 1024;

const editSchema = z.strictObject({
  path: pathSchema,
  old: z.string().min(1).describe("The exact text to replace, with enough around it to occur only once."),
  new: z.string(),
  all: z.boolean().optional().describe("Replace every occurrence."),
});
type Edit = z.infer<typeof editSchema>;

export function editTool({ confinement }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "edit",
    description: "Replace exact text in a file. Fails if the text is absent, or occurs several times without all.",
    realm: "files",
    kind: "write",
    input: editSchema,
    inspect: ({ path }) => pathFacts(confinement, path, "write"),
    premises: ({ path }, context) => currentFileHash(confinement, path, context),
    recover: ({ path }, note) => recoverReplacement(confinement, path, note),
    toText: textFor(
      z.object({ path: z.string(), replacements: z.number() }),
      ({ path, replacements }) => `Edited ${path}: ${plural(replacements, "replacement")}.`,
    ),
    async preview(edit, context) {
      const { real } = await authorizedLocation(confinement, edit.path, "write", context);
      const label = displayPath(confinement, real);
      try {
        const before = await readForEdit(real, edit.path);
        const after = applyEdit(before, edit).content;
        return await unifiedDiff(label, before.toString(), after.toString());
      } catch (error) {
        // An earlier call of the same turn, still waiting for its own approval, may add the text to replace.
        const change = await unifiedDiff(label, `${edit.old}\n`, `${edit.new}\n`);
        return `${messageOf(error)} If an earlier call changes that, this is the replacement:\n${change}`;
      }
    },
    async run(edit, context) {
      const output = await replaceFile(confinement, edit.path, context, async (real) => {
        const before = await readForEdit(real, edit.path);
        const edited = applyEdit(before, edit);
        if (mayBeLossy(edit.new)) refuseLossyCopy(edit.path, before, edited.content.toString(), context);
        return { content: edited.content, details: { replacements: edited.replacements } };
      });
      return { output };
    },
  });
}

function readForEdit(real: string, givenPath: string): Promise<Buffer> {
  return withFile(real, givenPath, (file, { size }) => {
    if (size > maxFileBytes) throw tooLarge(givenPath);
    return file.readFile();
  });
}

/**
 * Works on bytes, so that everything outside a match stays as it is, even where it is not UTF-8.
 * LF in `old` matches CRLF in the file, and the new text takes the line ending of the line that it lands on.
 */
function applyEdit(before: Buffer, edit: Edit): { content: Buffer; replacements: number } {
  if (!isAscii(Buffer.from(edit.old + edit.new)) && !isUtf8(before)) throw mixedEncodings(edit.path);
  const original = before.toString("latin1");
  const old = toByteString(edit.old);
  const replacement = toByteString(edit.new);
  const matches = findMatches(original.replaceAll("\r\n", "\n"), old, edit);
  if (before.length + matches.length * (replacement.length - old.length) > maxFileBytes) throw tooLarge(edit.path);
  const withCrlf = replacement.replaceAll("\n", "\r\n");

  // The matches are offsets into the text with LF line endings. `advanceTo` maps them, in order, to the original.
  let position = 0;
  let positionWithoutCr = 0;
  function advanceTo(target: number): number {
    while (positionWithoutCr < target) {
      position += original.startsWith("\r\n", position) ? 2 : 1;
      positionWithoutCr++;
    }
    return position;
  }

  const lastLineEnd = original.lastIndexOf("\n");
  let lineEnd = -1;
  let edited = "";
  for (const match of matches) {
    edited += original.slice(position, advanceTo(match));
    if (lineEnd < position) lineEnd = position > lastLineEnd ? lastLineEnd : original.indexOf("\n", position);
    edited += original[lineEnd - 1] === "\r" ? withCrlf : replacement;
    advanceTo(match + old.length);
  }
  return { content: Buffer.from(edited + original.slice(position), "latin1"), replacements: matches.length };
}

function findMatches(text: string, old: string, { path, all }: Edit): number[] {
  const matches: number[] = [];
  for (let at = text.indexOf(old); at >= 0; at = text.indexOf(old, at + old.length)) matches.push(at);
  const [first] = matches;
  if (first === undefined) {
    throw new ReinsError("EDIT_NO_MATCH", `The text in "old" was not found in ${path}.`, {
      hint: old.includes("[redacted]")
        ? 'Where you were shown [redacted], the file may hold a secret. Keep that part out of both "old" and "new".'
        : "Read the file again, and copy the text exactly, with its indentation.",
    });
  }
  if (!all && text.includes(old, first + 1)) {
    // Overlapping occurrences are ambiguous too, though `matches` holds only the first of them.
    const count = Math.max(matches.length, 2);
    throw new ReinsError("EDIT_AMBIGUOUS", `The text in "old" occurs ${count} times in ${path}.`, {
      hint: 'Include more of the text around it, or set "all" to replace every occurrence.',
    });
  }
  return matches;
}

/**
 * The UTF-8 bytes of an argument, one character for each. A model copies the byte order mark and line endings that
 * `read` showed it. They are dropped here, so that the file keeps its own.
 */
function toByteString(text: string): string {
  const plain = text.length > 1 ? text.replace(/^\uFEFF/, "") : text;
  return Buffer.from(plain.replaceAll("\r\n", "\n")).toString("latin1");
}

function mixedEncodings(givenPath: string): ReinsError {
  return new ReinsError(
    "NOT_UTF8",
    `${givenPath} is not UTF-8, so only ASCII text can be found in it or added to it.`,
    {
      hint: 'Keep "old" and "new" to ASCII. Or ask which encoding the file has, and convert it with iconv.',
    },
  );
}

function tooLarge(givenPath: string): ReinsError {
  return new ReinsError(
    "FILE_TOO_LARGE",
    `${givenPath} is, or would be, over the ${maxFileBytes} bytes that edit takes.`,
    {
      hint: "Change it with a command instead.",
    },
  );
}
