// What a command sees in a worktree: the copy, the folders that it borrows, and nothing else of the user's tree.
import { lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BorrowedFolder, ExecResult, WorktreeConfinement } from "@reins/core";
import { ancestors, contains, type Layout, onDisk, readFolder, relocate, resolveLinks } from "@reins/sandbox-kit";
import { bind, type Mount, targetOf } from "./mount.ts";

/** bubblewrap takes 9,000 arguments at most, and a link needs three. */
const maxLinks = 500;

/** How a command gets the borrowed folders. Without overlays, it does not see what earlier commands changed there. */
export type Borrowing = "overlay" | "read-only overlay" | "read-only bind";

/** `mounts` are the sandbox's other mounts. The result must come after them wherever two have one target. */
export function worktreeMounts(
  worktree: WorktreeConfinement,
  mountable: BorrowedFolder[],
  layout: Layout,
  borrowing: Borrowing,
  mounts: Mount[],
): Mount[] {
  const masked = layout.masked.filter(({ path }) => contains(worktree.root, path));
  const added = worktree.readOnlyFolders.map((folder) => bind("--ro-bind-try", folder));
  for (const folder of mountable) {
    if (masked.some(({ path }) => contains(path, folder.target))) continue;
    const isWritable = layout.writable && !layout.locked.some((path) => contains(path, folder.target));
    const mode = borrowing === "overlay" && !isWritable ? "read-only overlay" : borrowing;
    added.push(borrowedMount(folder, mode));
  }
  return [...added, ...linksToCopy(worktree, [...mounts, ...added])];
}

export function borrowedMount({ source, target, upper, work }: BorrowedFolder, borrowing: Borrowing): Mount {
  // The kernel refuses an overlay in which one layer holds another.
  if (borrowing === "read-only bind" || contains(source, upper)) return ["--ro-bind", source, target];
  if (borrowing === "overlay") return ["--overlay-src", source, "--overlay", upper, work, target];
  return ["--overlay-src", source, "--overlay-src", upper, "--ro-overlay", target];
}

/** Leaves out a folder that has gone from the user's tree, or whose place a command has moved or made a link. */
export function mountableFolders({ borrowed }: WorktreeConfinement): BorrowedFolder[] {
  return borrowed.filter(({ source, target }) => {
    if (!isRealFolder(source) || !isRealFolder(dirname(target))) return false;
    // Git does not keep empty folders, so a checkout or a restored snapshot may have dropped the mount point.
    if (!lstatSync(target, { throwIfNoEntry: false })) mkdirSync(target, { recursive: true });
    return isRealFolder(target);
  });
}

/** Whether a protected file of the user's still shows in a borrowed folder. If not, there is nothing to mount over. */
export function showsThrough(
  { borrowed }: WorktreeConfinement,
  mountable: BorrowedFolder[],
  borrowing: Borrowing,
  path: string,
): boolean {
  const folder = borrowed.find(({ target }) => contains(target, path));
  if (!folder) return true;
  if (!mountable.includes(folder)) return false;
  if (borrowing === "read-only bind") return true;
  return !ancestors(relocate(path, folder.target, folder.upper), folder.upper).some(coversLowerLayer);
}

/** Anything but a folder in the upper layer covers all that the user's folder has below that path. */
function coversLowerLayer(pathInUpper: string): boolean {
  try {
    return !lstatSync(onDisk(pathInUpper)).isDirectory();
  } catch {
    // It is missing, or a command has taken away the permission to look, and could give it back.
    return false;
  }
}

function isRealFolder(path: string): boolean {
  return resolveLinks(path) === path && lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

/**
 * Installed packages name the user's tree by its absolute path: a script in `.venv/bin`, an editable install, a folder
 * on `PATH`. Links there lead to the copy's folders, so that tests run the agent's code and not the user's.
 */
function linksToCopy({ root, sourceRoot }: WorktreeConfinement, mounts: Mount[]): Mount[] {
  const taken = mounts.map(targetOf).filter((target) => contains(sourceRoot, target));
  return readFolder(root)
    .filter(({ name, isFolder }) => isFolder && !taken.some((target) => contains(join(sourceRoot, name), target)))
    .slice(0, maxLinks)
    .map(({ name }) => ["--symlink", join(root, name), join(sourceRoot, name)]);
}

/** Explains a failure that a borrowed folder may have caused. */
export function borrowingNotes(worktree: WorktreeConfinement, borrowing: Borrowing, result: ExecResult): string[] {
  const [first] = worktree.borrowed;
  if (!first || result.exitCode === 0) return [];
  const subject = `The ignored folders that this worktree borrows, such as ${first.target.slice(worktree.root.length + 1)},`;
  if (borrowing === "read-only bind") {
    return [
      `${subject} are read-only here, since this machine's bubblewrap cannot mount an overlay. ` +
        "If the command has to write there, point its cache or output at /tmp or at another folder.",
    ];
  }
  if (!/EXDEV|cross-device link/.test(result.stdout + result.stderr)) return [];
  return [
    `${subject} are file systems of their own, in which the user's sub-folders cannot be renamed. ` +
      "Use `mv`, which copies instead, or remove the sub-folder and make it again.",
  ];
}
