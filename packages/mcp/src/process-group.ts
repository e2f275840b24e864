import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { waitAtMost } from "./waiting.ts";

export interface ProcessGroup {
  leader: ChildProcessWithoutNullStreams;
  /** Closes the program's input, then sends the group SIGTERM, then SIGKILL. */
  end(): Promise<void>;
}

const graceMs = 1000;
/** Waits for its input to close, then kills the group. That happens however the host ends, even by `kill -9`. */
const watchdogScript = 'read -r _; kill -s TERM -- "-$1" || exit; sleep 1; kill -s KILL -- "-$1"';

/** Starts a program in a process group that cannot outlive the host, and that does not keep the host alive. */
export async function startGroup(argv: string[], cwd: string, env: Record<string, string>): Promise<ProcessGroup> {
  const [command = "", ...args] = argv;
  const leader = spawn(command, args, { cwd, env, detached: true });
  const { pid } = leader;
  if (pid === undefined) {
    const [error] = await once(leader, "error");
    throw error;
  }

  const watchdog = spawn("/bin/sh", ["-c", watchdogScript, "reins-watchdog", String(pid)], {
    detached: true,
    // The host's PATH may start with a folder of the workspace, such as `.venv/bin`.
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore"],
  });
  const exited = new Promise((resolve) => leader.once("exit", resolve));
  inBackground(leader);
  inBackground(watchdog);

  const signal = (name: NodeJS.Signals): void => {
    try {
      process.kill(-pid, name);
    } catch {
      // The group has already gone.
    }
  };
  return {
    leader,
    async end() {
      leader.stdin.end();
      await waitAtMost(exited, graceMs);
      signal("SIGTERM");
      await waitAtMost(exited, graceMs);
      signal("SIGKILL");
      watchdog.kill("SIGKILL");
      await waitAtMost(exited, graceMs);
    },
  };
}

function inBackground(child: ChildProcess): void {
  child.unref();
  // These errors follow from the exit of the process, which is reported anyway.
  child.on("error", () => undefined);
  for (const stream of child.stdio ?? []) {
    if (!(stream instanceof Socket)) continue;
    stream.unref();
    stream.on("error", () => undefined);
  }
}
