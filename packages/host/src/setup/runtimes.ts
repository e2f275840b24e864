import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { builtInRuntimes, ReinsError, type Runtime, type RuntimeFactory, type RuntimeStatus } from "@reins/core";
import { nativeRuntime } from "@reins/runtime-native";
import { expand } from "./environment.ts";
import { lazyByKey } from "./lazy.ts";
import { importPackage } from "./packages.ts";
import { providerOf } from "./providers.ts";
import { hasMethod, type Settings } from "./settings.ts";

const programs = { "claude-code": "claude", codex: "codex", gemini: "gemini" };

export function installedHarnesses(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return Object.entries(programs).flatMap(([name, program]) =>
    folders.some((folder) => existsSync(join(folder, program))) ? [name] : [],
  );
}

export interface Runtimes {
  open(name: string): Promise<Runtime>;
  /** With none of its settings, which only running it needs. */
  bare(name: string): Promise<Runtime>;
  status(name: string): Promise<RuntimeStatus>;
  payer(name: string): Promise<string | undefined>;
}

export function createRuntimes(settings: Settings): Runtimes {
  const { config, options, baseDir, policy } = settings;
  const opened = lazyByKey<Runtime>();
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

  const open = (name: string): Promise<Runtime> =>
    opened(name, async () => {
      const {
        package: _package,
        provider,
        command,
        ...own
      } = expand(config.runtimes?.[name] ?? {}, `The runtime "${name}"`);
      const program = command?.includes("/") ? resolve(baseDir, command) : command;
      return (await factoryOf(name))({
        ...own,
        command: program,
        projectDir: baseDir,
        provider: provider ? providerOf(settings, provider) : undefined,
      });
    });

  async function status(name: string): Promise<RuntimeStatus> {
    const found = usable.get(name) ?? (await (await open(name)).check?.(policy)) ?? { problems: [] };
    if (found.problems.every(({ severity }) => severity !== "error")) usable.set(name, found);
    return found;
  }

  return {
    ...{ open, status, bare: async (name) => (await factoryOf(name))({}) },
    async payer(name) {
      const { payer } = await status(name);
      return payer && `${name} is paid for by ${payer === "login" ? "your login" : "an API key"}.`;
    },
  };
}
