import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { type Compute, type ComputeContext, ReinsError } from "@reins/core";
import { expand } from "./environment.ts";
import { importPackage } from "./packages.ts";
import { hasMethod, type Settings } from "./settings.ts";
import type { OpenedStore } from "./store.ts";

function refusal(message: string, hint: string): ReinsError {
  return new ReinsError("INVALID_INPUT", message, { hint });
}

function installedWorker({ baseDir, cwd }: Settings): string[] {
  const places = [
    import.meta.url,
    ...[baseDir, cwd].map((dir) => join(dir, "package.json")),
    resolve(process.argv[1] ?? ""),
  ];
  for (const place of places) {
    try {
      const conditions = process.execArgv.filter((flag) => flag.startsWith("--conditions="));
      return [process.execPath, ...conditions, createRequire(place).resolve("@reins/worker/main")];
    } catch {
      // The next place may have it.
    }
  }
  throw refusal(
    "The package @reins/worker is not installed.",
    "Run `npm install @reins/worker`, or set compute.command.",
  );
}

function ownWorker(settings: Settings): ReturnType<ComputeContext["ownWorker"]> {
  const { opened, cwd } = settings;
  if (!opened) {
    throw refusal(
      "A worker process cannot be given a configuration that exists only in this program's code.",
      "Put it in reins.config.ts and use openHost, or set compute.command to a program that calls serveWorker.",
    );
  }
  const flags = (["config", "policy", "experts"] as const).flatMap((name) =>
    opened[name] === undefined ? [] : [`--${name}=${resolve(cwd, opened[name])}`],
  );
  return { command: [...(opened.workerCommand ?? installedWorker(settings)), ...flags], cwd };
}

export function isInline({ config, options }: Settings): boolean {
  const type = typeof config.compute === "object" ? config.compute.type : config.compute;
  return !hasMethod(options.compute, "dispatch") && (type ?? "inline") === "inline";
}

async function create(settings: Settings, context: ComputeContext): Promise<Compute> {
  const { config, options, baseDir } = settings;
  if (hasMethod(options.compute, "dispatch")) return options.compute as Compute;
  const { type, ...given } = typeof config.compute === "object" ? config.compute : { type: config.compute };
  const own = expand(given, "compute") as never;
  if (type === "temporal")
    return (await importPackage("@reins/compute-temporal", baseDir)).temporalCompute(own, context);
  if (type === "modal") return (await importPackage("@reins/compute-modal", baseDir)).modalCompute(own, context);
  return (await importPackage("@reins/compute-process", baseDir)).processCompute(own, context);
}

export interface OpenedCompute {
  compute: Compute;
  /** Its workers get this host's own configuration and flags. */
  sharesSettings: boolean;
}

/** The host's compute. An inline host has one only for detached runs, which go to a child process. */
export async function openCompute(settings: Settings, storage: OpenedStore): Promise<OpenedCompute> {
  let sharesSettings = false;
  const compute = await create(settings, {
    projectDir: settings.baseDir,
    ownWorker() {
      sharesSettings = true;
      return ownWorker(settings);
    },
  });
  const { name, reach } = compute;
  if (storage.reach !== "network" && storage.reach !== reach) {
    const choices = reach === "network" ? "a postgres:// URL" : "sqlite:FILE, file:DIR or a postgres:// URL";
    throw refusal(
      `The workers of ${name} cannot open the store (${storage.description}).`,
      `Set \`store\` to ${choices}.`,
    );
  }
  return { compute, sharesSettings };
}
