import { basename, dirname, join } from "node:path";
import type { Confinement } from "@reins/core";
import { ancestors, contains } from "@reins/sandbox-kit";
import type { Renamed } from "./quarantine.ts";
import { tryLstat, tryReadFolder } from "./read.ts";

/**
 * If a command replaces a link on the way to a host file, the sandbox renames the replacement and restores the link.
 * Call this before a command. The returned function lists what the sandbox has renamed since.
 */
export function watchLinks({ workspace, readOnlyPaths, hiddenPaths }: Confinement): () => Renamed[] {
  const inside = [...readOnlyPaths, ...hiddenPaths].filter((path) => contains(workspace, path));
  const pathsAndFolders = new Set(inside.flatMap((path) => [...ancestors(path, workspace), path]));
  const links = [...pathsAndFolders].filter((path) => tryLstat(path)?.isSymbolicLink());

  const earlier = new Set(links.flatMap(renamedCopiesOf).map(newPathOf));
  return () => links.flatMap(renamedCopiesOf).filter((each) => !earlier.has(newPathOf(each)));
}

function renamedCopiesOf(path: string): Renamed[] {
  return tryReadFolder(dirname(path))
    .filter(({ name }) => name.startsWith(`${basename(path)}.rejected-`))
    .map(({ name }) => ({ path, name }));
}

function newPathOf({ path, name }: Renamed): string {
  return join(dirname(path), name);
}
