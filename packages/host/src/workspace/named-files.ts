// Reads the files that a call names, with no scan of the workspace.
import type { BeforeCall } from "@reins/engine";
import type { FileChange, LeftOut } from "@reins/workspace";
import { isSameVersion } from "./history.ts";
import type { Reading } from "./recorder.ts";

export type NamedFiles = NonNullable<BeforeCall["named"]>;

export async function readNamed(
  { snapshots }: Reading,
  paths: string[],
): Promise<{ named: NamedFiles; leftOut: LeftOut[] }> {
  const files = await (await snapshots()).folder.versions(paths);
  return {
    named: files.filter(({ leftOut }) => leftOut === undefined),
    leftOut: files.flatMap(({ path, leftOut }) => (leftOut === undefined ? [] : { path, reason: leftOut })),
  };
}

export async function changesToNamed(
  reading: Reading,
  earlier: NamedFiles,
): Promise<{ changes: FileChange[]; leftOut: LeftOut[] }> {
  const versions = new Map(earlier.map(({ path, version }) => [path, version]));
  const { named, leftOut } = await readNamed(reading, [...versions.keys()]);
  const changes = named
    .map(({ path, version }) => ({ path, before: versions.get(path), after: version }))
    .filter(({ before, after }) => !isSameVersion(before, after));
  return { changes, leftOut };
}
