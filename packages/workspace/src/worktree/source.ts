// What a worktree is copied from: the whole repository that holds the workspace, or else the workspace alone.
import { realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import { ReinsError } from "@reins/core";
import { statOf } from "../disk.ts";
import { type Location, locationInRepository, plainLocation } from "../folder/location.ts";
import { gitRecords } from "../git.ts";
import { isUnder, relativePath } from "../paths.ts";
import { findRepository, type Repository } from "../repository.ts";
import type { FolderRules, WorktreeRequest } from "../types.ts";
import { worktreeAround } from "./home.ts";

export interface Source {
  repository: Repository | undefined;
  /** The workspace's place. */
  prefix: string;
  /** The top, not the workspace. */
  location: Location;
  /** For paths that start at the top. */
  rules: FolderRules;
}

export async function findSourceRepository(path: string): Promise<Repository | undefined> {
  const folder = await realpath(path);
  if (await worktreeAround(folder)) {
    throw new ReinsError("INVALID_INPUT", `${folder} is in a run's worktree, whose repository an agent controls.`, {
      hint: "Do this from the project itself.",
    });
  }
  const repository = await findRepository(folder);
  if (repository?.settings.get("extensions.objectformat") !== "sha256") return repository;
  throw new ReinsError("INVALID_INPUT", `${repository.top} is a SHA-256 repository, which worktrees do not support.`, {
    hint: "Run without a worktree.",
  });
}

/** What is protected by its name in the workspace, like .env, is also protected in the rest of the repository. */
function rulesFromTop(rules: FolderRules, prefix: string): FolderRules {
  function isExcluded(path: string, isFolder: boolean): boolean {
    if (isUnder(prefix, path)) return rules.isExcluded(relativePath(prefix, path), isFolder);
    if (isUnder(path, `${prefix}/`)) return false;
    return rules.isExcluded(path, isFolder) || rules.isExcluded(posix.relative(`/${prefix}`, `/${path}`), isFolder);
  }
  return { ...rules, isExcluded };
}

export async function findSource(store: string, { source, rules }: WorktreeRequest): Promise<Source> {
  const repository = await findSourceRepository(source);
  if (!repository) return { repository, prefix: "", location: plainLocation(store, await realpath(source)), rules };
  const { prefix } = repository;
  const location = locationInRepository(store, { ...repository, prefix: "" });
  // The rules differ from those of a workspace at the top, so the index does too.
  if (prefix !== "") location.stateFolder = `${locationInRepository(store, repository).stateFolder}-top`;
  return { repository, prefix, location, rules: rulesFromTop(rules, prefix) };
}

/** Tracked files that a sparse checkout keeps off the disk. They have not been deleted. */
export async function sparsePaths({ repository }: Source): Promise<Set<string>> {
  if (repository?.settings.get("core.sparsecheckout") !== "true") return new Set();
  const records = await gitRecords(repository.context, ["ls-files", "-z", "-t"]);
  const skipped = records.filter((record) => record.startsWith("S ")).map((record) => record.slice(2));
  return new Set(skipped.filter((path) => !statOf(join(repository.top, path))));
}
