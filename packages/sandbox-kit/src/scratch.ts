import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { lstat, mkdir, open, opendir, realpath, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ExecRequest, type ExecResult, messageOf, ReinsError, type SandboxFile } from "@reins/core";
import { type Cleanup, startCleanupProcess } from "./cleanup-process.ts";
import { systemPath } from "./host-watcher.ts";
import { contains } from "./paths.ts";

type Scratch = NonNullable<ExecRequest["scratch"]>;

/** Folders and links are not collected, but walking them takes time too. */
const maxOtherEntries = 10_000;
/** Disk space for work in progress, beyond the input files and the most that the output may hold. */
const workingBytes = 1024 ** 3;
const pollMs = 250;
const removeFolder = { setup: ":", cleanup: 'rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; }' };

/**
 * Gives `run` two fresh folders: one with the input files and an empty `output/`, and one for temporary files. Adds the
 * files in `output/` to the result, unless the command was stopped. Both folders are removed, even if the host dies.
 * `overfull` aborts if the folders grow too large. `run` should then stop, and this rejects with `OUTPUT_LIMIT`.
 */
export async function withScratch(
  scratch: Scratch,
  run: (folder: string, temporary: string, cleanup: Cleanup, overfull: AbortSignal) => Promise<ExecResult>,
  spareBytes: number = workingBytes,
): Promise<ExecResult> {
  const root = join(await realpath(tmpdir()), `reins-scratch-${crypto.randomUUID()}`);
  const folder = join(root, "work");
  const temporary = join(root, "tmp");
  const cleanup = await startCleanupProcess(removeFolder, [root]);
  try {
    await mkdir(root, { mode: 0o700 });
    await mkdir(temporary);
    await mkdir(join(folder, "output"), { recursive: true });
    await writeInputs(folder, scratch.files);

    const inputBytes = scratch.files.reduce((sum, { content }) => sum + content.length, 0);
    const limit = inputBytes + scratch.maxBytes + spareBytes;
    const overfull = new AbortController();
    const done = new AbortController();
    void watchSize(root, limit, done.signal, () => overfull.abort());
    const result = await run(folder, temporary, cleanup, overfull.signal).finally(() => done.abort());
    if (overfull.signal.aborted) {
      throw new ReinsError("OUTPUT_LIMIT", `The step's files came to take more than ${limit} bytes of disk.`, {
        hint: "Remove temporary files as the step goes, or raise `artifacts.maxBytes` for the host. Add `type: store` if `artifacts` has no type.",
      });
    }

    const files = result.stopped ? [] : await collectOutput(join(folder, "output"), scratch);
    return { ...result, files };
  } finally {
    await cleanup.release();
  }
}

async function writeInputs(folder: string, files: SandboxFile[]): Promise<void> {
  for (const { name, content } of files) {
    const path = resolve(folder, name);
    if (path === folder || !contains(folder, path)) {
      throw new ReinsError("INVALID_INPUT", `The file name ${JSON.stringify(name)} leads out of the step's folder.`, {
        hint: "Use a relative name without `..`.",
      });
    }
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  }
}

async function watchSize(folder: string, limit: number, done: AbortSignal, onExceeded: () => void): Promise<void> {
  while (!done.aborted) {
    await sleep(pollMs, undefined, { signal: done }).catch(() => {});
    if (done.aborted) return;
    const bytes = await diskUsage(folder, done);
    if (bytes > limit && !done.aborted) {
      onExceeded();
      return;
    }
  }
}

async function diskUsage(folder: string, signal: AbortSignal): Promise<number> {
  // A file that vanishes meanwhile makes du fail, but it still prints the total.
  const kilobytes = await new Promise<string>((resolve) => {
    execFile("du", ["-sk", folder], { env: { PATH: systemPath }, signal }, (_error, stdout) => resolve(stdout));
  });
  return Number.parseInt(kilobytes, 10) * 1024;
}

/** The regular files under a folder, sorted by name. Follows no link. Throws `OUTPUT_LIMIT` rather than drop a file. */
async function collectOutput(folder: string, limits: Omit<Scratch, "files">): Promise<SandboxFile[]> {
  const files: SandboxFile[] = [];
  let bytes = 0;
  let otherEntries = 0;
  const refuse = (what: string): never => {
    throw new ReinsError("OUTPUT_LIMIT", `The output folder holds more than ${what}.`, {
      hint: "Write fewer or smaller files there, or raise `artifacts.maxFiles` or `artifacts.maxBytes` for the host. Add `type: store` if `artifacts` has no type.",
    });
  };

  async function walk(prefix: string): Promise<void> {
    for await (const entry of await opendir(join(folder, prefix))) {
      const name = prefix + entry.name;
      if (entry.isFile()) {
        await collectFile(name);
        continue;
      }
      otherEntries++;
      if (otherEntries > maxOtherEntries) {
        throw new ReinsError(
          "OUTPUT_LIMIT",
          `The output folder holds more than ${maxOtherEntries} folders and links.`,
          {
            hint: "Pack them into one archive, such as a tar file. No setting raises this limit.",
          },
        );
      }
      if (entry.isDirectory()) await walk(`${name}/`);
    }
  }

  async function collectFile(name: string): Promise<void> {
    if (files.length >= limits.maxFiles) refuse(`${limits.maxFiles} files`);
    const file = await open(join(folder, name), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      bytes += (await file.stat()).size;
      if (bytes > limits.maxBytes) refuse(`${limits.maxBytes} bytes`);
      files.push({ name, content: new Uint8Array(await file.readFile()) });
    } finally {
      await file.close();
    }
  }

  try {
    const stats = await lstat(folder).catch(() => undefined);
    if (stats?.isDirectory()) await walk("");
  } catch (cause) {
    if (ReinsError.is(cause)) throw cause;
    throw new ReinsError("OUTPUT_UNREADABLE", `The output folder could not be read: ${messageOf(cause)}.`, {
      hint: "Leave its files readable, and give them UTF-8 names.",
      cause,
    });
  }
  return files.sort((a, b) => (a.name < b.name ? -1 : 1));
}
