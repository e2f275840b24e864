import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { type Compute, type ComputeContext, ReinsError } from "@reins/core";
import { adapterChoice } from "./adapter-choice.ts";
import { ownUrl } from "./bundled.ts";
import { hasMethod } from "./code-options.ts";
import { expand } from "./environment.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";
import type { OpenedStore } from "./store.ts";

function invalidInput(message: string, hint: string): ReinsError {
  return new ReinsError("INVALID_INPUT", message, { hint });
}

/** Looks for `@reins/worker` beside the host, in the project, in the working folder and beside the running script. */
function installedWorkerCommand({ baseDir, cwd }: Settings): string[] {
  const places = [ownUrl, join(baseDir, "package.json"), join(cwd, "package.json"), resolve(process.argv[1] ?? "")];
  const conditions = process.execArgv.filter((flag) => flag.startsWith("--conditions="));
  for (const place of places) {
    try {
      return [process.execPath, ...conditions, createRequire(place).resolve("@reins/worker/main")];
    } catch {
      // The next place may have it.
    }
  }
  throw invalidInput(
    "The package @reins/worker is not installed.",
    "Run `npm install @reins/worker`, or set compute.command.",
  );
}

/** The command that starts a worker process with this host's configuration and flags. */
function ownWorker(settings: Settings): ReturnType<ComputeContext["ownWorker"]> {
  const { opened, cwd } = settings;
  if (!opened) {
    throw invalidInput(
      "A worker process cannot be given a configuration that exists only in this program's code.",
      "Put it in reins.config.ts and use openHost, or set compute.command to a program that calls serveWorker.",
    );
  }

  const flags = (["config", "policy", "experts"] as const).flatMap((name) =>
    opened[name] === undefined ? [] : [`--${name}=${resolve(cwd, opened[name])}`],
  );
  const worker = opened.workerCommand ?? installedWorkerCommand(settings);
  return { command: [...worker, ...flags], cwd };
}

function computeTypeOf({ config, options }: Settings): string {
  if (hasMethod(options.compute, "dispatch")) return "custom";
  return adapterChoice(config.compute, "inline").type;
}

/** Whether the host runs its attempts in its own process. */
export function isInline(settings: Settings): boolean {
  return computeTypeOf(settings) === "inline";
}

/** Whether the host starts a worker for each attempt. */
export function startsWorkers(settings: Settings): boolean {
  const type = computeTypeOf(settings);
  // One that is given as an object has its type in its name, such as `modal:reins`.
  const name = type === "custom" ? (settings.options.compute as Compute).name : type;
  return /^(process|modal)(:|$)/.test(name);
}

async function createCompute(settings: Settings, context: ComputeContext): Promise<Compute> {
  const { config, options, baseDir } = settings;
  if (hasMethod(options.compute, "dispatch")) return options.compute as Compute;

  const { type, options: given } = adapterChoice(config.compute, "inline");
  const own = expand(given, "compute") as never;
  if (type === "temporal") {
    const { temporalCompute } = await importPackage("@reins/compute-temporal", baseDir);
    return temporalCompute(own, context);
  }
  if (type === "modal") {
    const { modalCompute } = await importPackage("@reins/compute-modal", baseDir);
    return modalCompute(own, context);
  }
  const { processCompute } = await importPackage("@reins/compute-process", baseDir);
  return processCompute(own, context);
}

export interface OpenedCompute {
  compute: Compute;
  /** Its workers get this host's own configuration and flags. */
  sharesSettings: boolean;
}

/** The host's compute. An inline host has one only for detached runs, which go to a child process. */
export async function openCompute(settings: Settings, storage: OpenedStore): Promise<OpenedCompute> {
  let sharesSettings = false;
  const compute = await createCompute(settings, {
    projectDir: settings.baseDir,
    ownWorker() {
      sharesSettings = true;
      return ownWorker(settings);
    },
  });

  const { name, reach } = compute;
  if (storage.reach !== "network" && storage.reach !== reach) {
    const choices = reach === "network" ? "a postgres:// URL" : "sqlite:FILE, file:DIR or a postgres:// URL";
    throw invalidInput(
      `The workers of ${name} cannot open the store (${storage.description}).`,
      `Set \`store\` to ${choices}.`,
    );
  }
  return { compute, sharesSettings };
}
