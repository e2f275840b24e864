import { mkdir, readFile, realpath, stat } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { dirname, resolve } from "node:path";
import { parseHostPattern } from "@reins/authority";
import { ReinsError } from "@reins/core";
import { encodingOf } from "@reins/formats";
import type { Host } from "../api/host.ts";
import { usesProxy } from "../network/proxy.ts";
import { replaceFile } from "../replace-file.ts";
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
  const { policy, config } = settings;
  const allowedHosts = usesProxy(settings) ? config.network?.allow.flatMap(canonicalPattern) : undefined;
  // A harness that cannot hold a list must not get the whole network in its place.
  const narrowed = allowedHosts ? { ...policy, runtime: { ...policy.runtime, network_access: false } } : policy;
  async function read(path: string): Promise<string | undefined> {
    const bytes = await readIfPresent(inOutFolder(path));
    return bytes && new TextDecoder(encodingOf(bytes)).decode(bytes);
  }
  const compiled = await runtime.compilePolicy(narrowed, read, allowedHosts);
  const fields = [...compiled.fields];
  if (allowedHosts && !fields.some(({ field }) => field === "network.allow")) {
    const note = "These settings cannot hold a list of hosts, so they are those of network_access: false.";
    fields.push({ field: "network.allow", fidelity: "not expressible", note });
  }
  if (config.secrets) {
    const note = "Only a run that Reins governs has the proxy that adds them.";
    fields.push({ field: "secrets", fidelity: "not expressible", note });
  }
  if (policy.labels) {
    const note = "Only a run that Reins governs follows labels.";
    fields.push({ field: "labels", fidelity: "not expressible", note });
  }

  const files = [];
  for (const [path, content] of Object.entries(compiled.files)) {
    // Compared as UTF-8, since Cursor silently ignores a file in UTF-16 or with a byte order mark.
    const changed = content !== (await readIfPresent(inOutFolder(path)))?.toString();
    if (changed && !check) await replaceSettings(inOutFolder(path), content);
    files.push({ path, changed });
  }
  return { fields, files };
}

/** The entry as Reins reads it. A harness may take another spelling, such as a Unicode name, for another host. */
function canonicalPattern(text: string): string[] {
  const pattern = parseHostPattern(text);
  if (!pattern) return [];
  const host = isIPv6(pattern.hostname) ? `[${pattern.hostname}]` : pattern.hostname;
  return [pattern.port === undefined ? host : `${host}:${pattern.port}`];
}

async function readIfPresent(file: string): Promise<Buffer | undefined> {
  try {
    return await readFile(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Replaces a file atomically, keeping its mode and any link to it, because it also holds the user's own settings. */
async function replaceSettings(path: string, content: string): Promise<void> {
  const target = await realpath(path).catch(() => path);
  await mkdir(dirname(target), { recursive: true });
  const existing = await stat(target).catch(() => undefined);
  replaceFile(target, content, { mode: existing && existing.mode & 0o777 });
}
