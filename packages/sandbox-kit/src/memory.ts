import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const pollMs = 100;

interface Running {
  pid: number;
  parent: number;
  session?: number;
  kilobytes(): number;
}

/** Calls `onExceeded` if a process and its descendants together come to hold more than `limit` bytes. */
export async function watchMemory(
  root: number,
  limit: number,
  done: AbortSignal,
  onExceeded: () => void,
): Promise<void> {
  while (!done.aborted) {
    await sleep(pollMs, undefined, { ref: false });
    if (done.aborted) return;
    const running = process.platform === "linux" ? fromProc() : await fromPs();
    const children = Map.groupBy(running, ({ parent }) => parent);
    const tree = new Set(running.filter(({ pid, session }) => pid === root || session === root));
    let kilobytes = 0;
    for (const member of tree) {
      kilobytes += member.kilobytes();
      for (const child of children.get(member.pid) ?? []) tree.add(child);
    }
    if (kilobytes * 1024 > limit && !done.aborted) return onExceeded();
  }
}

function fromProc(): Running[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const stat = readIfAlive(`/proc/${pid}/stat`);
      const [, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4);
      // Pages of mapped files, such as the interpreter itself, are not the program's doing.
      const kilobytes = (): number =>
        [...readIfAlive(`/proc/${pid}/status`).matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm)].reduce(
          (sum, [, size]) => sum + Number(size),
          0,
        );
      return { pid: Number(pid), parent: Number(parent), session: Number(session), kilobytes };
    });
}

async function fromPs(): Promise<Running[]> {
  const { stdout } = await promisify(execFile)("/bin/ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="]);
  return [...stdout.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, size]) => ({
    pid: Number(pid),
    parent: Number(parent),
    kilobytes: () => Number(size),
  }));
}

function readIfAlive(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}
