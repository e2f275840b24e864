import type { Dirent } from "node:fs";
import { join, relative, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pathRules } from "@reins/authority";
import type { Confinement } from "@reins/core";
import { diskPath, folderEntries } from "../files/borrowed.ts";
import { displayPath, isWithin, type Location } from "../files/paths.ts";
import { type IgnoreRule, isIgnored, readIgnoreFile } from "./gitignore.ts";

export interface FoundFile {
  /** Where its content is on the disk. */
  real: string;
  /** The path as results show it. */
  display: string;
  isLink: boolean;
}

interface Folder extends Location {
  /** The segments of its path, from the top folder whose ignore files apply. */
  parts: string[];
  rules: IgnoreRule[];
}

/** Synchronous reads are several times quicker, so the walk uses them and yields to the event loop this often. */
const sliceMs = 10;

/**
 * The files under `root` that are neither ignored nor protected, in a fixed order. Links are reported, never followed.
 * `include` is given each path from `root`, and can leave out a file or a whole folder.
 */
export async function* walk(
  confinement: Confinement,
  root: Location,
  signal: AbortSignal,
  include: (parts: string[], isFolder: boolean) => boolean = () => true,
  onFolder?: (parts: string[], display: string) => void,
): AsyncGenerator<FoundFile> {
  const { protectedBy, protectsFileIn } = pathRules(confinement);
  const start = startingFolder(confinement.workspace, root);
  const pending = [start];
  let pauseAt = 0;
  for (let folder = pending.pop(); folder; folder = pending.pop()) {
    const entries = listEntries(confinement, folder.real);
    const rules = entries.some(({ name }) => name === ".gitignore")
      ? folder.rules.concat(readIgnoreFile(diskPath(confinement, join(folder.real, ".gitignore")), folder.parts.length))
      : folder.rules;
    const displayFolder = displayPath(confinement, folder.path);
    const places = [...new Set([folder.real, folder.path])];
    const fileTests = places.map(protectsFileIn);
    const isProtected = (name: string, isFolder: boolean): boolean =>
      isFolder ? places.some((place) => protectedBy(child(place, name), true)) : fileTests.some((test) => test(name));
    const subFolders: Folder[] = [];
    for (const entry of entries) {
      if (performance.now() > pauseAt) {
        await setImmediate();
        signal.throwIfAborted();
        pauseAt = performance.now() + sliceMs;
      }

      const isFolder = entry.isDirectory();
      const isLink = entry.isSymbolicLink();
      if (entry.name === ".git" || !(isFolder || isLink || entry.isFile())) continue;
      const parts = [...folder.parts, entry.name];
      if (!include(parts.slice(start.parts.length), isFolder) || isIgnored(rules, parts, isFolder)) continue;
      if (isProtected(entry.name, isFolder)) continue;

      const real = child(folder.real, entry.name);
      const path = child(folder.path, entry.name);
      const display = displayFolder === "." ? entry.name : child(displayFolder, entry.name);
      if (isFolder) {
        subFolders.push({ real, path, parts, rules });
        onFolder?.(parts.slice(start.parts.length), display);
      } else {
        yield { real: diskPath(confinement, real), display, isLink };
      }
    }
    for (const next of subFolders.reverse()) pending.push(next);
  }
}

/** A search that starts below the workspace's top still obeys the ignore files above it. */
function startingFolder(workspace: string, root: Location): Folder {
  const top = isWithin(workspace, root.real) ? workspace : root.real;
  const parts = relative(top, root.real).split(sep).filter(Boolean);
  const above = parts.flatMap((_, depth) => readIgnoreFile(join(top, ...parts.slice(0, depth), ".gitignore"), depth));
  return { ...root, parts, rules: [...readIgnoreFile(join(top, ".git/info/exclude"), 0), ...above] };
}

/** A folder that has gone, or cannot be read, does not end the search. */
function listEntries(confinement: Confinement, folder: string): Dirent[] {
  try {
    return folderEntries(confinement, folder).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** `path.join` without its normalizing, which would run for every entry. */
function child(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}
