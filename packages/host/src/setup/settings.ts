import { dirname, resolve } from "node:path";
import {
  defaultPolicy,
  type HostConfig,
  hostConfigSchema,
  isJsonObject,
  type Policy,
  type Problem,
  refuseErrors,
} from "@reins/core";
import { loadConfig, loadPolicy, parseValue } from "@reins/formats";
import type { HostOptions, OpenOptions } from "../options.ts";
import { findProject, type Project } from "./project.ts";

const callbacks = ["authorize", "redactResult", "onEvent", "credentials"];

/** A host's configuration, checked, with its data apart from its objects. */
export interface Settings {
  config: HostConfig;
  /** As given, for the adapter objects and callbacks that `config` leaves out. */
  options: HostOptions;
  policy: Policy;
  /** Where the configuration's relative paths start. */
  baseDir: string;
  /** Where the relative paths that a caller passes start. */
  cwd: string;
  /** The configuration and the policy. */
  files: string[];
  warnings: Problem[];
  /** How it was opened, so that a worker can open it too. Absent if it was given in code. */
  opened?: OpenOptions;
  /** Finds a problem's place in the configuration file. */
  locate(problem: Problem): Problem;
}

export function hasMethod<Name extends string>(
  value: unknown,
  name: Name,
): value is Record<Name, (...args: never[]) => unknown> {
  return typeof value === "object" && value !== null && typeof (value as Record<string, unknown>)[name] === "function";
}

export function isModelObject(value: unknown): boolean {
  return hasMethod(value, "doStream") || hasMethod(value, "doGenerate") || hasMethod(value, "call");
}

function mapValues(record: unknown, map: (value: unknown, name: string) => unknown): unknown {
  return isJsonObject(record)
    ? Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value, name)]))
    : record;
}

/** What is left for the schema to check once objects and callbacks are taken out. */
function dataOf(options: unknown): unknown {
  if (!isJsonObject(options)) return options;
  const adapters: Record<string, string> = {
    store: "append",
    sandbox: "exec",
    compute: "dispatch",
    codeMode: "start",
    conditions: "compile",
    telemetry: "observe",
  };
  const entries = Object.entries(options as Record<string, unknown>).flatMap(([key, value]): [string, unknown][] => {
    const isCallback = typeof value === "function" && [...callbacks, "envelope", "instructions"].includes(key);
    const isAdapter = Object.hasOwn(adapters, key) && hasMethod(value, adapters[key] ?? "");
    if (value === undefined || isCallback || isAdapter || (key === "actions" && Array.isArray(value))) return [];
    if (key === "experts" && Array.isArray(value)) return [[key, value.filter((source) => !isJsonObject(source))]];
    if (key === "runtimes") return [[key, mapValues(value, (runtime) => (hasMethod(runtime, "run") ? {} : runtime))]];
    if (key !== "models") return [[key, value]];
    const profileOf = (model: unknown, id: string): unknown => {
      if (isModelObject(model)) return { id };
      if (!isJsonObject(model) || !isModelObject(model.model)) return model;
      const { model: _object, ...profile } = model;
      return { ...profile, id };
    };
    return [[key, mapValues(value, profileOf)]];
  });
  return Object.fromEntries(entries);
}

async function settle(
  options: unknown,
  place: Pick<Settings, "baseDir" | "cwd" | "files" | "warnings" | "locate" | "opened">,
  policyFlag?: string,
): Promise<Settings> {
  const parsed = parseValue(hostConfigSchema, dataOf(options));
  const problems = [...place.warnings, ...parsed.problems.map(place.locate)];
  const config = parsed.value ?? {};
  const named = typeof config.policy === "string" ? resolve(place.baseDir, config.policy) : undefined;
  const file = policyFlag === undefined ? named : resolve(place.cwd, policyFlag);
  const loaded = file === undefined ? undefined : await loadPolicy(file);
  problems.push(...(loaded?.problems ?? []));
  refuseErrors(problems);
  const policy = loaded?.value ?? (typeof config.policy === "object" ? config.policy : defaultPolicy);
  const files = [...place.files, ...[named, file].filter((path) => path !== undefined)];
  return { ...place, config, options: options as HostOptions, policy, files, warnings: problems };
}

export function settingsFrom(options: HostOptions): Promise<Settings> {
  const cwd = process.cwd();
  return settle(options, { baseDir: cwd, cwd, files: [], warnings: [], locate: (problem) => problem });
}

function projectOf(config: string | undefined, cwd: string): Project {
  if (config === undefined) return findProject(cwd);
  const file = resolve(cwd, config);
  return { folder: dirname(file), config: file, warnings: [] };
}

export async function openSettings(open: OpenOptions): Promise<Settings> {
  const cwd = resolve(open.cwd ?? ".");
  const project = projectOf(open.config, cwd);
  const file = project.config;
  const loaded = file === undefined ? undefined : await loadConfig(file);
  refuseErrors(loaded?.problems ?? []);
  const place = {
    baseDir: project.folder,
    cwd,
    files: file === undefined ? [] : [file],
    opened: { ...open, config: file },
    warnings: [...project.warnings, ...(loaded?.problems ?? [])],
    locate: loaded?.locate ?? ((problem: Problem) => problem),
  };
  const options = loaded?.value ?? {};
  if (!isJsonObject(options)) return settle(options, place);
  const own = options.compute;
  const sameCompute = open.compute === undefined || open.compute === (isJsonObject(own) ? own.type : own);
  const experts =
    open.experts === undefined ? options.experts : [resolve(cwd, open.experts), options.experts ?? []].flat();
  return settle({ ...options, experts, compute: sameCompute ? own : open.compute }, place, open.policy);
}

/** The policy file that was chosen over the configuration's own, if one was. */
export function chosenPolicy({ opened, cwd }: Settings): string | undefined {
  return opened?.policy === undefined ? undefined : resolve(cwd, opened.policy);
}

/** The same settings, as if `--policy` had named this file. */
export function withPolicy(settings: Settings, file: string): Promise<Settings> {
  const opened = settings.opened && { ...settings.opened, policy: file };
  return settle(settings.options, { ...settings, opened, warnings: [] }, file);
}
