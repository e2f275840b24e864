import { type Compute, matchesWildcard, type Problem } from "@reins/core";
import type { Definition } from "@reins/engine";
import { stepsOf, toolsNamedBy } from "@reins/engine";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { preflight } from "./preflight.ts";

const fileWriters = ["write", "edit", "shell"];

/**
 * Errors for steps and Experts that can write files which would be lost. On a compute across the network, a run may
 * move to another machine after any call, and only its journal and artifacts move with it.
 */
export function filesLeftBehind(
  { name, reach, sharedWorkspace }: Compute,
  { manifest, experts }: Definition,
): Problem[] {
  if (reach !== "network" || sharedWorkspace) return [];
  const users: { who: string; tools: string[]; path?: Problem["path"] }[] = [
    ...[...stepsOf(manifest)].map(({ step, path }) => {
      return { who: `The step "${step.id}"`, path, tools: toolsNamedBy(step).map(({ name }) => name) };
    }),
    ...Object.values(experts).map(({ key, tools }) => ({ who: `The Expert "${key}"`, tools })),
  ];
  return users.flatMap(({ who, tools, path }): Problem[] => {
    const writers = fileWriters.filter((writer) => tools.some((pattern) => matchesWildcard(pattern, writer)));
    if (writers.length === 0) return [];
    const message = `${who} can change files with ${writers.join(", ")}, and on ${name} they would be lost when the run moves to another machine.`;
    const hint = "Make files in a `code` step, or mount one workspace on every worker and set compute.sharedWorkspace.";
    return [{ severity: "error", path, message, hint }];
  });
}

/** What would stop a run where it is to execute. Workers with settings of their own check those themselves. */
export async function preflightWhereItRuns(parts: Parts, definition: Definition): Promise<Problem[]> {
  const opened = isInline(parts.settings) ? undefined : await parts.compute();
  if (!opened || opened.sharesSettings) return preflight(parts, definition, "error");
  const errors = (await preflight(parts, definition, "warning")).filter(({ severity }) => severity === "error");
  return [...errors, ...filesLeftBehind(opened.compute, definition)];
}
