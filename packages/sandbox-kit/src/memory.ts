import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const pollMs = 100;

interface ProcessInfo {
  pid: number;
  parent: number;
  session?: number;
  /** Its memory in use. This is a function, so that it is read only for the processes that count. */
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
    const processes = process.platform === "linux" ? listFromProc() : await listFromPs();
    if (treeKilobytes(root, processes) * 1024 > limit && !done.aborted) {
      onExceeded();
      return;
    }
  }
}

/** The memory of `root`, the other processes of its session, and all their descendants. */
function treeKilobytes(root: number, processes: ProcessInfo[]): number {
  const children = Map.groupBy(processes, ({ parent }) => parent);
  const tree = new Set(processes.filter(({ pid, session }) => pid === root || session === root));
  let kilobytes = 0;
  // The loop also visits the members that it adds.
  for (const member of tree) {
    kilobytes += member.kilobytes();
    for (const child of children.get(member.pid) ?? []) tree.add(child);
  }
  return kilobytes;
}

function listFromProc(): ProcessInfo[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const stat = readIfAlive(`/proc/${pid}/stat`);
      // The program's name comes first, in brackets, and may hold spaces.
      const [_state, parent, _group, session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4);
      return {
        pid: Number(pid),
        parent: Number(parent),
        session: Number(session),
        kilobytes: () => kilobytesFromProc(pid),
      };
    });
}

/** Leaves out the pages of mapped files, such as the interpreter itself, since the program did not allocate them. */
function kilobytesFromProc(pid: string): number {
  const sizes = readIfAlive(`/proc/${pid}/status`).matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm);
  let total = 0;
  for (const [, size] of sizes) total += Number(size);
  return total;
}

async function listFromPs(): Promise<ProcessInfo[]> {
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
