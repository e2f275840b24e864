import { messageOf } from "@reins/core";
import type { Host, RunChanges } from "@reins/host";
import type { Flags } from "../flags.ts";
import { suggestedCommand } from "../next-steps.ts";
import { printStderr, printWarning } from "../output.ts";
import { formatCount } from "../text.ts";

/** Closes a run's output with what it changed, and the commands that show, undo or apply that. */
export async function reportChangedFiles(host: Host, flags: Flags, runId: string): Promise<void> {
  try {
    for (const line of describe(await host.changes(runId), flags)) printStderr(line, "cyan");
  } catch (error) {
    printWarning(`What the run changed could not be listed. ${messageOf(error)}`);
  }
}

function describe({ runId, folders }: RunChanges, flags: Flags): string[] {
  const command = (name: string): string => `\`${suggestedCommand(flags, name, runId)}\``;
  const changed = folders.filter(({ files, undone, applied }) => files.length > 0 && !undone && !applied);
  const own = changed.find(({ worktree }) => !worktree);
  const worktrees = changed.filter(({ worktree }) => worktree);

  const lines: string[] = [];
  if (own) {
    const count = formatCount(own.files.length, "file");
    lines.push(`Changed ${count}. See them with ${command("diff")}, or take them back with ${command("undo")}.`);
  }
  if (worktrees.length > 0) {
    const paths = new Set(worktrees.flatMap(({ files }) => files.map(({ path }) => path)));
    const count = `${formatCount(paths.size, "file")} in ${formatCount(worktrees.length, "worktree")}`;
    lines.push(`Changed ${count}. See them with ${command("diff")}, or bring them in with ${command("apply")}.`);
  }
  return lines;
}
