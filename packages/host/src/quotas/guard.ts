// One attempt's use of the quotas: its places, its reservations, and its turn in line if it has to wait.
import { type Quota, ReinsError, storeErrors } from "@reins/core";
import {
  createLimiter,
  type GuardedAttempt,
  Halt,
  type PlannedCall,
  type QuotaGuard,
  sleep,
  suspend,
  unlessAborted,
} from "@reins/engine";
import type { Applied, QuotaContext } from "./context.ts";
import {
  type Counter,
  type Exhausted,
  type HolderId,
  larger,
  type NextCall,
  placeLimitOf,
  release,
  reserve,
  settle,
  spendLimits,
  spendOf,
  type Total,
} from "./counter.ts";
import { noteTurn, removeWaiter, saveWaiter, type Waiter } from "./line.ts";
import { exhaustedMessage, tooSmallError, unpricedError } from "./messages.ts";
import { admit } from "./places.ts";
import { reclaim } from "./reclaim.ts";

const firstPollMs = 10;
const slowestPollMs = 250;
/** A call that waits for others' reservations looks for crashed runs at every so many polls. */
const pollsPerReclaim = 4;

function periodsOf(quotas: Quota[]): number[] {
  return [...new Set(quotas.flatMap(({ period }) => period ?? []))];
}

function refuseIfTooLarge({ subject, quotas }: Applied, call: PlannedCall): void {
  for (const quota of quotas) {
    for (const { limit, measure } of spendLimits) {
      const max = quota[limit] ?? Infinity;
      const least = call.estimate[measure] > max ? call.least()[measure] : 0;
      if (least > max) throw tooSmallError(subject, quota, limit, least);
    }
  }
}

