import { type Json, refuseErrors } from "@reins/core";
import type { RunOptions } from "@reins/host";
import { badInput, reportProblems } from "./errors.ts";
import type { Flags } from "./flags.ts";

/** A run's variables from `--var` and `--vars`. The host parses each `--var` by the type that the manifest declares. */
export async function variablesFromFlags(
  flags: Flags,
): Promise<Pick<RunOptions, "variables" | "textVariables" | "sourceFiles">> {
  const textVariables = Object.fromEntries((flags.var ?? []).map(splitAssignment));
  const variables = flags.vars === undefined ? undefined : await readVariables(flags.vars);
  return { textVariables, variables, sourceFiles: flags.vars === undefined ? undefined : [flags.vars] };
}

function splitAssignment(assignment: string): [string, string] {
  const equals = assignment.indexOf("=");
  if (equals < 1) throw badInput(`--var cannot be "${assignment}".`, "Write --var name=value.");
  return [assignment.slice(0, equals), assignment.slice(equals + 1)];
}

async function readVariables(file: string): Promise<Record<string, Json> | undefined> {
  const { loadVariables } = await import("@reins/formats");
  const { value, problems } = await loadVariables(file);
  refuseErrors(problems);
  reportProblems(problems);
  return value;
}
