import { setTimeout as delay } from "node:timers/promises";
import { dueTimeOf, hasCode, ReinsError, type Store, type StoredRun } from "@reins/core";
import { cancelKey } from "../context/inbox.ts";
import type { RunServices, Services } from "../context/services.ts";
import { encode, hydrate } from "../journal/codec.ts";
import { ownerDigestOf } from "../journal/earlier-run.ts";
import { type History, readDefinition, readHistory } from "../journal/history.ts";
import { isHeld, newClaim, releaseLease, takeLease } from "../journal/lease.ts";
import { emptyLedger, tally } from "../journal/ledger.ts";
import { type BodyOf, type Definition, journalFormat, toEvent } from "../journal/record.ts";
import { isKeptHere } from "../journal/renewals.ts";
import type { Entry } from "../journal/tree.ts";
import { inheritedBlobs } from "../replay/fork.ts";
import { approvalsOf } from "./answers.ts";
import { type Attempt, type ResumeOptions, runAttempt } from "./attempt.ts";
import type { Ending } from "./ending.ts";

/**
 * Records a run's definition. With `start`, this worker keeps the lease. Otherwise any worker may resume the run.
 */
async function create(services: RunServices, id: string, wanted: Definition, start: boolean) {
  const blobs = await inheritedBlobs(services.store, wanted);
  const artifacts = (wanted.fork ?? wanted.files) && [...blobs.keys()];
  const secrets = services.secretsFor(wanted.principal);
  const json = secrets.stringify({ type: "created", format: journalFormat, definition: wanted, artifacts });
  const record = { key: "", time: services.clock.now(), body: JSON.parse(json) as BodyOf<"created"> };
  const { definition } = record.body;
  const owner = ownerDigestOf(definition.principal);
  const lease = await services.store.create(
    { id, name: definition.name, tenant: definition.principal.tenant, owner, createdAt: record.time },
    newClaim(services.limits.leaseMs),
    {
      position: 0,
      records: [encode(record, json, blobs)],
      blobs,
      state: { status: "running", pending: [] },
      release: !start,
    },
  );
  const history: History = { definition, root: {}, ledger: emptyLedger(), last: { ...record, position: 0 } };
  tally(history.ledger, history.last);
  return { lease, history };
}

export async function startRun(
  services: Services,
  id: string,
  definition: Definition,
  options: ResumeOptions = {},
): Promise<Attempt> {
  const { lease, history } = await create(services, id, definition, true);
  return runAttempt(services, lease, history, options);
}

/** Creates a run for another worker to take up with `resumeRun`. */
export async function submitRun(services: RunServices, id: string, definition: Definition): Promise<void> {
  await create(services, id, definition, false);
}

export async function resumeRun(services: Services, run: StoredRun, options: ResumeOptions = {}): Promise<Attempt> {
  const { store } = services;
  if (isOver(run)) return pastAttempt(store, run.id, (await readHistory(store, run.id)).last);
  const lease = await takeLease(store, run, services.limits.leaseMs);
  let history: History;
  try {
    history = await readHistory(store, run.id);
  } catch (error) {
    await releaseLease(store, lease);
    throw error;
  }
  const { type } = history.last.body;
  if (type !== "run.completed" && type !== "run.cancelled") return runAttempt(services, lease, history, options);
  // Another worker finished it between the look and the lease.
  await releaseLease(store, lease);
  return pastAttempt(store, run.id, history.last);
}

export function isOver({ state }: StoredRun): boolean {
  return state.status === "completed" || state.status === "cancelled";
}

/** A run that is over gives its last event again, and records nothing. */
async function pastAttempt(store: Store, id: string, last: Entry): Promise<Attempt> {
  const ending = toEvent(id, await hydrate(store, id, last)) as Ending;
  async function* events(): AsyncGenerator<Ending> {
    yield ending;
  }
  return { id, events, ending: Promise.resolve(ending), interrupt() {}, nudge() {} };
}

