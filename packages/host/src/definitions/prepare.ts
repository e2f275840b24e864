import {
  budgetSchema,
  type ExpertInput,
  executionSchema,
  jsonObjectSchema,
  type Manifest,
  type ManifestInput,
  type Problem,
  principalSchema,
  refuseErrors,
  runIdSchema,
  runtimeNameSchema,
  type Step,
} from "@reins/core";
import { checkInputs, type Definition, parseTyped } from "@reins/engine";
import { parseValue } from "@reins/formats";
import { z } from "zod";
import { isAgent } from "../agents/define.ts";
import { parseExpert } from "../agents/registry.ts";
import { checkAgents, refuseUndeclaredAgents } from "../agents/runs.ts";
import type { RunOptions } from "../api/run.ts";
import { checkRestrictions } from "../checks/restrictions.ts";
import { checkLabelledNames, initialLabels, variableLabelsSchema } from "../labels/initial.ts";
import { isInline } from "../setup/compute.ts";
import { addOfferedServers } from "../setup/offered-servers.ts";
import type { Parts } from "../setup/parts.ts";
import { chosenPolicy } from "../setup/settings.ts";
import { withoutUndefined } from "../without-undefined.ts";
import { respelledVariables, secretsInDefinition } from "./changed-values.ts";
import { preflightWhereItRuns } from "./elsewhere.ts";
import { type Examined, examine, examineLoaded } from "./examine.ts";
import { createPinner } from "./experts.ts";
import { idempotencyPrefixOf, newRunId } from "./run-id.ts";

/** All that is needed to create a run, with nothing wrong in it. */
export interface Prepared {
  id: string;
  definition: Definition;
  warnings: Problem[];
}

/** What a run starts from, besides its definition and its options. */
type Origin = Pick<
  Definition,
  "continues" | "history" | "earlierPlace" | "attachments" | "command" | "fork" | "files" | "moves" | "labels"
>;

/** A step that follows an Expert's answer, which stays the run's output. */
interface StepAfter {
  step: Step;
  variables: Record<string, string>;
}

const runOptionsSchema = z.strictObject({
  variables: jsonObjectSchema.optional(),
  textVariables: z.record(z.string(), z.string()).optional(),
  labels: variableLabelsSchema.optional(),
  sourceFiles: z.array(z.string()).optional(),
  runId: runIdSchema.optional(),
  metadata: jsonObjectSchema.optional(),
  principal: principalSchema.optional(),
  runtime: runtimeNameSchema.optional(),
  model: z.string().min(1).optional(),
  execution: executionSchema.optional(),
  budget: budgetSchema.optional(),
  dryRun: z.boolean().optional(),
  worktree: z.boolean().optional(),
  detach: z.boolean().optional(),
});

export async function prepareExamined(
  parts: Parts,
  examined: Examined,
  { ask: _ask, ...options }: RunOptions,
  { continues, history, earlierPlace, attachments, command, fork, files, moves, labels }: Origin = {},
): Promise<Prepared> {
  const parsed = parseValue(runOptionsSchema, withoutUndefined(options));
  const { manifest, experts, planner, locate, name, run } = examined;
  const problems = [...parsed.problems, ...examined.problems];
  if (!manifest || !parsed.value) refuseErrors(problems);
  const given = parsed.value ?? {};
  const types = new Map(manifest?.variables?.map(({ key, type }) => [key, type]));
  const typed = Object.entries(given.textVariables ?? {}).map(([key, text]) => [key, parseTyped(text, types.get(key))]);
  const chosenId = given.runId ?? run?.value.runId;
  const principal = given.principal ?? { id: "local" };
  const definition: Definition = {
    name,
    manifest: manifest as Manifest,
    experts,
    continues,
    history,
    earlierPlace,
    attachments,
    command,
    fork,
    runtime: given.runtime,
    model: given.model,
    moves,
    dryRun: given.dryRun,
    variables: { ...run?.variables, ...given.variables, ...Object.fromEntries(typed) },
    worktree: given.worktree || undefined,
    files,
    labels: await initialLabels(parts, labels, given.labels, [
      { paths: given.sourceFiles ?? [], names: Object.keys(given.variables ?? {}) },
      { paths: run ? [run.file] : [], names: Object.keys(run?.variables ?? {}) },
    ]),
    principal,
    metadata: given.metadata,
    idempotencyPrefix: idempotencyPrefixOf(chosenId, principal, given.metadata),
    policyFile: chosenPolicy(parts.settings),
    execution: given.execution ?? run?.value.execution,
    budget: { ...run?.value.budget, ...withoutUndefined(given.budget) },
  };
  problems.push(...checkInputs(definition.manifest, planner, definition.variables).map(locate));
  problems.push(...checkLabelledNames(definition, given.labels));
  problems.push(...respelledVariables(given.textVariables ?? {}, definition.variables));
  problems.push(...secretsInDefinition(parts.services.secretsFor(principal), definition, locate));
  problems.push(
    ...(await preflightWhereItRuns(parts, definition)).map((problem) => (problem.path ? locate(problem) : problem)),
  );
  refuseErrors(problems);
  if (given.detach || !isInline(parts.settings)) refuseUndeclaredAgents(parts, experts);
  await checkAgents(parts, experts);
  const envelopes = await parts.services.calls.envelopes(principal);
  problems.push(...(await checkRestrictions(parts, { definition, envelopes })));
  return { id: chosenId ?? newRunId(), definition, warnings: problems };
}

export async function prepareManifest(
  parts: Parts,
  source: ManifestInput | string,
  options: RunOptions,
): Promise<Prepared> {
  return prepareExamined(parts, await examine(parts, source), options);
}

/** An Expert and a question are a manifest of one step. The question is a variable, so it is never read as a template. */
export async function prepareExpert(
  parts: Parts,
  source: ExpertInput | string,
  query: string,
  options: RunOptions,
  { after, ...origin }: Omit<Origin, "fork"> & { after?: StepAfter } = {},
): Promise<Prepared> {
  const pinner = createPinner(parts.settings);
  const parsed = typeof source === "string" ? undefined : parseExpert(source);
  refuseErrors(parsed?.problems ?? []);
  if (isAgent(source)) parts.agents.remember(source);
  const outcome = parsed?.value
    ? { name: await pinner.pinValue(parsed.value) }
    : await pinner.pin(String(source), parts.settings.cwd);
  if (!("name" in outcome)) refuseErrors([...pinner.problems, { severity: "error", ...outcome }]);
  const { name } = outcome as { name: string };
  const expert = pinner.pinned[name];
  if (expert) pinner.problems.push(...addOfferedServers(parts.settings, parts.services.secrets, expert));
  const value: Manifest = {
    schemaVersion: "1.0",
    name,
    variables: [{ key: "query", type: "string" }],
    steps: [{ id: name.slice(0, 200), type: "prompt", expert: name, prompt: "{{ query }}" }],
  };
  if (after) {
    value.variables?.push(...Object.keys(after.variables).map((key) => ({ key, type: "string" as const })));
    value.steps = [...value.steps.map((step) => ({ ...step, includeInFinalOutput: true })), after.step];
  }
  const locate = ({ path: _path, ...problem }: Problem): Problem => problem;
  const examined = await examineLoaded(parts, { value, problems: [], locate }, pinner);
  return prepareExamined(parts, examined, { ...options, variables: { ...after?.variables, query } }, origin);
}
