import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A private folder, and the process groups that use it. Neither outlives the host, however the host ends. */
export interface Scratch {
  path: string;
  adopt(group: number): void;
  release(group: number): void;
  /** Ends the groups and removes the folder. */
  close(): Promise<void>;
}

// Each line is the current list of groups. The pipe closes on `close` and on the host's death alike.
const watchdog = `
trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`;

export async function openScratch(): Promise<Scratch> {
  const path = await realpath(await mkdtemp(join(tmpdir(), "reins-harness-")));
  const guard = spawn("/bin/sh", ["-c", watchdog, "reins-watchdog", path], {
    cwd: "/",
    detached: true,
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(guard, "spawn");
  const ended = once(guard, "exit");
  guard.stdin.on("error", () => {});
  const groups = new Set<number>();
  const announce = (): void => void guard.stdin.write(`${[...groups].join(" ")}\n`);
  return {
    path,
    adopt(group) {
      groups.add(group);
      announce();
    },
    release(group) {
      groups.delete(group);
      announce();
    },
    async close() {
      guard.stdin.end();
      await ended;
    },
  };
}
