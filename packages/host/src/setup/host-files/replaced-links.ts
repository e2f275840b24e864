import { basename, dirname, join } from "node:path";
import type { Confinement } from "@reins/core";
import { ancestors, contains } from "@reins/sandbox-kit";
import { entryAt, type SetAside } from "./quarantine.ts";
import { entriesOf } from "./scan.ts";

/** The sandbox itself puts back a link that a command replaced. The function given says what it has renamed since. */
export function watchLinks({ workspace, readOnlyPaths, hiddenPaths }: Confinement): () => SetAside[] {
  const inside = [...readOnlyPaths, ...hiddenPaths].filter((path) => contains(workspace, path));
  const steps = new Set(inside.flatMap((path) => [...ancestors(path, workspace), path]));
  const links = [...steps].filter((path) => entryAt(path)?.isSymbolicLink());
  const earlier = new Set(links.flatMap(rejectedBeside).map(placeOf));
  return () => links.flatMap(rejectedBeside).filter((each) => !earlier.has(placeOf(each)));
}

function rejectedBeside(path: string): SetAside[] {
  return entriesOf(dirname(path))
    .filter(({ name }) => name.startsWith(`${basename(path)}.rejected-`))
    .map(({ name }) => ({ path, name }));
}

function placeOf({ path, name }: SetAside): string {
  return join(dirname(path), name);
}
