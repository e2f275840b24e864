import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type ExecRequest, type ExecResult, messageOf, ReinsError } from "@reins/core";
import { type Hold, keeper, outputBuffer } from "@reins/sandbox-kit";
import { firstProcessScript, outOfMemoryMark } from "./arguments.ts";
import { type Engine, engineTimeoutMs } from "./engine.ts";

const killed = 137;
const longestTimer = 2 ** 31 - 1;

/**
 * The process that creates the container is the one that removes it, and it outlives the host. So there is no moment
 * at which the host's death would leave one behind.
 */
const containerKeeper = {
  before: 'engine=$1 name=$2; shift 2; "$engine" create --name="$name" "$@" >/dev/null </dev/null || exit',
  after: 'for try in 1 2 3; do "$engine" rm --force --volumes "$name" >/dev/null 2>&1 && break; sleep 1; done',
};

export interface Container {
  createArguments: string[];
  /** What it has mounted, which must stay until it is gone. */
  within: Hold[];
  /** A private folder for the client to run in. Podman leaves a file there if memory runs out. */
  clientFolder: string;
}

function failedToStart({ program }: Engine, complaint: string): ReinsError {
  return new ReinsError("SANDBOX_UNAVAILABLE", `${program} could not start a container: ${complaint.trim()}`, {
    hint: "Check that the engine runs on this machine, and that the image has been pulled and has /bin/sh.",
  });
}

async function inTime<Value>(work: Promise<Value>, what: string): Promise<Value> {
  const done = new AbortController();
  const late = sleep(engineTimeoutMs, undefined, { signal: done.signal }).then(() => {
    throw new ReinsError("SANDBOX_UNAVAILABLE", `The engine did not ${what} within ${engineTimeoutMs / 1000} s.`, {
      hint: "Check the engine, and look for containers with the label reins.sandbox.",
    });
  });
  return Promise.race([work, late]).finally(() => done.abort());
}

/** Creates a container, runs it to its end or its limit, and removes it. */
export async function runContainer(engine: Engine, container: Container, request: ExecRequest): Promise<ExecResult> {
  const { createArguments, within, clientFolder } = container;
  const name = `reins-${crypto.randomUUID()}`;
  const script = firstProcessScript(request);
  const refusal = (complaint: string): ReinsError => failedToStart(engine, complaint);
  const duties = { ...containerKeeper, env: engine.env, within, refusal };
  const creating = keeper(duties, [engine.program, name, ...createArguments]);
  const held = await inTime(creating, "create a container").catch((error) => {
    creating.then((late) => late.release()).catch(() => {});
    throw ReinsError.is(error)
      ? error
      : refusal(error instanceof TypeError ? "an argument holds NUL" : messageOf(error));
  });
  let removal: Promise<void> | undefined;
  const remove = (): Promise<void> => (removal ??= inTime(held.release(), `remove the container ${name}`));
  try {
    if (request.signal.aborted) return { exitCode: killed, stdout: "", stderr: "", stopped: "aborted" };
    const result = await attach(engine, name, { ...request, script, clientFolder }, remove);
    if (result.stopped || result.exitCode === 0) return result;
    if (result.stderr.endsWith(outOfMemoryMark)) {
      return { ...result, stderr: result.stderr.slice(0, -outOfMemoryMark.length), stopped: "memory" };
    }
    return result.exitCode === killed && (await ranOutOfMemory(engine, name))
      ? { ...result, stopped: "memory" }
      : result;
  } finally {
    await remove();
  }
}

/** For when the first process was itself the one to be killed. */
async function ranOutOfMemory(engine: Engine, name: string): Promise<boolean> {
  const answer = await engine.ask("container", "inspect", "--format", "{{.State.OOMKilled}}", name).catch(() => "");
  return answer.trim() === "true";
}

/** Ending the client would leave the container running, so a command is stopped by removing its container. */
async function attach(
  engine: Engine,
  name: string,
  { script, clientFolder, timeoutMs, maxOutputBytes, signal }: ExecRequest & { script: string; clientFolder: string },
  remove: () => Promise<void>,
): Promise<ExecResult> {
  const options = { cwd: clientFolder, env: engine.env, detached: true };
  const client = spawn(engine.program, ["start", "--attach", "--interactive", name], options);
  const [stdout, stderr] = [outputBuffer(maxOutputBytes), outputBuffer(maxOutputBytes)];
  let started = false;
  let stopped: ExecResult["stopped"];
  const stop = (cause: ExecResult["stopped"]): void => {
    stopped ??= cause;
    const endClient = (): void => void client.kill("SIGKILL");
    remove().then(() => sleep(1000, undefined, { ref: false }).then(endClient), endClient);
  };
  const abort = (): void => stop("aborted");
  let timer = setTimeout(stop, engineTimeoutMs, "timeout");
  signal.addEventListener("abort", abort);
  client.stdin.on("error", () => {}).end(script);
  client.stderr.on("data", stderr.add);
  client.stdout.on("data", (chunk: Buffer) => {
    stdout.add(started ? chunk : chunk.subarray(1));
    if (started) return;
    // The time that the engine takes is not the command's.
    started = true;
    clearTimeout(timer);
    timer = setTimeout(stop, Math.min(timeoutMs, longestTimer), "timeout");
  });
  client.on("error", (error) => stderr.add(Buffer.from(error.message)));

  const exitCode = await new Promise<number | null>((closed) => client.once("close", closed));
  clearTimeout(timer);
  signal.removeEventListener("abort", abort);
  const [out, err] = [stdout.read(), stderr.read()];
  if (!started && stopped !== "aborted") throw failedToStart(engine, err.text || "it gave no reason");
  return {
    ...{ exitCode: stopped ? killed : (exitCode ?? killed), stdout: out.text, stderr: err.text },
    ...(stopped && { stopped }),
    ...((out.truncated || err.truncated) && { truncated: true }),
    ...(out.notUtf8 && { notUtf8: true }),
  };
}
