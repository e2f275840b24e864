// Turns what the store holds about a run into the values that the host's API returns.
import { type ErrorInfo, ReinsError, type Store, type StoredRun } from "@reins/core";
import {
  approvalsOf,
  decode,
  type Ending,
  findArtifact,
  followUpThatEnded,
  type History,
  hydrate,
  isHeld,
  isQueued,
  keptAnswersOf,
  nameOf,
  readBlob,
  readHistory,
} from "@reins/engine";
import type { RunDetail, RunResult } from "../api/run.ts";
import type { RunSummary } from "../api/summary.ts";
import { choiceAfter } from "./choice.ts";
import { moveRequestsOf } from "./move.ts";

const maxRecordsOfCancelling = 100;

export function summaryOf(run: StoredRun): RunSummary {
  const { id, name, tenant, state, createdAt, updatedAt } = run;
  const isInQueueOfHost = state.queuedUnder === run.lease?.fence && isHeld(run);
  return {
    id,
    name,
    ...(tenant !== undefined && { tenant }),
    status: state.status,
    abandoned: state.status === "running" && !isHeld(run) && !isQueued(run),
    ...((isQueued(run) || isInQueueOfHost) && { queued: true }),
    ...(state.suspension && { suspension: state.suspension }),
    ...(state.waits && { waits: state.waits }),
    ...(state.wake?.at ? { dueAt: new Date(state.wake.at).toISOString() } : undefined),
    ...(state.usage && { usage: state.usage }),
    createdAt: new Date(createdAt).toISOString(),
    updatedAt: new Date(updatedAt).toISOString(),
  };
}

export async function resultOf(store: Store, ending: Ending): Promise<RunResult> {
  const { runId, usage } = ending;
  if (ending.type === "run.completed") return { status: "completed", runId, output: ending.output, usage };
  if (ending.type === "run.failed") return { status: "failed", runId, error: ending.error, usage };
  if (ending.type === "run.cancelled") return { status: "cancelled", runId, usage };

  const { reason, message, until } = ending;
  const run = await store.get(runId);
  const approvals = run ? (await approvalsOf(store, run)).open : [];
  const waits = run?.state.waits;
  return {
    status: "suspended",
    runId,
    reason,
    message,
    ...(until && { until }),
    approvals,
    ...(waits && { waits }),
    usage,
  };
}

function stepStatus({ root }: History, id: string, hasFailed: boolean): RunDetail["steps"][number]["status"] {
  const slot = root.children?.get(nameOf(id));
  const resultType = slot?.result?.body.type;
  if (resultType === "step.completed") return "completed";
  if (resultType === "step.skipped") return "skipped";
  if (resultType) return "failed";

  if (!slot?.intent) return "pending";
  return hasFailed ? "failed" : "started";
}

/** Why the run's last attempt failed. Cancelling a failed run, as a follow-up does, does not hide that. */
async function failureOf(store: Store, runId: string, { ledger, last }: History): Promise<ErrorInfo | undefined> {
  const hasStopped = last.body.type === "run.failed" || last.body.type === "run.cancelled";
  if (!hasStopped || ledger.lastFailure === 0) return undefined;
  const since = (await store.read(runId, ledger.lastFailure, maxRecordsOfCancelling)).map((line) =>
    decode(runId, line),
  );
  const [failure] = since;
  if (!failure || since.some(({ body }) => body.type === "run.resumed")) return undefined;
  const { body } = await hydrate(store, runId, failure);
  return body.type === "run.failed" ? body.error : undefined;
}

export async function detailOf(store: Store, run: StoredRun, now: number): Promise<RunDetail> {
  const history = await readHistory(store, run.id);
  const { ledger, definition } = history;
  const { body } = await hydrate(store, run.id, history.last);
  const summary = summaryOf(run);

  const { usage, requests } = ledger;
  // Model requests that were in flight when the worker died may have been billed. The next attempt would record them
  // as unreported, but there may never be a next attempt.
  if (summary.abandoned && requests.size > 0) usage.unreportedCalls = (usage.unreportedCalls ?? 0) + requests.size;

  const error = await failureOf(store, run.id, history);
  const continuedBy = await followUpThatEnded(store, run);
  const chosen = choiceAfter([definition, ...moveRequestsOf(history)]);
  const keptAnswers = await keptAnswersOf(store, run);
  return {
    ...summary,
    attempts: ledger.attempts,
    usage,
    approvals: (await approvalsOf(store, run, now)).open,
    ...(keptAnswers.length > 0 && { keptAnswers }),
    ...(definition.continues && { continues: definition.continues.runId }),
    ...(continuedBy !== undefined && { continuedBy }),
    ...((chosen.runtime ?? chosen.model) !== undefined && { chosen }),
    ...(definition.comparison && { comparison: definition.comparison.id }),
    ...(definition.open && { open: true }),
    ...(definition.fork && { forkedFrom: { runId: definition.fork.runId, stepId: definition.fork.stepId } }),
    ...(body.type === "run.completed" && { output: body.output }),
    ...(error && { error }),
    steps: definition.manifest.steps.map(({ id, type }) => ({
      id,
      type,
      status: stepStatus(history, id, error !== undefined),
    })),
  };
}

export async function artifactOf(store: Store, runId: string, reference: string): Promise<Uint8Array> {
  const artifact = findArtifact((await readHistory(store, runId)).ledger.artifacts, reference);
  if (artifact) return readBlob(store, runId, artifact.id);
  throw new ReinsError("ARTIFACT_NOT_FOUND", `Run ${runId} has no artifact ${JSON.stringify(reference)}.`, {
    hint: `\`reins artifacts ${runId}\` lists those that it has.`,
  });
}
