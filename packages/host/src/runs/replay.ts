import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
  type Difference,
  type JsonObject,
  type Manifest,
  type Policy,
  type Problem,
  policySchema,
  ReinsError,
  refuseErrors,
  runIdSchema,
  type Store,
  type StoredRun,
} from "@reins/core";
import {
  checkInputs,
  type Definition,
  pastCalls,
  pastPlace,
  type Recording,
  readRecording,
  replayRun,
} from "@reins/engine";
import { loadPolicy, parseValue } from "@reins/formats";
import { memoryStore } from "@reins/store-memory";
import type { ChangedDecision, ReplayOptions, ReplayReport } from "../api/replay.ts";
import { examineEdit } from "../definitions/edit.ts";
import { refuseIgnoredRestrictions } from "../method-options.ts";
import { confinementOf } from "../setup/confinement.ts";
import { createGovernance } from "../setup/governance.ts";
import type { Parts } from "../setup/parts.ts";
import type { RunFinder } from "./find.ts";
import { importRun } from "./transfer.ts";

interface Runs extends RunFinder {
  tenant: string | undefined;
}

export async function replay(parts: Parts, runs: Runs, source: string, options: ReplayOptions): Promise<ReplayReport> {
  const [store, run] = await locate(parts, runs, source);
  refuseIgnoredRestrictions("replay", options, ["manifest", "policy"], run);
  const recording = await recordingOf(store, run.id, "replayed");
  const policy = options.policy === undefined ? undefined : await policyOf(parts, options.policy);
  const warnings: Problem[] = [];
  let edited: Definition | undefined;
  if (options.manifest !== undefined) {
    const {
      manifest,
      experts,
      planner,
      locate,
      problems,
      run: runManifest,
    } = await examineEdit(parts, recording.definition, options.manifest);
    refuseErrors(problems);
    const declared = declaredIn(manifest as Manifest, recording.definition.variables, warnings);
    const variables = { ...declared, ...runManifest?.variables };
    warnings.push(...problems, ...checkInputs(manifest as Manifest, planner, variables).map(locate));
    refuseErrors(warnings);
    edited = { ...recording.definition, manifest: manifest as Manifest, experts, variables };
  }
  const [difference] = await differencesFrom(parts, recording, edited);
  const decisions = policy ? await changedDecisions(parts, recording, policy) : [];
  const matches = difference === undefined && decisions.length === 0;
  return { runId: run.id, status: run.state.status, matches, ...(difference && { difference }), decisions, warnings };
}

/** A file is read into memory, so that the host's store is neither needed nor changed. */
async function locate({ settings, services }: Parts, runs: Runs, source: string): Promise<[Store, StoredRun]> {
  const file = resolve(settings.cwd, source);
  const isFile = !runIdSchema.safeParse(source).success || (source.includes(".") && existsSync(file));
  // A file comes after a run of that very id, and before `last` or a prefix.
  const search = existsSync(file) ? runs.lookUp : runs.find;
  const stored = isFile ? undefined : await search(source);
  if (stored) return [services.store, stored];
  const store = memoryStore();
  return [store, (await store.get(await importRun(store, file, runs.tenant))) as StoredRun];
}

export async function recordingOf(store: Store, runId: string, use: "replayed" | "forked"): Promise<Recording> {
  const recording = await readRecording(store, runId);
  const { dryRun, open } = recording.definition;
  if (!dryRun && !(open && use === "forked")) return recording;
  const why = dryRun ? "is a dry run" : "has no steps";
  throw new ReinsError("INVALID_INPUT", `Run ${runId} ${why}, so it cannot be ${use}.`, {
    hint: dryRun ? "Run it without --dry-run first." : undefined,
  });
}

/** The recorded variables that an edited manifest still has. */
export function declaredIn(manifest: Manifest, recorded: JsonObject, warnings: Problem[]): JsonObject {
  const declared = new Set(manifest.variables?.map(({ key }) => key));
  for (const key of Object.keys(recorded).filter((name) => !declared.has(name))) {
    warnings.push({
      severity: "warning",
      message: `The recorded variable "${key}" is no longer declared, and is left out.`,
    });
  }
  return Object.fromEntries(Object.entries(recorded).filter(([key]) => declared.has(key)));
}

export async function differencesFrom(
  { settings, services, runtimes }: Parts,
  recording: Recording,
  edited: Definition | undefined,
  everyStep = false,
): Promise<Difference[]> {
  // A client made an open run's calls, so only their decisions can be gone over again.
  if (recording.definition.open) return [];
  const secrets = services.secretsFor(recording.definition.principal);
  const borrowed = {
    conditions: services.conditions,
    limits: services.limits,
    secrets,
    policy: settings.policy,
    isolate: services.calls.isolate,
    artifactLimits: services.code.artifactLimits,
    scratch: memoryStore,
    runtime: runtimes.bare,
  };
  return replayRun(borrowed, recording, edited, everyStep);
}

async function policyOf({ settings }: Parts, given: Policy | string): Promise<Policy> {
  const { value, problems } =
    typeof given === "string" ? await loadPolicy(resolve(settings.cwd, given)) : parseValue(policySchema, given);
  refuseErrors(problems);
  return value as Policy;
}

const strictness = { allow: 0, ask: 1, deny: 2 };
/** Any other rule, such as a cap or the application's `authorize`, would have had its say under every policy. */
const policyRule = /^(runtime|safety|rules)\b/;

async function changedDecisions(parts: Parts, recording: Recording, policy: Policy): Promise<ChangedDecision[]> {
  const { services, storage } = parts;
  const settings = { ...parts.settings, policy, options: { ...parts.settings.options, authorize: undefined } };
  const { authorize } = createGovernance(settings, {
    conditions: services.conditions,
    confinement: async () => ({ ...(await confinementOf(settings, storage.paths)), ...pastPlace(recording) }),
  });
  const { runId, definition } = recording;
  const { principal } = definition;
  const envelopes = await services.calls.envelopes(principal);
  const changed: ChangedDecision[] = [];
  for (const { path, stepId, tool, input, facts, decision: recorded } of pastCalls(recording)) {
    const replayed = await authorize({ runId, tool, input, facts, principal, envelopes });
    const shift = strictness[replayed.decision] - strictness[recorded.decision];
    if (shift === 0 || (shift < 0 && !policyRule.test(recorded.rule))) continue;
    const call = `${tool.id} ${JSON.stringify(input).slice(0, 200)}`;
    const message = `${path}: ${call}: ${recorded.decision} (${recorded.rule}) would be ${replayed.decision} (${replayed.rule}).`;
    changed.push({ path, stepId, tool: tool.id, input, recorded, replayed, message });
  }
  return changed;
}
