import { setTimeout as delay } from "node:timers/promises";
import { type Message, ReinsError, type RunEvent, type Store, type StoredRun } from "@reins/core";
import {
  type Attempt,
  approvalsOf,
  type Ending,
  findArtifact,
  type History,
  hydrate,
  isHeld,
  isQueued,
  keptAnswersOf,
  nameOf,
  readBlob,
  readHistory,
  storedEvents,
  transcriptOf,
} from "@reins/engine";
import type { RunDetail, RunResult } from "../api/run.ts";
import type { RunSummary } from "../api/summary.ts";
import { collectDeltas } from "./deltas.ts";

const followPollMs = 100;
const watchedPollMs = 2000;

export function summaryOf(run: StoredRun): RunSummary {
  const { id, name, tenant, state, createdAt, updatedAt } = run;
  return {
    ...{ id, name, ...(tenant !== undefined && { tenant }), status: state.status },
    abandoned: state.status === "running" && !isHeld(run) && !isQueued(run),
    ...(isQueued(run) && { queued: true }),
    ...(state.suspension && { suspension: state.suspension }),
    ...{ createdAt: new Date(createdAt).toISOString(), updatedAt: new Date(updatedAt).toISOString() },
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
  return { status: "suspended", runId, reason, message, ...(until && { until }), approvals, usage };
}

function stepStatus({ root, last }: History, id: string): RunDetail["steps"][number]["status"] {
  const slot = root.children?.get(nameOf(id));
  const ended = slot?.result?.body.type;
  if (ended) return ended === "step.completed" ? "completed" : ended === "step.skipped" ? "skipped" : "failed";
  if (!slot?.intent) return "pending";
  return last.body.type === "run.failed" ? "failed" : "started";
}

export async function detailOf(store: Store, run: StoredRun): Promise<RunDetail> {
  const history = await readHistory(store, run.id);
  const { ledger, definition } = history;
  const { body } = await hydrate(store, run.id, history.last);
  const summary = summaryOf(run);
  const { usage, requests } = ledger;
  // The next attempt will record these, but there may never be one.
  if (summary.abandoned && requests.size > 0) usage.unreportedCalls = (usage.unreportedCalls ?? 0) + requests.size;
  const keptAnswers = await keptAnswersOf(store, run);
  return {
    ...summary,
    attempts: ledger.attempts,
    usage,
    approvals: (await approvalsOf(store, run)).open,
    ...(keptAnswers.length > 0 && { keptAnswers }),
    ...(definition.open && { open: true }),
    ...(definition.fork && { forkedFrom: { runId: definition.fork.runId, stepId: definition.fork.stepId } }),
    ...(body.type === "run.completed" && { output: body.output }),
    ...(body.type === "run.failed" && { error: body.error }),
    steps: definition.manifest.steps.map(({ id, type }) => ({ id, type, status: stepStatus(history, id) })),
  };
}

export async function* followEvents(
  store: Store,
  runId: string,
  { after = 0, follow, signal }: { after?: number; follow?: boolean; signal?: AbortSignal },
  liveAttempt?: () => Attempt | undefined,
): AsyncGenerator<RunEvent> {
  // An event's position is never below its `seq`, so nothing before that position need be read.
  const cursor = { position: after, after };
  let changed = new AbortController();
  const unwatch = follow ? store.watch?.(runId, () => changed.abort()) : undefined;
  const deltas = liveAttempt && collectDeltas(() => changed.abort());
  try {
    while (!signal?.aborted) {
      changed = new AbortController();
      deltas?.attach(liveAttempt?.());
      const run = follow ? await store.get(runId) : undefined;
      // An attempt holds the run a moment before it records that it is running.
      const goesOn = run && (run.state.status === "running" || isHeld(run));
      for await (const event of storedEvents(store, runId, cursor)) {
        if (deltas) yield* deltas.before(cursor.position - 1);
        yield event;
      }
      if (deltas) yield* deltas.before(cursor.position);
      if (!goesOn) return;
      const woken = signal ? AbortSignal.any([signal, changed.signal]) : changed.signal;
      await delay(unwatch ? watchedPollMs : followPollMs, undefined, { signal: woken }).catch(() => {});
    }
  } finally {
    unwatch?.();
    deltas?.attach(undefined);
  }
}

export async function artifactOf(store: Store, runId: string, reference: string): Promise<Uint8Array> {
  const artifact = findArtifact((await readHistory(store, runId)).ledger.artifacts, reference);
  if (artifact) return readBlob(store, runId, artifact.id);
  throw new ReinsError("ARTIFACT_NOT_FOUND", `Run ${runId} has no artifact ${JSON.stringify(reference)}.`, {
    hint: `\`reins artifacts ${runId}\` lists those that it has.`,
  });
}

/** The conversation of a finished run's last task, for another run to go on from. */
export async function conversationOf(store: Store, run: StoredRun): Promise<Message[]> {
  let task: Extract<RunEvent, { type: "task.started" }> | undefined;
  let events: RunEvent[] = [];
  for await (const event of storedEvents(store, run.id, { position: 0 })) {
    if (event.childId !== undefined) continue;
    if (event.type === "task.started") [task, events] = [event, []];
    // A model call below its turn is a summary for the context manager, not part of the conversation.
    else if (event.stepId === task?.stepId && (event.type !== "model.completed" || event.path?.endsWith("]")))
      events.push(event);
  }
  if (task && run.state.status === "completed") return [...task.messages, ...transcriptOf(events)];
  const why = task ? `is ${run.state.status}` : "has no conversation";
  throw new ReinsError("INVALID_INPUT", `Run ${run.id} ${why}, so it cannot be continued.`, {
    hint: howToFinish(run) ?? "Ask without --continue, which starts a new conversation.",
  });
}

function howToFinish({ id, state: { status } }: StoredRun): string | undefined {
  if (status === "cancelled" || status === "completed") return undefined;
  if (status === "failed") return `Finish it first, as \`reins show ${id}\` advises, or ask without --continue.`;
  if (status === "suspended") return `Finish it first: \`reins show ${id}\` says what it waits for.`;
  return `Finish it first with \`reins resume ${id}\`, unless it is still at work.`;
}
