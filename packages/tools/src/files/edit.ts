import { isAscii, isUtf8 } from "node:buffer";
import { messageOf, ReinsError, type Tool } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "../define.ts";
import { unifiedDiff } from "./diff.ts";
import { mayBeLossy, refuseLossyCopy } from "./lossy.ts";
import { withFile } from "./open.ts";
import { authorizedLocation, pathFacts, shownPath } from "./paths.ts";
import { filePremises, replaceFile } from "./replace.ts";

const largestFile = 32 * 1024 * 1024;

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
    premises: ({ path }, context) => filePremises(confinement, path, context),
    async preview(edit, context) {
      const { real } = await authorizedLocation(confinement, edit.path, "write", context);
      const shown = shownPath(confinement, real);
      try {
        const before = await load(real, edit.path);
        return await unifiedDiff(shown, before.toString(), apply(before, edit).content.toString());
      } catch (error) {
        // An earlier call of the same turn, still waiting for its own approval, may be what makes this one apply.
        const change = await unifiedDiff(shown, `${edit.old}\n`, `${edit.new}\n`);
        return `${messageOf(error)} If an earlier call changes that, this is the replacement:\n${change}`;
      }
    },
    async run(edit, context) {
      let replacements = 0;
      const written = await replaceFile(confinement, edit.path, context, async (real) => {
        const before = await load(real, edit.path);
        const edited = apply(before, edit);
        if (mayBeLossy(edit.new)) refuseLossyCopy(edit.path, before, edited.content.toString(), context);
        replacements = edited.replacements;
        return edited.content;
      });
      return { output: { ...written, replacements } };
    },
  });
}

function load(real: string, named: string): Promise<Buffer> {
  return withFile(real, named, (file, { size }) => {
    if (size > largestFile) throw tooLarge(named);
    return file.readFile();
  });
}

/** Works on bytes, so that all outside a match is kept exactly, even where it is not UTF-8. LF matches CRLF. */
function apply(before: Buffer, edit: Edit): { content: Buffer; replacements: number } {
  if (!isAscii(Buffer.from(edit.old + edit.new)) && !isUtf8(before)) throw mixedEncodings(edit.path);
  const original = before.toString("latin1");
  const [old, replacement] = [asBytes(edit.old), asBytes(edit.new)];
  const matches = findMatches(original.replaceAll("\r\n", "\n"), old, edit);
  if (before.length + matches.length * (replacement.length - old.length) > largestFile) throw tooLarge(edit.path);
  const withCrlf = replacement.replaceAll("\n", "\r\n");

  let position = 0;
  let positionWithoutCr = 0;
  function advanceTo(target: number): number {
    for (; positionWithoutCr < target; positionWithoutCr++) position += original.startsWith("\r\n", position) ? 2 : 1;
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
    throw new ReinsError(
      "EDIT_AMBIGUOUS",
      `The text in "old" occurs ${Math.max(matches.length, 2)} times in ${path}.`,
      {
        hint: 'Include more of the text around it, or set "all" to replace every occurrence.',
      },
    );
  }
  return matches;
}

/** One character for each byte. The file keeps its own byte order mark and line endings. */
function asBytes(text: string): string {
  const plain = text.length > 1 ? text.replace(/^\uFEFF/, "") : text;
  return Buffer.from(plain.replaceAll("\r\n", "\n")).toString("latin1");
}

function mixedEncodings(named: string): ReinsError {
  return new ReinsError("NOT_UTF8", `${named} is not UTF-8, so only ASCII text can be found in it or added to it.`, {
    hint: 'Keep "old" and "new" to ASCII. Or ask which encoding the file has, and convert it with iconv.',
  });
}

function tooLarge(named: string): ReinsError {
  return new ReinsError("FILE_TOO_LARGE", `${named} is, or would be, over the ${largestFile} bytes that edit takes.`, {
    hint: "Change it with a command instead.",
  });
}
