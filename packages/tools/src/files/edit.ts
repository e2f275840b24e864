import { setImmediate } from "node:timers/promises";
import { messageOf, type Tool, type ToolContext } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, pathSchema, type ToolsetSetup } from "../define.ts";
import { plural, textFor } from "../text.ts";
import { applyEdit, type Edit, type Edited, maxFileBytes, tooLarge } from "./apply-edit.ts";
import { unifiedDiff } from "./diff.ts";
import { mayBeLossy, refuseLossyCopy } from "./lossy.ts";
import { withFile } from "./open.ts";
import { authorizedLocation, displayPath, pathFacts } from "./paths.ts";
import { currentFileHash, recoverReplacement, replaceFile } from "./replace.ts";

const maxEdits = 100;

const editSchema = z.strictObject({ old: z.string().min(1), new: z.string(), all: z.boolean().optional() });

const requestSchema = z
  .strictObject({
    path: pathSchema,
    old: z.string().min(1).optional().describe("The exact text to replace, with enough around it to occur only once."),
    new: z.string().optional(),
    all: z.boolean().optional().describe("Replace every occurrence."),
    edits: z
      .array(editSchema)
      .min(1)
      .max(maxEdits)
      .optional()
      .describe("Several replacements, in place of old and new. Each works on the result of the one before."),
  })
  .refine(
    (request) => request.edits || (request.old !== undefined && request.new !== undefined),
    'Give both "old" and "new", or else "edits".',
  )
  .refine(
    (request) => !request.edits || (request.old === undefined && request.new === undefined && !request.all),
    'With "edits", each item has its own "old", "new" and "all". Leave them out beside it.',
  );
type Request = z.infer<typeof requestSchema>;

export function editTool({ confinement }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "edit",
    description:
      "Replace exact text in a file. Copy it from read with its indentation, and without the line number and |. " +
      "Fails if the text is absent, or occurs several times without all. With edits, either all are made or none.",
    realm: "files",
    kind: "write",
    input: requestSchema,
    inspect: ({ path }) => pathFacts(confinement, path, "write"),
    premises: ({ path }, context) => currentFileHash(confinement, path, context),
    recover: ({ path }, note) => recoverReplacement(confinement, path, note),
    toText: textFor(
      z.object({ path: z.string(), replacements: z.number() }),
      ({ path, replacements }) => `Edited ${path}: ${plural(replacements, "replacement")}.`,
    ),
    async preview(request, context) {
      const { real } = await authorizedLocation(confinement, request.path, "write", context);
      const label = displayPath(confinement, real);
      try {
        const before = await readForEdit(real, request.path);
        const after = await applyAll(before, request, context);
        return await unifiedDiff(label, before.toString(), after.content.toString());
      } catch (error) {
        // An earlier call of the same turn, still waiting for its own approval, may add the text to replace.
        const [cause] = messageOf(error).split("\n");
        const changes = editsOf(request).map((edit) => unifiedDiff(label, `${edit.old}\n`, `${edit.new}\n`));
        const shown = (await Promise.all(changes)).join("");
        return `${cause} If an earlier call changes that, this is the replacement:\n${shown}`;
      }
    },
    async run(request, context) {
      const output = await replaceFile(confinement, request.path, context, async (real) => {
        const before = await readForEdit(real, request.path);
        const { content, replacements } = await applyAll(before, request, context);
        const isLossy = editsOf(request).some((edit) => mayBeLossy(edit.new));
        if (isLossy) refuseLossyCopy(request.path, before, content.toString(), context);
        return { content, details: { replacements } };
      });
      return { output };
    },
  });
}

function editsOf({ edits, ...single }: Request): Edit[] {
  return edits ?? [editSchema.strip().parse(single)];
}

/** Works in memory, so a failure of any edit leaves the file as it was. */
async function applyAll(before: Buffer, request: Request, { redact, signal }: ToolContext): Promise<Edited> {
  let content = before;
  let replacements = 0;
  for (const [index, edit] of editsOf(request).entries()) {
    // An edit of a large file takes a while, and a hundred would block other runs.
    if (index > 0) await setImmediate(undefined, { signal });
    const position = request.edits && index;
    const edited = applyEdit(content, edit, { path: request.path, position, redact });
    content = edited.content;
    replacements += edited.replacements;
  }
  return { content, replacements };
}

function readForEdit(real: string, givenPath: string): Promise<Buffer> {
  return withFile(real, givenPath, (file, { size }) => {
    if (size > maxFileBytes) throw tooLarge(givenPath);
    return file.readFile();
  });
}
