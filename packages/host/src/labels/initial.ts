// The labels that a run starts with: those of its variables, and those that it takes over from an earlier run.
import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { didYouMean, type Label, labelSchema, type Problem } from "@reins/core";
import { type Definition, type InitialLabels, joinLabels, type KeptStep, labelsLeftBy } from "@reins/engine";
import { z } from "zod";
import type { Parts } from "../setup/parts.ts";

export const variableLabelsSchema = z.record(z.string(), z.array(labelSchema));

/** A misspelt name would leave its variable without the label. */
export function checkLabelledNames(
  { manifest }: Pick<Definition, "manifest">,
  labels: Record<string, Label[]> = {},
): Problem[] {
  const declared = (manifest.variables ?? []).map(({ key }) => key);
  return Object.keys(labels)
    .filter((name) => !declared.includes(name))
    .map((name) => ({
      severity: "error",
      message: `Labels were given for "${name}", which the manifest does not declare.`,
      hint: didYouMean(name, declared) ?? "Declare it under `variables`, or leave it out.",
    }));
}

/** Those of the files that the policy's `privatePaths` name, themselves or by where a link leads. */
export async function privateAmong({ services, settings }: Parts, files: string[]): Promise<string[]> {
  const { labels } = services.workspace;
  if (!labels || files.length === 0) return [];
  const named = files.map((file) => resolve(settings.cwd, file));
  const real = await Promise.all(named.map((path) => realpath(path).catch(() => path)));
  return (await labels.reachOfFiles([...named, ...real])).privatePaths;
}

/** `files` are those that values were read from, each with the names of its variables. */
export async function initialLabels(
  parts: Parts,
  inherited: InitialLabels | undefined,
  given: Record<string, Label[]> = {},
  files: { paths: string[]; names: string[] }[] = [],
): Promise<InitialLabels | undefined> {
  const variables = new Map(Object.entries(inherited?.variables ?? {}));
  const add = (name: string, label: Label, source: string): unknown =>
    variables.set(name, joinLabels(variables.get(name), [{ label, source, via: [] }]));

  for (const [name, labels] of Object.entries(given)) {
    for (const label of labels) add(name, label, `the starting value of ${name}`);
  }
  for (const { paths, names } of files) {
    for (const file of await privateAmong(parts, paths)) {
      for (const name of names) add(name, "private", file);
    }
  }
  return variables.size > 0 ? { ...inherited, variables: Object.fromEntries(variables) } : inherited;
}

/** For a run that continues the conversation of another. */
export async function labelsOfFollowUp({ services }: Parts, runId: string): Promise<InitialLabels | undefined> {
  if (!services.labels) return undefined;
  const { conversation, files } = await labelsLeftBy(services.store, runId);
  return { conversation, files };
}

/**
 * For a fork. It may find any file as the earlier run left it, so it takes the labels of them all. A variable that is
 * `replaced` has a new value, and so none of the old one's labels.
 */
export async function labelsOfFork(
  { services }: Parts,
  earlier: { runId: string; definition: Definition },
  kept: Record<string, KeptStep>,
  replaced: string[],
): Promise<{ labels: InitialLabels | undefined; kept: Record<string, KeptStep> }> {
  const initial = earlier.definition.labels;
  const stays = Object.entries(initial?.variables ?? {}).filter(([name]) => !replaced.includes(name));
  const labels = initial && { ...initial, variables: Object.fromEntries(stays) };
  if (!services.labels) return { labels, kept };

  const { files, unknown } = await labelsLeftBy(services.store, earlier.runId);
  if (!unknown) return { labels: { ...labels, files }, kept };
  const { continues, history } = earlier.definition;
  const conversation = (continues ?? history) ? unknown : undefined;
  const entries = Object.entries(kept).map(([name, step]) => [name, withLabels(step, unknown)]);
  return { labels: { ...labels, conversation, files }, kept: Object.fromEntries(entries) };
}

/** Puts the same labels on all that a kept step gave. */
function withLabels(step: KeptStep, labels: NonNullable<InitialLabels["conversation"]>): KeptStep {
  const { end, artifacts } = step;
  if (end.type === "step.skipped") return step;
  const onEach = (names: string[]) => Object.fromEntries(names.map((name) => [name, labels]));
  const written = end.type === "step.completed" && { variableLabels: onEach(Object.keys(end.variables ?? {})) };
  return { ...step, end: { ...end, ...written, labels }, artifactLabels: onEach(artifacts.map(({ id }) => id)) };
}
