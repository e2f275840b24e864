import { mkdir, readFile, realpath, rename, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { ReinsError } from "@reins/core";
import { encodingOf } from "@reins/formats";
import type { Host } from "../api/host.ts";
import type { Parts } from "../setup/parts.ts";
import { parseRuntimeName } from "../setup/runtimes.ts";

/** Writes the host's policy into a harness's own settings files under `out`. With `check`, only compares them. */
export async function compilePolicy(
  { runtimes, settings }: Parts,
  target: string,
  { out, check }: { out: string; check?: boolean },
): ReturnType<Host["compilePolicy"]> {
  const runtime = await runtimes.unconfigured(parseRuntimeName(target === "claude" ? "claude-code" : target));
  if (!runtime.compilePolicy) {
    throw new ReinsError("INVALID_INPUT", `The runtime ${target} has no settings of its own to compile to.`);
  }

  const inOutFolder = (path: string): string => resolve(settings.cwd, out, path);
  const compiled = await runtime.compilePolicy(settings.policy, (path) => readIfPresent(inOutFolder(path)));

  const files = [];
  for (const [path, content] of Object.entries(compiled.files)) {
    const changed = content !== (await readIfPresent(inOutFolder(path)));
    if (changed && !check) await replaceFile(inOutFolder(path), content);
    files.push({ path, changed });
  }
  return { fields: compiled.fields, files };
}

async function readIfPresent(file: string): Promise<string | undefined> {
  try {
    const bytes = await readFile(file);
    return new TextDecoder(encodingOf(bytes)).decode(bytes);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Replaces a file atomically, keeping its mode and any link to it, because it also holds the user's own settings. */
async function replaceFile(path: string, content: string): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const draft = `${target}.${process.pid}.tmp`;
  await mkdir(dirname(target), { recursive: true });
  const existing = await stat(target).catch(() => undefined);
  await writeFile(draft, content, { mode: existing?.mode });
  await rename(draft, target);
}