export function createGuard(context: QuotaContext, { lease, definition, ledger, flush }: GuardedAttempt): QuotaGuard {
  const { store, clock, counters } = context;
  const { runId, fence } = lease;
  const { principal } = definition;
  const isFirstAttempt = ledger.attempts === 0;
  const inboxKey = `quota:${ledger.length}`;
  /** The run's calls that wait go in order. */
  const oneAtATime = createLimiter(1);
  /** Settled reservations that a counter may still have, since the write to it is under way or has failed. */
  const released = new Set<number>();
  let reservations = 0;
  let blocked: (Pick<Waiter, "subject" | "needs"> & { until?: number }) | undefined;
  let hasLeft = false;

  let asked: Promise<Applied[]> | undefined;
  const allApplied = (): Promise<Applied[]> => (asked ??= context.appliedTo(principal));
  const withPeriods = async (): Promise<Applied[]> =>
    (await allApplied()).filter(({ quotas }) => periodsOf(quotas).length > 0);
  const idIn = ({ quotas }: Applied): HolderId => ({
    runId,
    fence,
    tenant: principal.tenant,
    periods: periodsOf(quotas),
  });
  const createdAt = async (): Promise<number> => (await store.get(runId))?.createdAt ?? clock.now();

  /** Only what is durable is counted. A reply that a crash takes back is asked for, and counted, again. */
  async function recorded(): Promise<Total> {
    const total = spendOf(ledger.usage);
    await flush();
    return total;
  }

  async function count(): Promise<void> {
    const ids = [...released];
    try {
      const total = await recorded();
      for (const applied of await withPeriods()) {
        await counters.update(applied.subject, (counter) => settle(counter, idIn(applied), total, ids, clock.now()));
      }
      for (const id of ids) released.delete(id);
    } catch {
      // The journal has the usage, so the next call counts it, or the attempt's end, or whoever finds the run dead.
    }
  }

  async function refuseUnpriced(model: string): Promise<void> {
    const quotas = (await allApplied()).flatMap((applied) => applied.quotas);
    if (quotas.some(({ maxCostUsd }) => maxCostUsd !== undefined)) throw unpricedError(model);
  }

  function waitForPeriod({ subject }: Applied, exhausted: Exhausted): Halt {
    blocked = { subject, needs: "spend", until: exhausted.endsAt };
    return suspend("quota", exhaustedMessage(subject, exhausted), new Date(exhausted.endsAt).toISOString());
  }

  async function reserveIn(applied: Applied, next: NextCall, signal: AbortSignal) {
    const { subject, quotas } = applied;
    const id = idIn(applied);
    for (let polls = 0; ; polls++) {
      const settled = [...released];
      const total = await recorded();
      signal.throwIfAborted();
      const outcome = await counters.update(subject, (counter: Counter) => {
        if (hasLeft) return "replaced";
        counter.quotas = quotas;
        settle(counter, id, total, settled, clock.now());
        const result = reserve(counter, id, { ...next, quotas, total }, clock.now());
        if (result === "reserved") noteTurn(counter, id.tenant);
        return result;
      });
      if (outcome === "reserved") return;
      if (outcome === "replaced") throw new Halt({ type: "store-failed", error: storeErrors.leaseLost(runId) });
      if (outcome !== "busy") throw waitForPeriod(applied, outcome);

      if (polls % pollsPerReclaim === pollsPerReclaim - 1) {
        const counter = await counters.get(subject);
        const reserving = counter.holders.filter((holder) => holder.reservations.length > 0);
        await reclaim(context, counter, reserving);
      }
      await sleep(Math.min(firstPollMs * 2 ** polls, slowestPollMs) * (0.5 + Math.random()), signal);
    }
  }

  async function leaveLine(): Promise<void> {
    if (isFirstAttempt) return;
    for (const { subject } of await allApplied()) await removeWaiter(store, { subject, runId });
  }

  async function giveBack(): Promise<void> {
    const total = await recorded();
    for (const applied of await allApplied()) {
      await counters.update(applied.subject, (counter) => release(counter, idIn(applied), total, clock.now()));
    }
    await leaveLine();
  }

  return {
    count,
    refuseUnpriced,

    async enter() {
      const limited = (await allApplied()).filter(({ quotas }) => placeLimitOf(quotas) < Infinity);
      for (const applied of limited) {
        const refusal = await admit(context, applied, idIn(applied), {
          runId,
          principal,
          createdAt: await createdAt(),
        });
        if (refusal === undefined) continue;
        // Only its client can continue an open run, so it gets no turn in line.
        if (!definition.open) blocked = { subject: applied.subject, needs: "place" };
        else if (isFirstAttempt) throw new ReinsError("QUOTA_FULL", refusal, { hint: "Open it when a run has ended." });
        throw suspend("quota", refusal);
      }
      await leaveLine();
    },

    async reserve(call, signal) {
      if (!call.isPriced) await refuseUnpriced(call.model);
      const counting = await withPeriods();
      for (const applied of counting) refuseIfTooLarge(applied, call);

      const id = reservations++;
      function settleCall(): Promise<void> {
        released.add(id);
        return count();
      }
      const reserving = oneAtATime(async () => {
        const reservation = { id, spend: larger(call.estimate, ledger.largestCall) };
        for (const applied of counting) {
          await reserveIn(applied, { reservation, assumed: larger(call.least(), ledger.largestCall) }, signal);
        }
      });
      try {
        await unlessAborted(signal, reserving);
      } catch (error) {
        // An earlier counter may have it, and a write that is under way may yet add it.
        void reserving.then(settleCall, settleCall);
        throw error;
      }
      return settleCall;
    },

    async leave(isSuspended) {
      hasLeft = true;
      // If this fails, the lease is about to end, and the next run that lacks room takes everything back.
      await giveBack().catch(() => {});
      if (!blocked || !isSuspended) return undefined;

      const { subject, needs, until } = blocked;
      try {
        await removeWaiter(store, { subject, runId });
        await saveWaiter(store, { runId, createdAt: await createdAt(), principal, subject, needs, inboxKey });
        return { at: until, keys: [inboxKey] };
      } catch {
        // Nobody would wake it, so it is due at once, and tries again.
        return { at: 0, keys: [] };
      }
    },
  };
}
