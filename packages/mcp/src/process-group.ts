import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { settled } from "./waiting.ts";

export interface ProcessGroup {
  leader: ChildProcessWithoutNullStreams;
  /** Closes its input, then asks it to stop, then kills it with all its children. */
  end(): Promise<void>;
}

const graceMs = 1000;
/** Its input closes when the host ends in any way, `kill -9` included. */
const watchdogScript = 'read -r _; kill -s TERM -- "-$1" || exit; sleep 1; kill -s KILL -- "-$1"';

/** Starts a program in a process group that cannot outlive the host, and that does not keep the host alive. */
export async function startGroup(argv: string[], cwd: string, env: Record<string, string>): Promise<ProcessGroup> {
  const [command = "", ...args] = argv;
  const leader = spawn(command, args, { cwd, env, detached: true });
  const { pid } = leader;
  if (pid === undefined) throw (await once(leader, "error"))[0];
  const watchdog = spawn("/bin/sh", ["-c", watchdogScript, "reins-watchdog", String(pid)], {
    detached: true,
    env: { PATH: process.env.PATH },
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
      await settled(exited, graceMs);
      signal("SIGTERM");
      await settled(exited, graceMs);
      signal("SIGKILL");
      watchdog.kill("SIGKILL");
      await settled(exited, graceMs);
    },
  };
}

function inBackground(child: ChildProcess): void {
  child.unref();
  // A broken pipe shows itself as the exit that caused it.
  child.on("error", () => undefined);
  for (const stream of child.stdio ?? []) if (stream instanceof Socket) stream.unref().on("error", () => undefined);
}
