import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Artifact } from "@reins/core";
import type { Invocation } from "../invocation.ts";
import { printJson, printResult, printStderr, write } from "../output.ts";
import { saveFile } from "../save-file.ts";
import { formatColumns, formatCount } from "../text.ts";

export default async function artifacts({ args, flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const [reference = "", name] = args;
  const { id: runId } = await host.get(reference);
  const { out } = flags;

  if (name !== undefined) {
    // Read even with --out, so that an unknown name is an error.
    const content = await host.artifact(runId, name);
    if (out === undefined && flags.json) return printJson({ name, base64: Buffer.from(content).toString("base64") });
    if (out === undefined) return write(content);
  }

  const all = await host.artifacts(runId);
  if (all.length === 0 && !flags.json) return printStderr(`Run ${runId} has no artifacts.`);
  if (out === undefined) {
    const rows = all.map((artifact) => [artifact.name, artifact.mediaType, formatCount(artifact.size, "byte")]);
    return printResult(flags, all, () => formatColumns(rows));
  }

  await mkdir(out, { recursive: true });
  const usedNames = new Set<string>();
  const saved: (Artifact & { path: string })[] = [];
  const selected = all.filter((each) => name === undefined || name === each.name || name === each.id);
  for (const artifact of selected) {
    const path = join(out, chooseFileName(artifact, usedNames));
    const content = await host.artifact(runId, artifact.id);
    await saveFile(path, [content]);
    saved.push({ ...artifact, path });
  }
  await printResult(flags, saved, () => saved.map(({ path }) => path).join("\n"));
}

/** An agent chose the name, so it becomes one plain, visible file name: no folder, no `..`, no `.bashrc`. */
function chooseFileName({ id, name }: Artifact, usedNames: Set<string>): string {
  const plainCharacters = name.replace(/[^\p{L}\p{N}._ -]/gu, "_");
  let safe = plainCharacters.replace(/^[. -]/, "_") || id;
  if (Buffer.byteLength(safe) > 200) safe = `${id.slice(0, 12)}-${safe.slice(-50).toWellFormed()}`;

  // Compared in lower case, since some file systems ignore case.
  let unique = safe;
  for (let copy = 2; usedNames.has(unique.toLowerCase()); copy++) unique = `${copy}-${safe}`;
  usedNames.add(unique.toLowerCase());
  return unique;
}
