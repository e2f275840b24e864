import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Artifact } from "@reins/core";
import { printJson, printResult, tell, write } from "../output.ts";
import { saveFile } from "../save-file.ts";
import type { Invocation } from "../table.ts";
import { columns, count } from "../text.ts";

export default async function artifacts({ args, flags, host: open }: Invocation): Promise<void> {
  const host = await open();
  const [reference = "", name] = args;
  const runId = (await host.get(reference)).id;
  const { out } = flags;
  if (name !== undefined) {
    const content = await host.artifact(runId, name);
    if (out === undefined) {
      return flags.json ? printJson({ name, base64: Buffer.from(content).toString("base64") }) : write(content);
    }
  }
  const all = await host.artifacts(runId);
  if (all.length === 0 && !flags.json) return tell(`Run ${runId} has no artifacts.`);
  if (out === undefined) {
    const rows = all.map((artifact) => [artifact.name, artifact.mediaType, count(artifact.size, "byte")]);
    return printResult(flags, all, () => columns(rows));
  }

  await mkdir(out, { recursive: true });
  const taken = new Set<string>();
  const saved: (Artifact & { path: string })[] = [];
  for (const artifact of all.filter((each) => name === undefined || name === each.name || name === each.id)) {
    const path = join(out, fileNameOf(artifact, taken));
    await saveFile(path, [await host.artifact(runId, artifact.id)]);
    saved.push({ ...artifact, path });
  }
  await printResult(flags, saved, () => saved.map(({ path }) => path).join("\n"));
}

/** An agent chose the name, so it becomes one plain, visible file name: no folder, no `..`, no `.bashrc`. */
function fileNameOf({ id, name }: Artifact, taken: Set<string>): string {
  const plain = name.replace(/[^\p{L}\p{N}._ -]/gu, "_").replace(/^[. -]/, "_");
  const short = Buffer.byteLength(plain) > 200 ? `${id.slice(0, 12)}-${plain.slice(-50).toWellFormed()}` : plain || id;
  let unique = short;
  for (let copy = 2; taken.has(unique.toLowerCase()); copy++) unique = `${copy}-${short}`;
  taken.add(unique.toLowerCase());
  return unique;
}
