// Reads how the runs of a comparison stand. All of it is in their journals, so it is right after a resume too.
import { isJsonObject, ReinsError, type StoredRun } from "@reins/core";
import { type Definition, type History, hydrate, nameOf, readDefinition, readHistory } from "@reins/engine";
import type { RunChanges } from "../api/changes.ts";
import type { ComparedRun, Comparison } from "../api/comparison.ts";
import { moveRequestsOf } from "../runs/move.ts";
import { detailOf } from "../runs/views.ts";
import type { Parts } from "../setup/parts.ts";
import { withoutUndefined } from "../without-undefined.ts";

export const checkStepId = "check";
/** A test runner prints its verdict last. `trace` has the whole. */
const maxCheckOutput = 4000;

type Recorded = NonNullable<Definition["comparison"]>;
export type Member = Recorded["members"][number];

/** The runs that the caller may see. */
export interface Members {
  lookUp(runId: string): Promise<StoredRun | undefined>;
  changes(runId: string): Promise<RunChanges>;
}

export async function comparisonOf(parts: Parts, members: Members, run: StoredRun): Promise<Comparison> {
  const { comparison, variables } = await readDefinition(parts.services.store, run.id);
  if (!comparison) {
    throw new ReinsError("COMPARISON_NOT_FOUND", `Run ${run.id} is not part of a comparison.`, {
      hint: "`reins compare` starts one.",
    });
  }
  return {
    id: comparison.id,
    text: String(variables.query),
    ...(typeof variables.check === "string" && { check: variables.check }),
    runs: await comparedRuns(parts, members, comparison),
  };
}

export async function comparedRuns(parts: Parts, members: Members, comparison: Recorded): Promise<ComparedRun[]> {
  const rows = await Promise.all(comparison.members.map((member) => rowOf(parts, members, comparison.id, member)));
  return rows.filter((row) => row !== undefined);
}

async function rowOf(parts: Parts, members: Members, id: string, member: Member): Promise<ComparedRun | undefined> {
  const { store, clock } = parts.services;
  const { runtime, runId } = member;
  if (runId === undefined) {
    const usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
    return { runtime, status: "failed", files: [], usage, durationMs: 0, error: member.error };
  }

  const run = await members.lookUp(runId);
  const history = run && (await readHistory(store, runId));
  // Once a run is pruned, another may be given its id.
  if (!run || history?.definition.comparison?.id !== id) return undefined;

  const { status, usage, output, error, suspension } = await detailOf(store, run, clock.now());
  const { folders } = await members.changes(runId);
  const movedTo = moveRequestsOf(history).findLast((request) => request.runtime)?.runtime;
  return {
    runtime,
    runId,
    status,
    files: folders.flatMap(({ files }) => files),
    usage,
    durationMs: history.ledger.workedMs,
    ...withoutUndefined({
      check: await checkOf(parts, runId, history),
      output: typeof output === "string" ? output : undefined,
      error,
      suspension,
      movedTo: movedTo === runtime ? undefined : movedTo,
    }),
  };
}

async function checkOf({ services }: Parts, runId: string, { root }: History): Promise<ComparedRun["check"]> {
  const ended = root.children?.get(nameOf(checkStepId))?.result;
  const body = ended && (await hydrate(services.store, runId, ended)).body;
  if (body?.type === "step.failed") return { error: body.error };
  if (body?.type !== "step.completed" || !isJsonObject(body.output)) return undefined;

  const { exitCode, stdout, stderr, note } = body.output;
  const printed = [stdout, stderr, note].filter(Boolean).join("\n");
  return { exitCode: Number(exitCode), output: printed.slice(-maxCheckOutput).toWellFormed() };
}
