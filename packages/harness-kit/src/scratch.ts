import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A private folder, and the process groups that use it. Neither outlives the host, however the host ends. */
export interface Scratch {
  path: string;
  /** Has a process group killed when the scratch closes. */
  adopt(group: number): void;
  /** Forgets a group that has ended, since its id may be used again. */
  release(group: number): void;
  /** Ends the groups and removes the folder. */
  close(): Promise<void>;
}

// A shell script that cleans up when its input closes, which happens on `close` and also when the host dies. Each line
// of input is the current list of process groups.
const watchdogScript = `
trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`;

export async function openScratch(): Promise<Scratch> {
  const path = await realpath(await mkdtemp(join(tmpdir(), "reins-harness-")));
  const watchdog = spawn("/bin/sh", ["-c", watchdogScript, "reins-watchdog", path], {
    cwd: "/",
    detached: true,
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(watchdog, "spawn");
  const ended = once(watchdog, "exit");
  watchdog.stdin.on("error", () => {});

  const groups = new Set<number>();
  function sendGroups(): void {
    watchdog.stdin.write(`${[...groups].join(" ")}\n`);
  }

  return {
    path,
    adopt(group) {
      groups.add(group);
      sendGroups();
    },
    release(group) {
      groups.delete(group);
      sendGroups();
    },
    async close() {
      watchdog.stdin.end();
      await ended;
    },
  };
}
