// A worktree's borrowed folder is empty on the disk, and commands see an overlay there. These functions give the file
// tools the same view: what commands have changed, over the user's folder.
import { type Dirent, lstatSync, readdirSync, realpathSync, type Stats } from "node:fs";
import { join, sep } from "node:path";
import type { Confinement } from "@reins/core";

/** Where the content of a resolved path is on the disk. Outside borrowed folders, that is the path itself. */
export function diskPath(confinement: Confinement, real: string): string {
  return layersOf(confinement, real)[0] ?? real;
}

/** The entries of a folder, in no order. */
export function folderEntries(confinement: Confinement, real: string): Dirent[] {
  const [top = [], lower] = layersOf(confinement, real).map((folder) => readdirSync(folder, { withFileTypes: true }));
  if (!lower) return top;
  const covered = new Set(top.map(({ name }) => name));
  return [...top, ...lower.filter(({ name }) => !covered.has(name))];
}

/** The places that make up a path, topmost first. It follows no link, since one could lead past the policy's check. */
function layersOf({ worktree }: Confinement, real: string): string[] {
  const folder = worktree?.borrowed.find(({ target }) => real === target || real.startsWith(target + sep));
  if (!folder) return [real];

  let layers = [folder.upper, folder.source].filter(isUnlinked);
  const names = real.slice(folder.target.length).split(sep).filter(Boolean);
  for (const name of names) {
    const entries = layers
      .filter((layer) => entryAt(layer)?.isDirectory())
      .map((layer) => join(layer, name))
      .filter(entryAt);
    const [top, ...below] = entries;
    // An overlay records a deletion as a character device.
    if (top === undefined || entryAt(top)?.isCharacterDevice()) return [];
    const merged = entryAt(top)?.isDirectory() ? below.filter((path) => entryAt(path)?.isDirectory()) : [];
    layers = [top, ...merged];
  }
  return layers;
}

function isUnlinked(path: string): boolean {
  return entryAt(path)?.isDirectory() === true && realpathSync.native(path) === path;
}

function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
