import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import {
  builtInRuntimes,
  ReinsError,
  type Runtime,
  type RuntimeFactory,
  type RuntimeName,
  type RuntimeStatus,
  runtimeNameSchema,
} from "@reins/core";
import { nativeRuntime } from "@reins/runtime-native";
import { parseInput } from "../parse-input.ts";
import { hasMethod } from "./code-options.ts";
import { expand } from "./environment.ts";
import { lazyByKey } from "./lazy.ts";
import { importPackage } from "./packages.ts";
import { providerOf } from "./providers.ts";
import type { Settings } from "./settings.ts";

const harnessPrograms = { "claude-code": "claude", codex: "codex", gemini: "gemini" };

export function parseRuntimeName(name: string): RuntimeName {
  return parseInput(runtimeNameSchema, name);
}

/** The harnesses whose program is on `PATH`. */
export function installedHarnesses(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return Object.entries(harnessPrograms).flatMap(([name, program]) =>
    folders.some((folder) => existsSync(join(folder, program))) ? [name] : [],
  );
}

export interface Runtimes {
  open(name: string): Promise<Runtime>;
  /** The runtime without its settings, for uses that run no task and so must not need a key. */
  unconfigured(name: string): Promise<Runtime>;
  status(name: string): Promise<RuntimeStatus>;
  /** A sentence that says whether a login or an API key pays for the runtime's model calls. */
  payer(name: string): Promise<string | undefined>;
}

/** Whether a run could start on it now. */
export async function isUsable(runtimes: Runtimes, name: string): Promise<boolean> {
  const status = await runtimes.status(name).catch(() => undefined);
  return status?.problems.every(({ severity }) => severity !== "error") === true;
}

export function createRuntimes(settings: Settings): Runtimes {
  const { config, options, baseDir, policy } = settings;
  const opened = lazyByKey<Runtime>();
  /** A status with an error is not cached, since the person may fix the cause while the host runs. */
  const usable = new Map<string, RuntimeStatus>();

  async function factoryOf(name: string): Promise<RuntimeFactory> {
    const given = options.runtimes?.[name];
    if (hasMethod(given, "run")) return () => given as Runtime;

    const builtIn = builtInRuntimes.some((known) => known === name);
    const from = config.runtimes?.[name]?.package ?? (builtIn ? `@reins/runtime-${name}` : undefined);
    if (from === undefined) {
      throw new ReinsError("INVALID_INPUT", `The host has no runtime "${name}".`, {
        hint: `Name its package in the host configuration: runtimes: { "${name}": { package: … } }`,
      });
    }

    if (from === "@reins/runtime-native") return nativeRuntime;
    const adapter = await importPackage(from, baseDir);
    if (typeof adapter.default === "function") return adapter.default as RuntimeFactory;
    throw new ReinsError("INVALID_INPUT", `${from} is not a runtime: its default export is not a function.`);
  }

  async function create(name: string): Promise<Runtime> {
    const configured = expand(config.runtimes?.[name] ?? {}, `The runtime "${name}"`);
    const { package: _package, fallback: _fallback, provider, command, ...own } = configured;
    const factory = await factoryOf(name);
    return factory({
      ...own,
      command: command?.includes("/") ? resolve(baseDir, command) : command,
      projectDir: baseDir,
      provider: provider ? providerOf(settings, provider) : undefined,
    });
  }

  const open = (name: string): Promise<Runtime> => opened(name, () => create(name));

  async function status(name: string): Promise<RuntimeStatus> {
    const cached = usable.get(name);
    if (cached) return cached;

    const runtime = await open(name);
    const checked = (await runtime.check?.(policy)) ?? { problems: [] };
    if (checked.problems.every(({ severity }) => severity !== "error")) usable.set(name, checked);
    return checked;
  }

  return {
    open,
    status,
    async unconfigured(name) {
      const factory = await factoryOf(name);
      return factory({});
    },
    async payer(name) {
      const { payer } = await status(name);
      return payer && `${name} is paid for by ${payer === "login" ? "your login" : "an API key"}.`;
    },
  };
}
