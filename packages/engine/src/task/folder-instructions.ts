import type { FolderInstructions, Frame } from "../context/frame.ts";
import { holdInstructionFiles } from "../context/labels.ts";
import { noticeOnce } from "../context/notices.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";

/**
 * Gives a task the instruction files of each folder once, with the result of the first call that touches it. The system
 * prompt stays as it was, and so does a provider's cache of it.
 */
export function folderInstructionsOf(task: Frame): FolderInstructions {
  const { run, scope, workspace, permissions } = task;
  let compactions = 0;
  const keyOf = (folder: string): string => keys.folder(digestOf([folder, compactions]));

  return {
    async take(call, { paths = [] }) {
      // A call that is run again after a crash takes the same folders as before.
      const taker = digestOf(call.scope.key);
      const isFree = (folder: string): boolean => (scope.peek(keyOf(folder))?.digest ?? taker) === taker;
      const files: string[] = [];
      const found = await workspace.folderInstructions({
        principal: run.definition.principal,
        permissions,
        paths: paths.map(({ real }) => real),
        wants: isFree,
        reading: call.labels && ((path) => files.push(path)),
        warn: (message) => noticeOnce(task, "warning", message),
      });
      if (call.labels) await holdInstructionFiles(call, files);

      // Another call of the same turn may have taken a folder meanwhile.
      const taken = found.filter(({ folder }) => isFree(folder));
      for (const { folder } of taken) scope.child(keyOf(folder)).mark({ type: "value", value: folder }, taker);
      return taken.length > 0 ? taken.map(({ text }) => text).join("\n\n") : undefined;
    },
    forget() {
      compactions++;
    },
  };
}
