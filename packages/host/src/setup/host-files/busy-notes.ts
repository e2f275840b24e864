import type { ExecResult } from "@reins/core";

const busy = /resource busy/i;
const submoduleSettings = /config file .{0,4096}\/modules\//;
const moveOrRemoval = /cannot (move|remove)|renaming |EBUSY/;

/** A host file is held in place by a mount. The system calls that "busy", which a model would wait out or try again. */
export function busyNotes({ stdout, stderr }: ExecResult): string[] {
  const lines = `${stdout}\n${stderr}`.split("\n").filter((line) => busy.test(line));
  const notes: string[] = [];
  if (lines.some((line) => submoduleSettings.test(line))) {
    notes.push(
      "A submodule's git configuration is read-only here, since it can name programs, and `git submodule update` " +
        "rewrites it even with nothing to do. To put a submodule at its recorded commit, run " +
        "`git -C PATH checkout --detach $(git rev-parse :PATH)`. Ask the person for anything else.",
    );
  }
  if (lines.some((line) => moveOrRemoval.test(line))) {
    notes.push(
      "No command can move or remove a host file or a protected file, nor a folder that holds one, such as a " +
        "submodule, a repository or a Reins configuration. Trying again will not help. " +
        "Move the other files one by one, or ask the person to move the folder.",
    );
  }
  return notes;
}
