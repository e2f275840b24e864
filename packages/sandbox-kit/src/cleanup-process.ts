import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Writable } from "node:stream";
import { ReinsError } from "@reins/core";
import { systemPath } from "./host-watcher.ts";

/** A clean-up that is certain to run: when `release` is called, or else when the host process dies. */
export interface Cleanup {
  /** Runs the clean-up, and waits for it to finish. */
  release(): Promise<void>;
  /** The pipes to the processes that will clean up. They close when the host dies, which starts the clean-up. */
  hostPipes: Writable[];
}

interface CleanupScripts {
  /** Shell commands to run now. */
  setup: string;
  /** Shell commands to run on release, or when the host dies. */
  cleanup: string;
  env?: Record<string, string>;
  /** Other clean-ups, which must wait for this one if the host dies. */
  runsBefore?: Cleanup[];
  /** Lets the host exit without `release`. The clean-up then runs as if the host had died. */
  background?: boolean;
  /** Makes the error to throw if `setup` fails. */
  setupError?(stderr: string): ReinsError;
}

/**
 * Starts a shell that runs `setup`, waits, and then runs `cleanup`. Both scripts get `args` as `$1` and so on. The
 * shell outlives the host, so even `kill -9` leaves nothing behind.
 */
export async function startCleanupProcess(scripts: CleanupScripts, args: string[]): Promise<Cleanup> {
  const { setup, cleanup, env = { PATH: systemPath }, runsBefore = [], setupError = notPrepared } = scripts;
  // `read` fails if the host has died. The pause then lets the sandbox end before its mount points are removed.
  const script = `trap '' PIPE; ${setup}; echo; read -r _ || sleep 0.2; ${cleanup}`;
  // While this shell holds the other clean-ups' pipes open, they do not see that the host has died.
  const inheritedPipes = runsBefore.flatMap(({ hostPipes }) => hostPipes);
  const child = spawn("/bin/sh", ["-c", script, "sh", ...args], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", ...inheritedPipes],
  }) as ChildProcessWithoutNullStreams;

  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  child.stdin.on("error", () => {});
  const ended = new Promise<void>((resolve) => {
    child.once("close", () => resolve());
    child.once("error", () => resolve());
  });
  const ready = new Promise<boolean>((resolve) => child.stdout.once("data", () => resolve(true)));
  const setupSucceeded = await Promise.race([ready, ended]);
  if (!setupSucceeded) throw setupError(stderr.trim());
  if (scripts.background) {
    child.unref();
    for (const pipe of [child.stdin, child.stdout, child.stderr]) (pipe as Socket).unref();
  }

  return {
    hostPipes: [child.stdin],
    release() {
      child.stdin.end("\n");
      return ended;
    },
  };
}

function notPrepared(stderr: string): ReinsError {
  return new ReinsError("SANDBOX_UNAVAILABLE", `The sandbox could not be prepared: ${stderr}`, {
    hint: "Check that the workspace exists, and that flock (from util-linux) and find are installed.",
  });
}
