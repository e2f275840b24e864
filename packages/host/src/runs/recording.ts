// What replaying and forking share: reading a run's record, and comparing a definition with it.
import { type Difference, type JsonObject, type Manifest, type Problem, ReinsError, type Store } from "@reins/core";
import { type Definition, type Recording, readRecording, replayRun } from "@reins/engine";
import { memoryStore } from "@reins/store-memory";
import type { Parts } from "../setup/parts.ts";

export async function recordingOf(store: Store, runId: string, use: "replayed" | "forked"): Promise<Recording> {
  const recording = await readRecording(store, runId);
  const { dryRun, open } = recording.definition;
  if (dryRun) {
    throw new ReinsError("INVALID_INPUT", `Run ${runId} is a dry run, so it cannot be ${use}.`, {
      hint: "Run it without --dry-run first.",
    });
  }
  if (open && use === "forked") {
    throw new ReinsError("INVALID_INPUT", `Run ${runId} has no steps, so it cannot be forked.`);
  }
  return recording;
}

/** The recorded variables that an edited manifest still declares. Adds a warning for each of the others. */
export function variablesStillDeclared(manifest: Manifest, recorded: JsonObject, warnings: Problem[]): JsonObject {
  const declared = new Set(manifest.variables?.map(({ key }) => key));
  for (const key of Object.keys(recorded).filter((name) => !declared.has(name))) {
    warnings.push({
      severity: "warning",
      message: `The recorded variable "${key}" is no longer declared, and is left out.`,
    });
  }
  return Object.fromEntries(Object.entries(recorded).filter(([key]) => declared.has(key)));
}

/**
 * Replays the recorded definition, or an `edited` one. Gives the first difference or, with `everyStep`, the first in
 * each top-level step.
 */
export async function differencesFrom(
  { settings, services, runtimes }: Parts,
  recording: Recording,
  edited: Definition | undefined,
  { everyStep = false }: { everyStep?: boolean } = {},
): Promise<Difference[]> {
  // An open run has no steps to run again: its client made the calls.
  if (recording.definition.open) return [];

  const replayServices = {
    conditions: services.conditions,
    limits: services.limits,
    secrets: services.secretsFor(recording.definition.principal),
    policy: settings.policy,
    isolate: services.calls.isolate,
    artifactLimits: services.code.artifactLimits,
    scratch: memoryStore,
    runtime: runtimes.unconfigured,
  };
  return replayRun(replayServices, recording, edited, everyStep);
}
