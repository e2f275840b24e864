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
import { dataOf } from "./code-options.ts";
import { findProject, type Project } from "./project.ts";

/** A host's configuration, validated, with its policy loaded. */
export interface Settings {
  /** The plain data of the configuration. */
  config: HostConfig;
  /** The configuration as given, for the adapter objects and callbacks that `config` leaves out. */
  options: HostOptions;
  policy: Policy;
  /** Where the configuration's relative paths start. */
  baseDir: string;
  /** Where the relative paths that a caller passes start. */
  cwd: string;
  /** The paths of the configuration file and the policy files. */
  files: string[];
  warnings: Problem[];
  /** The arguments of `openHost`, so that a worker can open the same host. Absent after `createHost`. */
  opened?: OpenOptions;
  /** Finds a problem's position in the configuration file. */
  locate(problem: Problem): Problem;
}

/** `policyFlag` is the file given with `--policy`, which replaces the configured policy. */
async function parseSettings(
  options: unknown,
  origin: Pick<Settings, "baseDir" | "cwd" | "files" | "warnings" | "locate" | "opened">,
  policyFlag?: string,
): Promise<Settings> {
  const parsed = parseValue(hostConfigSchema, dataOf(options));
  const problems = [...origin.warnings, ...parsed.problems.map(origin.locate)];
  const config = parsed.value ?? {};

  const configuredFile = typeof config.policy === "string" ? resolve(origin.baseDir, config.policy) : undefined;
  const file = policyFlag === undefined ? configuredFile : resolve(origin.cwd, policyFlag);
  const loaded = file === undefined ? undefined : await loadPolicy(file);
  problems.push(...(loaded?.problems ?? []));
  refuseErrors(problems);

  const policy = loaded?.value ?? (typeof config.policy === "object" ? config.policy : policyByDefault(config));
  const files = [...origin.files, configuredFile, file].filter((path) => path !== undefined);
  return { ...origin, config, options: options as HostOptions, policy, files, warnings: problems };
}

/** A list of hosts would mean nothing under the default policy, which has no network. */
function policyByDefault({ network }: HostConfig): Policy {
  return network ? { ...defaultPolicy, runtime: { ...defaultPolicy.runtime, network_access: true } } : defaultPolicy;
}

export function settingsFrom(options: HostOptions): Promise<Settings> {
  const cwd = process.cwd();
  return parseSettings(options, { baseDir: cwd, cwd, files: [], warnings: [], locate: (problem) => problem });
}

function projectOf({ config, wholeRepository }: OpenOptions, cwd: string): Project {
  if (config === undefined) return findProject(cwd, { wholeRepository });
  const file = resolve(cwd, config);
  return { folder: dirname(file), config: file, warnings: [] };
}

export async function openSettings(open: OpenOptions): Promise<Settings> {
  const cwd = resolve(open.cwd ?? ".");
  const project = projectOf(open, cwd);
  const file = project.config;
  const loaded = file === undefined ? undefined : await loadConfig(file);
  refuseErrors(loaded?.problems ?? []);

  const origin = {
    baseDir: project.folder,
    cwd,
    files: file === undefined ? [] : [file],
    opened: { ...open, config: file },
    warnings: [...project.warnings, ...(loaded?.problems ?? [])],
    locate: loaded?.locate ?? ((problem: Problem) => problem),
  };
  const options = loaded?.value ?? {};
  // The schema reports a configuration that is not an object.
  if (!isJsonObject(options)) return parseSettings(options, origin);

  // `--compute` keeps the configured options if it names the configured type.
  const configuredType = isJsonObject(options.compute) ? options.compute.type : options.compute;
  const compute = open.compute === undefined || open.compute === configuredType ? options.compute : open.compute;
  const experts =
    open.experts === undefined ? options.experts : [resolve(cwd, open.experts), options.experts ?? []].flat();
  return parseSettings({ ...options, experts, compute }, origin, open.policy);
}

/** The policy file that was chosen over the configuration's own, if one was. */
export function chosenPolicy({ opened, cwd }: Settings): string | undefined {
  return opened?.policy === undefined ? undefined : resolve(cwd, opened.policy);
}

/** The same settings, as if `--policy` had named this file. */
export function withPolicy(settings: Settings, file: string): Promise<Settings> {
  const opened = settings.opened && { ...settings.opened, policy: file };
  return parseSettings(settings.options, { ...settings, opened, warnings: [] }, file);
}
