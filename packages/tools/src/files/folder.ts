// Lists a folder for a model that reads one.
import type { Dirent } from "node:fs";
import { join } from "node:path";
import { pathRules } from "@reins/authority";
import { type Confinement, type JsonObject, ReinsError } from "@reins/core";
import { z } from "zod";
import { joinLines, oneLine, remark, textFor } from "../text.ts";
import { folderEntries } from "./borrowed.ts";
import type { PageRequest } from "./page.ts";
import type { Location } from "./paths.ts";

const maxEntries = 500;

export const folderText = textFor(
  z.object({ path: z.string(), entries: z.array(z.string()), note: z.string().optional() }),
  ({ path, entries, note }) =>
    joinLines(
      remark(`${oneLine(path)} is a folder${entries.length > 0 ? ":" : ", with nothing to list."}`),
      ...entries.map(oneLine),
      remark(note),
    ),
);

/** Unlike a search, it shows what git ignores. `offset` and `limit` count entries. */
export function listFolder(confinement: Confinement, folder: Location, request: PageRequest): JsonObject {
  const { path, offset = 1, limit = maxEntries } = request;
  const { protectedBy } = pathRules(confinement);
  const isOpen = (entry: Dirent): boolean =>
    [folder.real, folder.path].every((parent) => !protectedBy(join(parent, entry.name), entry.isDirectory()));
  const names = folderEntries(confinement, folder.real).filter(isOpen).map(nameOf).sort();

  const start = Math.max(offset, 1) - 1;
  if (start > 0 && start >= names.length) {
    throw new ReinsError("INVALID_ARGUMENTS", `That is past the end of ${path}, which lists ${names.length}.`, {
      hint: "In a folder, offset counts entries.",
    });
  }
  const entries = names.slice(start, start + Math.min(limit, maxEntries));
  const end = start + entries.length;
  if (end === names.length) return { path, entries };
  const next = JSON.stringify({ path, offset: end + 1 });
  return { path, entries, note: `Cut after entry ${end} of ${names.length}. Go on with read ${next}.` };
}

function nameOf(entry: Dirent): string {
  return entry.isDirectory() ? `${entry.name}/` : entry.name;
}
