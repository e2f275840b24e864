import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, link, mkdir, rm, writeFile } from "node:fs/promises";
import type { Writable } from "node:stream";
import { messageOf, ReinsError } from "@reins/core";
import { systemPath } from "./tether.ts";

/** Something to mount over, where a path that must not be written does not exist yet. */
export interface Placeholder {
  path: string;
  /** Absent for a folder, which git does not see while it is empty. */
  content?: string;
  /** The path is a link with this target. Nothing can be mounted over a link, so it is put back if it changes. */
  link?: string;
}

export interface Hold {
  release(): Promise<void>;
  /** The pipes whose closing tells its keepers that the host has died. */
  lifelines: Writable[];
}

interface Duties {
  before: string;
  after: string;
  env?: Record<string, string>;
  /** Holds that must last until `after` has run, if the host dies. */
  within?: Hold[];
  /** The error to throw if `before` fails, given its standard error. */
  refusal?(complaint: string): ReinsError;
}

/** The sticky bit marks a placeholder, whichever process made it. */
export const placeholderMark = 0o1000;

/**
 * Removing a mount point also removes the mount from every sandbox that uses it. So each command shares a lock on the
 * workspace, and only one that can then take it alone clears up. `find` looks at the mark and the size, so that
 * nothing is removed that someone has put to use since.
 */
const placeholderKeeper = {
  before: 'exec 9<"$1" && flock -s 9 || exit; shift',
  after: `flock -xn 9 && find "$@" -maxdepth 0 -perm -1000 \\
    \\( \\( -empty -o -type f -name commondir \\) -delete -o -exec chmod -t {} + \\)`,
};

/** What took a link's place is set aside and not removed, since a person may have put it there. */
const linkKeeper = {
  before: ":",
  after: `while [ $# -gt 0 ]; do
    [ "$(readlink "$1")" = "$2" ] || { mv -T "$1" "$1.rejected-$$"; ln -sT -- "$2" "$1"; }
    shift 2
  done`,
};

/** Makes placeholders, parents first, and keeps them until every command that needs them has ended. */
export async function hold(workspace: string, placeholders: Placeholder[]): Promise<Hold> {
  const links = placeholders.flatMap(({ path, link }) => (link === undefined ? [] : [path, link]));
  const made = await holdMade(
    workspace,
    placeholders.filter(({ link }) => link === undefined),
  );
  if (links.length === 0) return made;
  try {
    const kept = await keeper(linkKeeper, links);
    return { lifelines: [...kept.lifelines, ...made.lifelines], release: () => kept.release().then(made.release) };
  } catch (error) {
    await made.release();
    throw error;
  }
}

async function holdMade(workspace: string, placeholders: Placeholder[]): Promise<Hold> {
  if (placeholders.length === 0) return { lifelines: [], release: async () => {} };
  const held = await keeper(placeholderKeeper, [workspace, ...placeholders.map(({ path }) => path).reverse()]);
  try {
    for (const placeholder of placeholders) await make(placeholder);
    return held;
  } catch (cause) {
    await held.release();
    throw new ReinsError("SANDBOX_UNAVAILABLE", `The host's files could not be protected: ${messageOf(cause)}.`, {
      hint: "Make the workspace writable for this user, or set runtime.filesystem to read-only.",
      cause,
    });
  }
}

async function make({ path, content }: Placeholder): Promise<void> {
  if (existsSync(path)) return;
  const unlessRaced = (error: NodeJS.ErrnoException): void => {
    if (error.code !== "EEXIST") throw error;
  };
  if (content === undefined) return mkdir(path, { mode: placeholderMark | 0o755 }).catch(unlessRaced);
  // Git stops if it finds one of its files half written.
  const draft = `${path}.${crypto.randomUUID()}`;
  try {
    await writeFile(draft, content, { flag: "wx" });
    await chmod(draft, placeholderMark | 0o644);
    await link(draft, path).catch(unlessRaced);
  } finally {
    await rm(draft, { force: true });
  }
}

/** A process that runs `after` on release or when the host dies, in which case it lets the sandbox end first. */
export async function keeper(duties: Duties, args: string[]): Promise<Hold> {
  const { before, after, env = { PATH: systemPath }, within = [], refusal } = duties;
  const script = `trap '' PIPE; ${before}; echo; read -r _ || sleep 0.2; ${after}`;
  const child = spawn("/bin/sh", ["-c", script, "sh", ...args], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", ...within.flatMap(({ lifelines }) => lifelines)],
  }) as ChildProcessWithoutNullStreams;
  let complaint = "";
  child.stderr.on("data", (chunk) => {
    complaint += chunk;
  });
  child.stdin.on("error", () => {});
  const ended = new Promise<void>((done) => child.once("close", () => done()).once("error", () => done()));
  const ready = new Promise<boolean>((done) => child.stdout.once("data", () => done(true)));
  if (!(await Promise.race([ready, ended]))) {
    if (refusal) throw refusal(complaint.trim());
    throw new ReinsError("SANDBOX_UNAVAILABLE", `The sandbox could not be prepared: ${complaint.trim()}`, {
      hint: "Check that the workspace exists, and that flock (from util-linux) and find are installed.",
    });
  }
  return {
    lifelines: [child.stdin],
    release() {
      child.stdin.end("\n");
      return ended;
    },
  };
}
