// Keeps protected paths and host files out of what is shown or written. An imported run may name any path.
import { join } from "node:path";
import { pathRules } from "@reins/authority";
import type { Confinement } from "@reins/core";
import { contains } from "@reins/sandbox-kit";
import type { FileChange } from "@reins/workspace";
import type { LeftOutFile } from "../api/changes.ts";

/** Gives the reason to leave a change out, if there is one. */
export type ChangeCheck = (change: FileChange) => string | undefined;

export const hostFileReason = "it configures the host, git or a harness";

export function protectedCheck(confinement: Confinement, folder = confinement.workspace): ChangeCheck {
  const { protectedBy } = pathRules(confinement);
  return ({ path }) => (protectedBy(join(folder, path)) === undefined ? undefined : "it is protected");
}

/** `confinement` is the guard's, which has the host files as they are now. Paths start at `folder`. */
export function writeCheck(confinement: Confinement, folder = confinement.workspace): ChangeCheck {
  const isProtected = protectedCheck(confinement, folder);
  const rules = [pathRules(confinement), pathRules({ ...confinement, workspace: folder })];
  return (change) => {
    const path = join(folder, change.path);
    // A link in the place of a folder would decide which file a host file's path leads to.
    const isLink = change.before?.mode === "120000" || change.after?.mode === "120000";
    const redirects = isLink && confinement.readOnlyPaths.some((hostFile) => contains(path, hostFile));
    const isHostFile = redirects || rules.some(({ readOnlyBy }) => readOnlyBy(path) !== undefined);
    return isProtected(change) ?? (isHostFile ? hostFileReason : undefined);
  };
}

export function sift<Change extends FileChange>(
  changes: Change[],
  check: ChangeCheck,
): { kept: Change[]; leftOut: LeftOutFile[] } {
  const kept: Change[] = [];
  const leftOut: LeftOutFile[] = [];
  for (const change of changes) {
    const reason = check(change);
    if (reason === undefined) kept.push(change);
    else leftOut.push({ path: change.path, reason });
  }
  return { kept, leftOut };
}
