import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Duplex, Writable } from "node:stream";
import { type ExecRequest, type ExecResult, messageOf, ReinsError } from "@reins/core";
import { closingDescriptors } from "./descriptors.ts";
import { watchMemory } from "./memory.ts";
import { outputBuffer, outputFields } from "./output.ts";

/**
 * How long the watcher's script has to end the command. After that, its process group is killed and its pipes closed.
 */
const graceMs = 1000;
export const maxTimerMs = 2 ** 31 - 1;
export const killedExitCode = 128 + constants.signals.SIGKILL;

export interface ProcessRequest
  extends Pick<ExecRequest, "argv" | "env" | "timeoutMs" | "maxOutputBytes" | "memoryBytes" | "signal"> {
  cwd: string;
  /** Readable on descriptors 4 and up, for what should not appear in the list of processes. */
  privateInputs?: (string | Buffer)[];
}

export interface ProcessResult {
  result: ExecResult;
  /**
   * Whether the command itself started. If not, the output comes from the program that was to start it, such as bwrap.
   */
  started: boolean;
}

/** Runs a command line from `endingWithHost`, with closed input, bounded output, and limits on time and memory. */
export async function runProcess(request: ProcessRequest): Promise<ProcessResult> {
  const { signal, memoryBytes } = request;
  if (signal.aborted) {
    return { started: false, result: { exitCode: killedExitCode, stdout: "", stderr: "", stopped: "aborted" } };
  }

  const child = await start(request);
  const watcherPipe = child.stdio[3] as Duplex;
  const stdout = outputBuffer(request.maxOutputBytes);
  const stderr = outputBuffer(request.maxOutputBytes);
  let started = false;
  child.stdout?.on("data", stdout.add);
  child.stderr?.on("data", stderr.add);
  watcherPipe.on("data", () => {
    started = true;
  });
  // A program that ends without reading its end of a pipe resets it.
  for (const stream of child.stdio) stream?.on("error", () => {});
  for (const [index, input] of request.privateInputs?.entries() ?? []) {
    const pipe = child.stdio[4 + index] as Writable;
    pipe.end(input);
  }

  const ending = new AbortController();
  let stopped: ExecResult["stopped"];
  let grace: NodeJS.Timeout | undefined;
  const end = (cause?: ExecResult["stopped"]): void => {
    if (ending.signal.aborted) return;
    ending.abort();
    stopped = cause;
    watcherPipe.end();
    grace = setTimeout(() => forceStop(child), graceMs);
  };
  const timer = setTimeout(end, Math.min(request.timeoutMs, maxTimerMs), "timeout");
  signal.addEventListener("abort", () => end("aborted"), { signal: ending.signal });
  if (signal.aborted) end("aborted");
  child.once("exit", () => end());
  if (memoryBytes !== undefined && child.pid !== undefined) {
    // A limit that can no longer be watched ends the command too.
    watchMemory(child.pid, memoryBytes, ending.signal, () => end("memory")).catch(() => end("memory"));
  }

  await new Promise((resolve) => child.once("close", resolve));
  clearTimeout(timer);
  clearTimeout(grace);

  const exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? killedExitCode);
  const result: ExecResult = { exitCode, ...outputFields(stdout, stderr) };
  if (stopped) result.stopped = stopped;
  return { started, result };
}

async function start({ argv, cwd, env, privateInputs = [] }: ProcessRequest): Promise<ChildProcess> {
  try {
    // Standard output, standard error, the watcher's pipe, and then the private inputs.
    const pipes = Array<"pipe">(3 + privateInputs.length).fill("pipe");
    const [program = "", ...args] = closingDescriptors(argv, pipes.length);
    const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", ...pipes] });
    if (child.pid === undefined) await new Promise((_, reject) => child.once("error", reject));
    return child;
  } catch (cause) {
    // Node's message for a NUL character quotes the value, which may be a secret.
    const reason = cause instanceof TypeError ? "an argument or variable holds a NUL character" : messageOf(cause);
    throw new ReinsError("SANDBOX_UNAVAILABLE", `The command could not be started in ${cwd}: ${reason}.`, {
      hint: "Check that the folder exists, and that no argument is longer than 128 KiB.",
    });
  }
}

function forceStop(child: ChildProcess): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group has ended already.
  }
  // Output that arrived while the host was busy is read first.
  setImmediate(() => {
    for (const stream of child.stdio) stream?.destroy();
  });
}
