import { posix } from "node:path";
import {
  type ExecRequest,
  type ExecResult,
  type ModalClient,
  type ModalSandbox,
  parseOptions,
  ReinsError,
  type Sandbox,
} from "@reins/core";
import { modalClient, withDeadlines } from "@reins/modal-kit";
import { imageEnvironment, killedExitCode, outputBuffer, outputFields } from "@reins/sandbox-kit";
import { z } from "zod";
import { drain, fetchOutput, stepFolder } from "./files.ts";

const mebibyte = 1024 * 1024;
/**
 * The time allowed for moving files in and out. Modal ends a Sandbox by itself once this and the command's time have
 * passed.
 */
const transferMs = 600_000;
const idleTimeoutMs = 60_000;
const maxLifetimeMs = 86_400_000;

/** Commands start through a shell, so that a missing program is an exit code, and not a failure of Modal. */
const launcher = ["sh", "-c", 'exec "$@"', "sh"];

const name = z.string().min(1);
const optionsSchema = z.strictObject({
  app: name.default("reins"),
  image: name.default("node:24-bookworm"),
  images: z.strictObject({ python: name.optional(), node: name.optional(), bash: name.optional() }).default({}),
  cpus: z.number().min(0.125).default(1),
  memoryMiB: z.int().min(128).default(2048),
});
export type ModalOptions = z.input<typeof optionsSchema>;

/**
 * Runs each `code` step in a Modal Sandbox of its own. The workspace stays here, so `shell` is refused. `source` is a
 * client, or the project in which to look for Modal's SDK.
 */
export function modalSandbox(options: ModalOptions = {}, source: ModalClient | { projectDir?: string } = {}): Sandbox {
  const client = withDeadlines("create" in source ? source : modalClient(source));
  const { app, image, images, cpus, memoryMiB } = parseOptions("sandbox", optionsSchema, options);

  async function exec(request: ExecRequest): Promise<ExecResult> {
    const { scratch, language, memoryBytes = Infinity, signal } = request;
    if (!scratch) {
      throw new ReinsError(
        "SANDBOX_UNAVAILABLE",
        "The Modal sandbox runs only code steps: the workspace is not there.",
        {
          hint: "For `shell`, set `sandbox` to local or docker. To run it on Modal, also use the modal compute, with the workspace on a Volume and compute.sharedWorkspace set.",
        },
      );
    }

    const env = imageEnvironment(request.env);
    const files = scratch.files.map(({ name, content }) => ({ path: pathInFolder(name), content }));
    const aborted: ExecResult = { exitCode: killedExitCode, stdout: "", stderr: "", stopped: "aborted", files: [] };
    if (signal.aborted) return aborted;

    const timeoutMs = Math.min(request.timeoutMs, maxLifetimeMs - transferMs);
    const creating = client.create({
      app,
      image: (language && images[language]) ?? image,
      blockNetwork: true,
      cpu: cpus,
      memoryMiB: Math.min(memoryMiB, Math.ceil(memoryBytes / mebibyte)),
      timeoutMs: timeoutMs + transferMs,
      idleTimeoutMs,
    });
    const sandbox = await unlessAborted(creating, signal);
    if (!sandbox) return aborted;
    try {
      return await runIn(sandbox, { ...request, env, timeoutMs }, files);
    } finally {
      // If this fails, the idle timeout ends it, and the step's own outcome matters more.
      await sandbox.terminate().catch(() => sandbox.detach());
    }
  }

  return {
    name: "modal",
    exec,
    close: () => client.close(),
    async check() {
      try {
        // The cheapest request that needs the SDK and a token. A Sandbox would be billed.
        await client.find("sb-0000000000000000000000");
        return [];
      } catch (error) {
        if (!ReinsError.is(error)) throw error;
        // The id is made up. If Modal complains of anything but the token or the connection, it accepted the token.
        const isUnusable =
          error.code === "INVALID_INPUT" || /token|unauthenticated|unavailable|no answer/i.test(error.message);
        if (!isUnusable) return [];
        return [{ severity: "error", message: error.message, hint: error.hint }];
      }
    },
  };
}

/** A cancelled step does not wait for its Sandbox, which is terminated once it has been created. */
async function unlessAborted(creating: Promise<ModalSandbox>, signal: AbortSignal): Promise<ModalSandbox | undefined> {
  const { promise: aborted, resolve } = Promise.withResolvers<undefined>();
  const abort = (): void => resolve(undefined);
  signal.addEventListener("abort", abort);
  const sandbox = await Promise.race([creating, aborted]).finally(() => signal.removeEventListener("abort", abort));
  if (!sandbox) creating.then((lateSandbox) => lateSandbox.terminate()).catch(() => {});
  return sandbox;
}

function pathInFolder(name: string): string {
  const path = posix.resolve(stepFolder, name);
  if (path.startsWith(`${stepFolder}/`)) return path;
  throw new ReinsError("INVALID_INPUT", `The file name ${JSON.stringify(name)} leads out of the step's folder.`, {
    hint: "Use a relative name without `..`.",
  });
}

async function runIn(
  sandbox: ModalSandbox,
  { argv, env, scratch, timeoutMs, maxOutputBytes, signal }: ExecRequest,
  inputs: { path: string; content: Uint8Array }[],
): Promise<ExecResult> {
  const stdout = outputBuffer(maxOutputBytes);
  const stderr = outputBuffer(maxOutputBytes);
  const { promise: stopped, resolve } = Promise.withResolvers<Partial<ExecResult>>();
  const abort = (): void => resolve({ stopped: "aborted" });
  let timer: NodeJS.Timeout | undefined;

  async function work(): Promise<Partial<ExecResult>> {
    await sandbox.makeDirectory(`${stepFolder}/output`);
    for (const { path, content } of inputs) await sandbox.writeFile(path, content);
    signal.throwIfAborted();

    // Modal's own limit matters only if the host dies. It is longer than the step's, since a command that Modal kills
    // looks as if it ran out of memory.
    const command = await sandbox.exec([...launcher, ...argv], {
      workdir: stepFolder,
      env,
      timeoutMs: timeoutMs + 5000,
    });
    signal.throwIfAborted();
    timer = setTimeout(resolve, timeoutMs, { stopped: "timeout" });
    const exitCode = await drain(command, stdout.add, stderr.add);
    clearTimeout(timer);
    // Modal does not say why it killed a command, and memory is the only other limit.
    if (exitCode === killedExitCode) return { stopped: "memory" };
    timer = setTimeout(resolve, transferMs, { stopped: "timeout" });
    return { exitCode, files: scratch && (await fetchOutput(sandbox, scratch)) };
  }

  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();
  try {
    const outcome = await Promise.race([stopped, work()]);
    return { exitCode: killedExitCode, files: [], ...outputFields(stdout, stderr), ...outcome };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}
