import { existsSync } from "node:fs";
import { chmod, link, mkdir, rm, writeFile } from "node:fs/promises";
import { messageOf, ReinsError } from "@reins/core";
import { type Cleanup, startCleanupProcess } from "./cleanup-process.ts";

/**
 * A temporary file or folder at a path that commands must not write, and that does not exist yet. A read-only mount
 * needs something to be mounted over.
 */
export interface Placeholder {
  path: string;
  /** Absent for a folder, which git does not see while it is empty. */
  content?: string;
  /** Set if the path is a symlink, to its target. A link cannot be mounted over, so it is restored if it changes. */
  link?: string;
}

/** The sticky bit marks a placeholder, whichever process made it. */
export const placeholderMark = 0o1000;

/**
 * Removing a mount point also removes the mount from every sandbox that uses it. So each command takes a shared lock on
 * the workspace, and only a command that can then take the lock exclusively removes the placeholders. `find` checks the
 * mark and the size, so that it removes nothing that someone has put to use since.
 */
const removePlaceholders = {
  setup: 'exec 9<"$1" && flock -s 9 || exit; shift',
  cleanup: `flock -xn 9 && find "$@" -maxdepth 0 -perm -1000 \\
    \\( \\( -empty -o -type f -name commondir \\) -delete -o -exec chmod -t {} + \\)`,
};

/** Takes pairs of a path and a target. What replaced a link is renamed, not removed: a person may have put it there. */
const restoreLinks = {
  setup: ":",
  cleanup: `while [ $# -gt 0 ]; do
    [ "$(readlink "$1")" = "$2" ] || { mv -T "$1" "$1.rejected-$$"; ln -sT -- "$2" "$1"; }
    shift 2
  done`,
};

/**
 * Creates placeholders, which must be listed parents first. They stay until every command that needs them has ended.
 */
export async function holdPlaceholders(workspace: string, placeholders: Placeholder[]): Promise<Cleanup> {
  const filesAndFolders = placeholders.filter(({ link }) => link === undefined);
  const removal = await createAll(workspace, filesAndFolders);

  const linkPairs = placeholders.flatMap(({ path, link }) => (link === undefined ? [] : [path, link]));
  if (linkPairs.length === 0) return removal;
  try {
    const restoration = await startCleanupProcess(restoreLinks, linkPairs);
    return {
      hostPipes: [...restoration.hostPipes, ...removal.hostPipes],
      release: () => restoration.release().then(removal.release),
    };
  } catch (error) {
    await removal.release();
    throw error;
  }
}

async function createAll(workspace: string, placeholders: Placeholder[]): Promise<Cleanup> {
  if (placeholders.length === 0) return { hostPipes: [], release: async () => {} };
  const childrenFirst = placeholders.map(({ path }) => path).reverse();
  const removal = await startCleanupProcess(removePlaceholders, [workspace, ...childrenFirst]);
  try {
    for (const placeholder of placeholders) await create(placeholder);
    return removal;
  } catch (cause) {
    await removal.release();
    throw new ReinsError("SANDBOX_UNAVAILABLE", `The host's files could not be protected: ${messageOf(cause)}.`, {
      hint: "Make the workspace writable for this user, or set runtime.filesystem to read-only.",
      cause,
    });
  }
}

async function create({ path, content }: Placeholder): Promise<void> {
  if (existsSync(path)) return;
  if (content === undefined) {
    await mkdir(path, { mode: placeholderMark | 0o755 }).catch(ignoreAlreadyExists);
    return;
  }

  // The file must appear whole, because git stops if it finds one of its files half written.
  const draft = `${path}.${crypto.randomUUID()}`;
  try {
    await writeFile(draft, content, { flag: "wx" });
    await chmod(draft, placeholderMark | 0o644);
    await link(draft, path).catch(ignoreAlreadyExists);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Another command may create the same placeholder at the same moment. */
function ignoreAlreadyExists(error: NodeJS.ErrnoException): void {
  if (error.code !== "EEXIST") throw error;
}
