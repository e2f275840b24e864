import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type StartedWorker, supervisor, supervisorOptions } from "@reins/compute-kit";
import { type Compute, type ComputeContext, messageOf, parseOptions, ReinsError } from "@reins/core";
import { z } from "zod";

const optionsSchema = z.strictObject({
  command: z.array(z.string().min(1)).min(1).optional(),
  cwd: z.string().min(1).optional(),
  ...supervisorOptions,
});
export type ProcessComputeOptions = z.input<typeof optionsSchema>;

/** How long a dead worker's output may stay open, held by a process that it started. */
const lingerMs = 500;

async function startWorker([program = "", ...args]: string[], cwd: string): Promise<StartedWorker> {
  // In its own process group, the worker does not get the terminal's Ctrl-C, and can be killed with all its children.
  const child = spawn(program, args, { cwd, detached: true, windowsHide: true });
  await once(child, "spawn").catch((cause) => {
    const failure = `The worker could not be started in ${cwd}`;
    // Node reports a missing folder as a missing program.
    if (!existsSync(cwd)) {
      throw new ReinsError("WORKER_FAILED", `${failure}: there is no such folder.`, {
        hint: "Create it, or correct `compute.cwd`.",
      });
    }
    throw new ReinsError("WORKER_FAILED", `${failure}: ${messageOf(cause)}`, { hint: "Check `compute.command`." });
  });

  const killGroup = (): void => {
    try {
      process.kill(-Number(child.pid), "SIGKILL");
    } catch {
      child.kill("SIGKILL");
    }
  };
  const howItEnded = once(child, "exit").then(([code, signal]) => {
    killGroup();
    setTimeout(() => child.stdout.destroy(), lingerMs).unref();
    return signal ? `the signal ${signal}` : `exit code ${code}`;
  });
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => process.stderr.write(chunk));

  async function* output(): AsyncGenerator<Uint8Array> {
    try {
      yield* child.stdout;
    } catch {
      // The stream was destroyed above, after the worker had exited.
    }
  }
  return {
    output: output(),
    send(line) {
      child.stdin.write(line);
    },
    async kill() {
      // A worker that has closed its output is about to exit. Wait a moment, since its exit code says more than
      // SIGKILL.
      const timer = setTimeout(killGroup, child.stdout.readableEnded ? lingerMs : 0);
      return howItEnded.finally(() => clearTimeout(timer));
    },
    async release() {
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      child.unref();
    },
  };
}

/** Runs each job in a child process that speaks the worker protocol. Without `command`, the host supplies one. */
export function processCompute(options: ProcessComputeOptions = {}, context?: ComputeContext): Compute {
  const { command, cwd, ...limits } = parseOptions("compute", optionsSchema, options);
  const worker = command ? { command, cwd: resolve(context?.projectDir ?? ".", cwd ?? ".") } : context?.ownWorker();
  if (!worker || (cwd && !command)) {
    throw new ReinsError("INVALID_INPUT", "compute.command is missing.", {
      hint: "Give the program that serves the worker protocol, such as [reins, worker, --stdio].",
    });
  }
  const start = (): Promise<StartedWorker> => startWorker(worker.command, worker.cwd);
  return { name: "process", reach: "machine", streams: true, ...supervisor(start, limits) };
}
