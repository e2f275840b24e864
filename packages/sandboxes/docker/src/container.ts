import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type ExecRequest, type ExecResult, messageOf, ReinsError } from "@reins/core";
import { withTimeLimit } from "@reins/core/internal";
import {
  type Cleanup,
  killedExitCode,
  maxTimerMs,
  outputBuffer,
  outputFields,
  startCleanupProcess,
} from "@reins/sandbox-kit";
import { firstProcessScript, outOfMemoryMark } from "./arguments.ts";
import { type Engine, engineTimeoutMs } from "./engine.ts";

/**
 * The process that creates the container is the one that removes it, and it outlives the host. So there is no moment
 * at which the host's death would leave one behind.
 */
const containerScripts = {
  setup: 'engine=$1 name=$2; shift 2; "$engine" create --name="$name" "$@" >/dev/null </dev/null || exit',
  cleanup: 'for try in 1 2 3; do "$engine" rm --force --volumes "$name" >/dev/null 2>&1 && break; sleep 1; done',
};

export interface Container {
  createArguments: string[];
  /** The clean-ups of the paths that it mounts. They must wait until the container is gone. */
  mountCleanups: Cleanup[];
  /** A private folder for the client to run in. Podman leaves a file there if memory runs out. */
  clientFolder: string;
}

function failedToStart({ program }: Engine, stderr: string): ReinsError {
  return new ReinsError("SANDBOX_UNAVAILABLE", `${program} could not start a container: ${stderr.trim()}`, {
    hint: "Check that the engine runs on this machine, and that the image has been pulled and has /bin/sh.",
  });
}

function withEngineTimeout<Value>(work: Promise<Value>, what: string): Promise<Value> {
  const message = `The engine did not ${what} within ${engineTimeoutMs / 1000} s.`;
  const hint = "Check the engine, and look for containers with the label reins.sandbox.";
  return withTimeLimit(work, engineTimeoutMs, () => new ReinsError("SANDBOX_UNAVAILABLE", message, { hint }));
}

/** Creates a container, runs it to its end or its limit, and removes it. */
export async function runContainer(engine: Engine, container: Container, request: ExecRequest): Promise<ExecResult> {
  const { clientFolder } = container;
  const name = `reins-${crypto.randomUUID()}`;
  const script = firstProcessScript(request);
  const cleanup = await createContainer(engine, name, container);
  let removal: Promise<void> | undefined;
  const remove = (): Promise<void> => {
    removal ??= withEngineTimeout(cleanup.release(), `remove the container ${name}`);
    return removal;
  };

  try {
    if (request.signal.aborted) return { exitCode: killedExitCode, stdout: "", stderr: "", stopped: "aborted" };
    const result = await attach(engine, name, { ...request, script, clientFolder }, remove);
    if (result.stopped || result.exitCode === 0) return result;
    if (result.stderr.endsWith(outOfMemoryMark)) {
      return { ...result, stderr: result.stderr.slice(0, -outOfMemoryMark.length), stopped: "memory" };
    }
    if (result.exitCode === killedExitCode && (await ranOutOfMemory(engine, name))) {
      return { ...result, stopped: "memory" };
    }
    return result;
  } finally {
    await remove();
  }
}

/** Returns the clean-up that removes the container. */
async function createContainer(engine: Engine, name: string, container: Container): Promise<Cleanup> {
  const scripts = {
    ...containerScripts,
    env: engine.env,
    runsBefore: container.mountCleanups,
    setupError: (stderr: string) => failedToStart(engine, stderr),
  };
  const creating = startCleanupProcess(scripts, [engine.program, name, ...container.createArguments]);
  try {
    return await withEngineTimeout(creating, "create a container");
  } catch (error) {
    // After a timeout, the container may still appear.
    creating.then((cleanup) => cleanup.release()).catch(() => {});
    if (ReinsError.is(error)) throw error;
    // Node's message for a NUL character quotes the argument, which may be a secret.
    throw failedToStart(engine, error instanceof TypeError ? "an argument holds NUL" : messageOf(error));
  }
}

/** Asks the engine. This is needed when the container's first process was killed, and so could not print the mark. */
async function ranOutOfMemory(engine: Engine, name: string): Promise<boolean> {
  const answer = await engine.run("container", "inspect", "--format", "{{.State.OOMKilled}}", name).catch(() => "");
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
  const stdout = outputBuffer(maxOutputBytes);
  const stderr = outputBuffer(maxOutputBytes);

  let started = false;
  let stopped: ExecResult["stopped"];
  const stop = (cause: ExecResult["stopped"]): void => {
    stopped ??= cause;
    const killClient = (): boolean => client.kill("SIGKILL");
    // The client gets a second to pass on the last output.
    remove().then(() => sleep(1000, undefined, { ref: false }).then(killClient), killClient);
  };
  const abort = (): void => stop("aborted");
  let timer = setTimeout(stop, engineTimeoutMs, "timeout");
  signal.addEventListener("abort", abort);

  client.stdin.on("error", () => {});
  client.stdin.end(script);
  client.stderr.on("data", stderr.add);
  client.stdout.on("data", (chunk: Buffer) => {
    if (started) {
      stdout.add(chunk);
      return;
    }
    // The first byte is the script's sign that it started. The command's time limit counts from here.
    stdout.add(chunk.subarray(1));
    started = true;
    clearTimeout(timer);
    timer = setTimeout(stop, Math.min(timeoutMs, maxTimerMs), "timeout");
  });
  client.on("error", (error) => stderr.add(Buffer.from(error.message)));

  const exitCode = await new Promise<number | null>((resolve) => client.once("close", resolve));
  clearTimeout(timer);
  signal.removeEventListener("abort", abort);

  const output = outputFields(stdout, stderr);
  if (!started && stopped !== "aborted") throw failedToStart(engine, output.stderr || "it gave no reason");
  if (stopped) return { exitCode: killedExitCode, ...output, stopped };
  return { exitCode: exitCode ?? killedExitCode, ...output };
}
