import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cp, lstat, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable, Writable } from "node:stream";
import {
  type ModalClient,
  type ModalExecOptions,
  type ModalFile,
  type ModalProcess,
  type ModalSandbox,
  type ModalSandboxSpec,
  messageOf,
  ReinsError,
} from "@reins/core";

export interface FakeModalOptions {
  /** For each image that exists, a folder that is copied to be a Sandbox's root. Without this, any image is empty. */
  images?: Record<string, string>;
  /** The variables of each Secret that exists. */
  secrets?: Record<string, Record<string, string>>;
}

export interface FakeModal extends ModalClient {
  /** Every Sandbox that was asked for, in order. */
  specs: ModalSandboxSpec[];
  /** The ids of those that have not ended. */
  running(): string[];
}

function refusal(message: string): ReinsError {
  return new ReinsError("MODAL_FAILED", `The Modal fake: ${message}`);
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended.
  }
}

async function describe(folder: string, name: string): Promise<ModalFile> {
  const stats = await lstat(join(folder, name));
  if (stats.isSymbolicLink()) return { name, size: stats.size, type: "symlink" };
  return { name, size: stats.size, type: stats.isDirectory() ? "directory" : "file" };
}

function fakeSandbox(
  root: string,
  spec: ModalSandboxSpec,
  env: Record<string, string>,
  ended: () => void,
): ModalSandbox {
  const children: ChildProcess[] = [];
  const exits: Promise<number>[] = [];
  let active = 0;
  let ending: Promise<void> | undefined;
  let idleTimer: NodeJS.Timeout | undefined;
  const lifeTimer = setTimeout(terminate, spec.timeoutMs).unref();
  restartIdleTimer();

  function restartIdleTimer(): void {
    clearTimeout(idleTimer);
    if (active === 0 && spec.idleTimeoutMs && !ending) idleTimer = setTimeout(terminate, spec.idleTimeoutMs).unref();
  }
  function terminate(): Promise<void> {
    ending ??= (async () => {
      for (const timer of [lifeTimer, idleTimer]) clearTimeout(timer);
      children.forEach(killGroup);
      await Promise.all(exits);
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
      ended();
    })();
    return ending;
  }
  async function withLocalPath<Value>(path: string, use: (local: string) => Promise<Value>): Promise<Value> {
    if (ending) throw refusal("the Sandbox has ended.");
    if (!path.startsWith("/")) throw refusal(`${path} is not an absolute path.`);
    return use(join(root, join("/", path))).catch((error) => Promise.reject(refusal(messageOf(error))));
  }
  async function exec(
    cwd: string,
    [program = "", ...args]: string[],
    options: ModalExecOptions,
  ): Promise<ModalProcess> {
    const base = { PATH: process.env.PATH, HOME: root };
    const child = spawn(program, args, { cwd, env: { ...base, ...env, ...options.env }, detached: true });
    await once(child, "spawn");
    const limit = options.timeoutMs ? setTimeout(killGroup, options.timeoutMs, child) : undefined;
    const exit = once(child, "exit").then(([code, signal]): number => {
      clearTimeout(limit);
      active--;
      restartIdleTimer();
      return code ?? 128 + constants.signals[signal as NodeJS.Signals];
    });
    active++;
    restartIdleTimer();
    children.push(child);
    exits.push(exit);
    if (ending) killGroup(child);
    const bytesOf = (stream: Readable): ReadableStream<Uint8Array> =>
      Readable.toWeb(stream) as ReadableStream<Uint8Array>;
    return {
      stdin: Writable.toWeb(child.stdin),
      stdout: bytesOf(child.stdout),
      stderr: bytesOf(child.stderr),
      wait: () => exit,
    };
  }

  return {
    id: `sb-${randomUUID()}`,
    exec: (argv, options = {}) => withLocalPath(options.workdir ?? "/", (cwd) => exec(cwd, argv, options)),
    makeDirectory: (path) => withLocalPath(path, async (local) => void (await mkdir(local, { recursive: true }))),
    writeFile: (path, content) =>
      withLocalPath(path, (local) => mkdir(dirname(local), { recursive: true }).then(() => writeFile(local, content))),
    readFile: (path) => withLocalPath(path, (local) => readFile(local)),
    listFiles: (path) =>
      withLocalPath(path, async (local) => Promise.all((await readdir(local)).map((name) => describe(local, name)))),
    terminate,
    detach() {},
  };
}

/**
 * Stands in for Modal with real local processes. A Sandbox is a temporary folder: file paths and `workdir` are taken
 * from there, so commands should use relative paths. It confines nothing, and only records resources, Volumes and
 * `blockNetwork`.
 */
export function fakeModal({ images, secrets = {} }: FakeModalOptions = {}): FakeModal {
  const sandboxes = new Map<string, ModalSandbox>();
  const specs: ModalSandboxSpec[] = [];
  return {
    specs,
    running: () => [...sandboxes.keys()],
    async create(spec) {
      specs.push(spec);
      const image = images?.[spec.image];
      if (images && !image) throw refusal(`there is no image ${spec.image}.`);
      const missing = spec.secrets?.find((name) => !secrets[name]);
      if (missing) throw refusal(`there is no Secret ${missing}.`);
      const env = Object.fromEntries((spec.secrets ?? []).flatMap((name) => Object.entries(secrets[name] ?? {})));
      const root = await mkdtemp(join(tmpdir(), "reins-modal-"));
      if (image) await cp(image, root, { recursive: true });
      const sandbox: ModalSandbox = fakeSandbox(root, spec, env, () => sandboxes.delete(sandbox.id));
      sandboxes.set(sandbox.id, sandbox);
      return sandbox;
    },
    find: async (id) => sandboxes.get(id),
    async close() {},
  };
}
