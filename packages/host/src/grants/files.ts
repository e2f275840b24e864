// Stores a project's grants. They are outside the project, so that none can arrive with a clone or an archive. Each is
// a file of its own, so writers need no lock, and they are read at each use, so a running attempt sees a change.

import { mkdirSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Grant, grantSchema, messageOf, ReinsError } from "@reins/core";
import { sha256 } from "@reins/engine";
import { identityOf } from "../principal.ts";
import { replaceFile } from "../replace-file.ts";
import { placeOf } from "../setup/confinement.ts";
import type { Settings } from "../setup/settings.ts";
import { grantsFolder } from "../setup/state-folder.ts";

/** Configurations that are kept in one folder may each name another workspace, and must not share their grants. */
function folderOf(settings: Settings): string {
  const folders = new Set([realpathSync.native(settings.baseDir), placeOf(settings).workspace]);
  return join(grantsFolder(), sha256([...folders].join("\0")).slice(0, 32));
}

function fileOf(settings: Settings, id: string): string {
  return join(folderOf(settings), `${id}.json`);
}

function isMissing(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === "ENOENT";
}

/** Undefined if there is no such file, as when another process has just revoked the grant. */
function readGrant(file: string): Grant | undefined {
  try {
    return grantSchema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw new ReinsError("INVALID_INPUT", `${file} cannot be read as a grant.`, {
      hint: "Remove the file. Until then, none of this project's grants apply.",
      cause: error,
    });
  }
}

function filesIn(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
    return names.map((name) => join(folder, name));
  } catch (error) {
    // A user whose home folder is missing or closed has given no grants.
    const { code = "" } = error as NodeJS.ErrnoException;
    if (["ENOENT", "ENOTDIR", "EACCES"].includes(code)) return [];
    throw error;
  }
}

/** Oldest first. */
export function readGrants(settings: Settings): Grant[] {
  const grants = filesIn(folderOf(settings)).flatMap((file) => readGrant(file) ?? []);
  return grants.sort((a, b) => Date.parse(a.grantedAt) - Date.parse(b.grantedAt));
}

/** Gives the stored grant, which is the earlier one if the principal already had this scope. */
export function saveGrant(settings: Settings, given: Omit<Grant, "id">): Grant {
  const scope = grantSchema.shape.scope.parse(given.scope);
  const id = sha256(JSON.stringify([identityOf(given.principal), scope])).slice(0, 12);
  const file = fileOf(settings, id);

  try {
    const earlier = readGrant(file);
    if (earlier) return earlier;

    const text = JSON.stringify({ id, ...given }, null, 2);
    mkdirSync(folderOf(settings), { recursive: true, mode: 0o700 });
    replaceFile(file, `${text}\n`, { mode: 0o600 });
    return JSON.parse(text);
  } catch (error) {
    const message = `${given.approvalId} is approved, but its grant could not be saved: ${messageOf(error)}`;
    throw new ReinsError("STORE_UNAVAILABLE", message, {
      hint: `Grants are kept in ${grantsFolder()}. Make that writable, or move it with XDG_STATE_HOME.`,
      cause: error,
    });
  }
}

export function removeGrant(settings: Settings, { id }: Grant): void {
  rmSync(fileOf(settings, id), { force: true });
}
