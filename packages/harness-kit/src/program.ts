import { access, constants, readFile, realpath, stat } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { JsonObject } from "@reins/core";
import { parseObject } from "@reins/core/internal";
import { networkEnvironment } from "@reins/http-kit";
import type { Environment, Harness } from "./harness.ts";
import { startProcess } from "./process.ts";
import { openScratch } from "./scratch.ts";

const versionTimeoutMs = 20_000;
const inherited = /^(PATH|LANG|LC_\w+|TZ|USER|LOGNAME)$/i;
const loopback = "127.0.0.1,localhost";

/** What a harness gets of the host's environment: how to find programs and reach the network, and no credential. */
export function harnessEnvironment(home: string, ...layers: (Environment | undefined)[]): Environment {
  const allowed = Object.entries(process.env).filter(([name]) => inherited.test(name));
  const env: Environment = Object.assign(Object.fromEntries(allowed), { HOME: home, TMPDIR: home }, ...layers);
  // The bridge must never be reached through a proxy, even one that the harness finds in the system's settings.
  return { NO_PROXY: loopback, no_proxy: loopback, ...env, ...networkEnvironment(env) };
}

export async function findProgram(command: string, path = process.env.PATH ?? ""): Promise<string | undefined> {
  // A relative entry of PATH would let a workspace supply the program.
  const folders = path.split(delimiter).filter(isAbsolute);
  const candidates = command.includes("/") ? [resolve(command)] : folders.map((folder) => join(folder, command));
  for (const file of candidates) {
    try {
      await access(file, constants.X_OK);
      if ((await stat(file)).isFile()) return file;
    } catch {
      // Not in this folder.
    }
  }
  return undefined;
}

export async function readJsonFile(path: string): Promise<JsonObject | undefined> {
  return parseObject(await readFile(path, "utf8").catch(() => ""));
}

const printedVersions = new Map<string, Promise<string | undefined>>();

/** The program's version. It is read from its package.json where it has one, since `--version` can take seconds. */
export async function versionOf(harness: Harness, program: string, env?: Environment): Promise<string | undefined> {
  const file = await realpath(program);
  for (const folder of [dirname(file), dirname(dirname(file))]) {
    const manifest = await readJsonFile(join(folder, "package.json"));
    if (manifest?.name === harness.package && typeof manifest.version === "string") return manifest.version;
  }
  const key = `${file} ${(await stat(file)).mtimeMs}`;
  const version = printedVersions.get(key) ?? askVersion(harness.title, program, env);
  printedVersions.set(key, version);
  return version;
}

async function askVersion(title: string, command: string, configured?: Environment): Promise<string | undefined> {
  const scratch = await openScratch();
  const env = harnessEnvironment(scratch.path, configured);
  const child = startProcess({ title, command, args: ["--version"], cwd: scratch.path, env }, scratch);
  const timer = setTimeout(child.stop, versionTimeoutMs);
  const printed = await child.output().catch(() => "");
  clearTimeout(timer);
  await scratch.close();
  return /\d+\.\d+\.\d+/.exec(printed.slice(0, 1000))?.[0];
}
