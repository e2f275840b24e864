import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
  type Manifest,
  type ManifestInput,
  type Policy,
  type Problem,
  policySchema,
  refuseErrors,
  runIdSchema,
  type Store,
  type StoredRun,
} from "@reins/core";
import { checkInputs, type Definition } from "@reins/engine";
import { loadPolicy, parseValue } from "@reins/formats";
import { memoryStore } from "@reins/store-memory";
import type { ReplayOptions, ReplayReport } from "../api/replay.ts";
import { examineEdit } from "../definitions/edit.ts";
import { refuseIgnoredRestrictions } from "../method-options.ts";
import type { Parts } from "../setup/parts.ts";
import { changedDecisions, labelsNotJudged } from "./changed-decisions.ts";
import type { RunFinder } from "./find.ts";
import { importRun } from "./import.ts";
import { differencesFrom, recordingOf, variablesStillDeclared } from "./recording.ts";

interface TenantRuns extends RunFinder {
  tenant: string | undefined;
}

/** Replays a stored run or an exported file, optionally with an edited manifest or under another policy. */
export async function replay(
  parts: Parts,
  runs: TenantRuns,
  source: string,
  options: ReplayOptions,
): Promise<ReplayReport> {
  const { store, run } = await openSource(parts, runs, source);
  refuseIgnoredRestrictions("replay", options, ["manifest", "policy"], run);
  const recording = await recordingOf(store, run.id, "replayed");
  const policy = options.policy === undefined ? undefined : await policyOf(parts, options.policy);
  const edit =
    options.manifest === undefined ? undefined : await applyEdit(parts, recording.definition, options.manifest);

  const [difference] = await differencesFrom(parts, recording, edit?.definition);
  const decisions = policy ? await changedDecisions(parts, recording, policy) : [];
  return {
    runId: run.id,
    status: run.state.status,
    matches: difference === undefined && decisions.length === 0,
    ...(difference && { difference }),
    decisions,
    warnings: [...(edit?.warnings ?? []), ...(policy ? labelsNotJudged(parts, recording, policy) : [])],
  };
}

/** Finds the run that `source` names. A file is imported into memory, which leaves the host's store unchanged. */
async function openSource(
  { settings, services }: Parts,
  runs: TenantRuns,
  source: string,
): Promise<{ store: Store; run: StoredRun }> {
  const file = resolve(settings.cwd, source);
  const fileExists = existsSync(file);
  const isClearlyFile = !runIdSchema.safeParse(source).success || (source.includes(".") && fileExists);
  if (!isClearlyFile) {
    // A run with exactly this id wins over a file of the same name, and the file wins over `last` or a prefix.
    const run = fileExists ? await runs.lookUp(source) : await runs.find(source);
    if (run) return { store: services.store, run };
  }

  const store = memoryStore();
  const runId = await importRun(store, file, runs.tenant);
  return { store, run: (await store.get(runId)) as StoredRun };
}

/** The recorded definition with its manifest replaced, checked against the recorded variables. */
async function applyEdit(
  parts: Parts,
  recorded: Definition,
  source: ManifestInput | string,
): Promise<{ definition: Definition; warnings: Problem[] }> {
  const examined = await examineEdit(parts, recorded, source);
  refuseErrors(examined.problems);
  const manifest = examined.manifest as Manifest;

  const warnings: Problem[] = [];
  const variables = { ...variablesStillDeclared(manifest, recorded.variables, warnings), ...examined.run?.variables };
  const hintFor = (): string => "A replay has only the recorded variables. Give this one a default in the manifest.";
  const inputProblems = checkInputs(manifest, examined.planner, variables, hintFor).map(examined.locate);
  warnings.push(...examined.problems, ...inputProblems);
  refuseErrors(warnings);

  return { definition: { ...recorded, manifest, experts: examined.experts, variables }, warnings };
}

async function policyOf({ settings }: Parts, given: Policy | string): Promise<Policy> {
  const { value, problems } =
    typeof given === "string" ? await loadPolicy(resolve(settings.cwd, given)) : parseValue(policySchema, given);
  refuseErrors(problems);
  return value as Policy;
}
