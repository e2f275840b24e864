import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { type StartedWorker, supervision, supervisor } from "@reins/compute-kit";
import { type Compute, type ComputeContext, messageOf, parseOptions, ReinsError } from "@reins/core";
import { z } from "zod";

const optionsSchema = z.strictObject({
  command: z.array(z.string().min(1)).min(1).optional(),
  cwd: z.string().min(1).optional(),
  ...supervision,
});
export type ProcessComputeOptions = z.input<typeof optionsSchema>;

/** How long a dead worker's output may stay open, held by a process that it started. */
const lingerMs = 500;

async function startWorker([program = "", ...args]: string[], cwd: string): Promise<StartedWorker> {
  // In a group of its own, it misses the terminal's Ctrl-C and can be ended with all that it started.
  const child = spawn(program, args, { cwd, detached: true, windowsHide: true });
  await once(child, "spawn").catch((cause) => {
    throw new ReinsError("WORKER_FAILED", `The worker could not be started in ${cwd}: ${messageOf(cause)}`, {
      hint: "Check `compute.command`.",
    });
  });
  const killGroup = (): void => {
    try {
      process.kill(-Number(child.pid), "SIGKILL");
    } catch {
      child.kill("SIGKILL");
    }
  };
  const exit = once(child, "exit").then(([code, signal]) => {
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
      // Closed from this side, after the worker's end.
    }
  }
  return {
    output: output(),
    send: (line) => void child.stdin.write(line),
    async kill() {
      // One that has closed its output is about to exit, and its own exit code says more than this signal would.
      const timer = setTimeout(killGroup, child.stdout.readableEnded ? lingerMs : 0);
      return exit.finally(() => clearTimeout(timer));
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
