import { readdir, readFile } from "node:fs/promises";
import type { Problem, RuntimeOptions } from "@reins/core";
import type { Account, Harness } from "./harness.ts";
import { installHint, onNativeRuntime } from "./hints.ts";
import { findProgram, versionOf } from "./program.ts";

export interface Inspection {
  program: string | undefined;
  version: string | undefined;
  account: Account | undefined;
  problems: Problem[];
}

/** Finds the harness's program and account, and every problem that would stop a run. Makes no network request. */
export async function inspect(harness: Harness, options: RuntimeOptions): Promise<Inspection> {
  const { title, name, testedVersion, keyVariables } = harness;
  const command = options.command ?? harness.program;
  const install = installHint(harness, options);
  const program = await findProgram(command, options.env?.PATH);
  if (!program || process.platform === "win32") {
    const problem =
      process.platform === "win32"
        ? error(`Reins cannot run ${title} on Windows.`, "Use WSL.")
        : error(
            `${title} is not installed: no program "${command}" was found.`,
            `Run ${install}, or set runtimes.${name}.command to the program's path.`,
          );
    return { program: undefined, version: undefined, account: undefined, problems: [problem] };
  }

  const [version, account, managed] = await Promise.all([
    versionOf(harness, program, options.env),
    accountOf(harness, options),
    managedProblems(harness, options),
  ]);
  const problems = [...optionProblems(harness, options), ...managed];
  if (!account) problems.push(error(`${title} is not logged in.`, `${harness.loginHint}, or set ${keyVariables[0]}.`));
  if (version !== testedVersion) {
    problems.push({
      severity: "warning",
      message: `${title} ${version ?? "of an unknown version"} is untested: Reins was tested with ${testedVersion}.`,
      hint: `If it misbehaves, run ${install}.`,
    });
  }
  return { program, version, account, problems };
}

/** The account to use: a key from the configuration, else the user's login, else a key in the host's environment. */
async function accountOf(harness: Harness, { provider, env = {} }: RuntimeOptions): Promise<Account | undefined> {
  // A local server needs no key, but a harness will not start without one.
  if (provider) return withKey(harness, provider.apiKey ?? (provider.baseUrl && "unused"));
  const configured = harness.keyVariables.map((variable) => env[variable]).find(Boolean);
  return withKey(harness, configured) ?? (await harness.login?.(env)) ?? environmentKey(harness)?.account;
}

/** The key in the host's own environment, if there is one. */
export function environmentKey(harness: Harness): { variable: string; account: Account } | undefined {
  const variable = harness.keyVariables.find((name) => process.env[name]);
  const account = variable && withKey(harness, process.env[variable]);
  return account ? { variable, account } : undefined;
}

function withKey({ keyVariables }: Harness, key: string | undefined): Account | undefined {
  return key ? { payer: "key", env: { [keyVariables[0]]: key } } : undefined;
}

function optionProblems({ title, name, vendor, reserved = [] }: Harness, options: RuntimeOptions): Problem[] {
  const problems = Object.keys(options.options ?? {}).map((key) =>
    error(`${title} has no option "${key}".`, `Remove runtimes.${name}.options.${key}.`),
  );
  for (const variable of ["HOME", "TMPDIR", ...reserved].filter((key) => key in (options.env ?? {}))) {
    const message = `The policy cannot be enforced on ${title} with ${variable} set, since Reins sets it to isolate the harness.`;
    problems.push(error(message, `Remove runtimes.${name}.env.${variable}.`));
  }
  const { provider } = options;
  if (provider && vendor && provider.type !== vendor && !provider.baseUrl) {
    const hint = `Set runtimes.${name}.provider to one of type ${vendor}, or to one whose baseUrl speaks that API.`;
    problems.push(error(`${title} cannot use a provider of type ${provider.type}.`, hint));
  }
  return problems;
}

/** Problems for the machine-wide settings that an administrator has made, and that Reins cannot override. */
async function managedProblems({ title, managed }: Harness, { env = {} }: RuntimeOptions): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { path, matching } of managed?.(env) ?? []) {
    const applies = matching
      ? matching.test(await readFile(path, "utf8").catch(() => ""))
      : (await readdir(path).catch(() => [])).length > 0;
    if (!applies) continue;
    const message = `The policy cannot be enforced on ${title}: ${path} can give it tools that Reins cannot switch off.`;
    problems.push(error(message, `Ask this machine's administrator, or run ${onNativeRuntime}.`));
  }
  return problems;
}

function error(message: string, hint: string): Problem {
  return { severity: "error", message, hint };
}