/**
 * Asks the run's worker to stop, or records the cancellation itself if there is none. `posted` lets a local worker
 * hear at once.
 */
export async function cancelRun(services: Services, run: StoredRun, by?: string, posted?: () => void): Promise<void> {
  const { store } = services;
  if (run.state.status !== "completed") await store.post(run.id, cancelKey, JSON.stringify({ by }));
  posted?.();
  for (let now: StoredRun | undefined = run; now && now.state.status !== "cancelled"; now = await store.get(run.id)) {
    if (now.state.status === "completed") {
      throw new ReinsError("RUN_FINISHED", `Run ${run.id} has already completed, so there is nothing to cancel.`);
    }
    try {
      if (isHeld(now) || isKeptHere(store, now)) await delay(50);
      else await (await resumeRun(services, now)).ending;
    } catch (error) {
      if (!hasCode(error, "RUN_BUSY", "LEASE_LOST")) throw error;
    }
  }
}

/**
 * Cancels a stopped run, as it was seen, because the run `continuedBy` takes its conversation over. A resume needs the
 * same lease, so only one of the two goes ahead. Unlike `cancelRun`, this never stops a run that is at work.
 */
export async function endForFollowUp(services: Services, run: StoredRun, continuedBy: string): Promise<void> {
  const { store } = services;
  if (isOver(run)) return;
  const lease = await takeLease(store, run, services.limits.leaseMs);
  let history: History;
  try {
    history = await readHistory(store, run.id);
    if (history.ledger.length !== run.length) {
      throw new ReinsError("RUN_BUSY", `Run ${run.id} went on while it was about to be continued.`, {
        hint: `See how it stands with \`reins show ${run.id}\`, and try again.`,
      });
    }
    await store.post(run.id, cancelKey, JSON.stringify({ continuedBy }));
  } catch (error) {
    await releaseLease(store, lease);
    throw error;
  }
  await runAttempt(services, lease, history, {}).ending;
}

/** The id of the run that cancelled this one by continuing it. */
export async function followUpThatEnded(store: Store, { id, state }: StoredRun): Promise<string | undefined> {
  if (state.status !== "cancelled") return undefined;
  return JSON.parse((await store.inbox(id, [cancelKey])).get(cancelKey) ?? "{}").continuedBy;
}

/** Refuses to resume a run whose conversation has gone on without it. */
export async function refuseIfContinued(store: Store, run: StoredRun): Promise<void> {
  const { id } = run;
  const continuedBy = await followUpThatEnded(store, run);
  if (continuedBy === undefined) return;
  throw new ReinsError("RUN_FINISHED", `Run ${id} was continued by run ${continuedBy}, so it cannot be resumed.`, {
    hint: `Go on from there, with \`--continue ${continuedBy}\`.`,
  });
}

/** Whether resuming would get the run any further, with nothing more from a person. */
export async function isReady(store: Store, run: StoredRun, now: number): Promise<boolean> {
  if (!(await hasWhatItWaitsFor(store, run, now))) return false;
  // A journal that cannot be read is for the resume to report.
  return !(await readDefinition(store, run.id).catch(() => undefined))?.open;
}

async function hasWhatItWaitsFor(store: Store, run: StoredRun, now: number): Promise<boolean> {
  const { status, suspension, wake } = run.state;
  if ((status !== "running" && status !== "suspended") || isHeld(run) || isKeptHere(store, run)) return false;
  if (status === "running" || suspension?.reason === "interrupted") return true;
  if (wake) {
    const inbox = wake.keys.length > 0 ? await store.inbox(run.id, wake.keys) : undefined;
    return (dueTimeOf(run.state, inbox) ?? Infinity) <= now;
  }
  // An earlier version suspended it.
  if (suspension?.reason === "rate-limit" && Date.parse(suspension.until ?? "") <= now) return true;
  return (await approvalsOf(store, run)).answered.length > 0;
}
