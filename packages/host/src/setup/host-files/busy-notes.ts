import { basename } from "node:path";
import type { ExecResult, WorktreeConfinement } from "@reins/core";

const busy = /resource busy/i;
const submoduleSettings = /config file .{0,4096}\/modules\//;
const moveOrRemoval = /cannot (move|remove)|renaming |EBUSY/;

/**
 * Notes for the model that explain "resource busy" errors in a command's output. A host file is protected by a mount,
 * so moving or replacing it fails with EBUSY. Without a note, a model would wait and try again.
 */
export function busyNotes({ stdout, stderr }: ExecResult, worktree?: WorktreeConfinement): string[] {
  const lines = `${stdout}\n${stderr}`.split("\n").filter((line) => busy.test(line));
  const notes: string[] = [];
  if (lines.some((line) => submoduleSettings.test(line))) {
    notes.push(
      "A submodule's git configuration is read-only here, since it can name programs, and `git submodule update` " +
        "rewrites it even with nothing to do. To put a submodule at its recorded commit, run " +
        "`git -C PATH checkout --detach $(git rev-parse :PATH)`. Ask the person for anything else.",
    );
  }

  const failedMoves = lines.filter((line) => moveOrRemoval.test(line));
  const borrowedNames = worktree?.borrowed.map(({ target }) => basename(target)) ?? [];
  const namesBorrowedFolder = (line: string): boolean => borrowedNames.some((name) => line.includes(`${name}'`));
  if (failedMoves.some(namesBorrowedFolder)) {
    notes.push(
      "An ignored folder that this worktree borrows, such as node_modules, can be emptied but not moved or removed. " +
        "Go on with the folder in place.",
    );
  }
  if (!failedMoves.every(namesBorrowedFolder)) {
    notes.push(
      "No command can move or remove a host file or a protected file, nor a folder that holds one, such as a " +
        "submodule, a repository or a Reins configuration. Trying again will not help. " +
        "Move the other files one by one, or ask the person to move the folder.",
    );
  }
  return notes;
}
