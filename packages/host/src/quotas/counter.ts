// The counter of one tenant, principal or host, and the changes to it. Nothing here does I/O.
import type { Quota, Usage } from "@reins/core";
import type { Spend } from "@reins/engine";

/** Whose counter it is. */
export interface Subject {
  per: Quota["per"];
  tenant?: string;
  principal?: { id: string; actsFor?: string };
}

/** A run's whole usage so far. */
export interface Total extends Spend {
  /** Calls that may have been billed, and gave no usage. */
  unreportedCalls?: number;
}

/** One attempt at a run, as a counter knows it. */
export interface Holder {
  runId: string;
  /** That of the attempt's lease. */
  fence: number;
  tenant?: string;
  /** The lengths of the periods that its spending counts in. */
  periods: number[];
  /**
   * How much of the run's total is counted, from its first model call on. Only what the journal holds beyond this is
   * ever added, so it does not matter who counts, or how often.
   */
  counted?: Total;
  /** What each of its unreported calls counts as. If they were free, stopping calls just before their end would be too. */
  assumed?: Spend;
  hasPlace: boolean;
  reservations: { id: number; spend: Spend }[];
}

export interface NextCall {
  reservation: Holder["reservations"][number];
  /** What it counts as if it gives no usage. */
  assumed?: Spend;
}

export type HolderId = Pick<Holder, "runId" | "fence" | "tenant" | "periods">;

export interface Counter {
  subject: Subject;
  /** As they were last applied. Only for showing, since a function's answer cannot be had without a principal. */
  quotas: Quota[];
  /** The latest period of each length. */
  periods: { length: number; endsAt: number; spent: Spend }[];
  holders: Holder[];
  /** The tenants that last got a place or made a call, as `turnOf` names them, the latest last. */
  turns: string[];
}

/** A limit that is reached, until its period ends. */
export interface Exhausted {
  quota: Quota;
  limit: "maxCostUsd" | "maxTotalTokens";
  used: number;
  endsAt: number;
}

export const noSpend: Spend = { totalTokens: 0, costUsd: 0 };
export const spendLimits = [
  { limit: "maxCostUsd", measure: "costUsd" },
  { limit: "maxTotalTokens", measure: "totalTokens" },
] as const;
/** Ten calls of $0.10 add up to a little less than $1. */
const roundingError = 1e-9;

export function emptyCounter(subject: Subject): Counter {
  return { subject, quotas: [], periods: [], holders: [], turns: [] };
}

export function spendOf({ totalTokens, costUsd = 0, unreportedCalls }: Usage): Total {
  return { totalTokens, costUsd, unreportedCalls };
}

function sum(a: Spend, b: Spend): Spend {
  return { totalTokens: a.totalTokens + b.totalTokens, costUsd: a.costUsd + b.costUsd };
}

export function larger(a: Spend, b: Spend): Spend {
  return { totalTokens: Math.max(a.totalTokens, b.totalTokens), costUsd: Math.max(a.costUsd, b.costUsd) };
}

/** A machine whose clock is behind joins the period that another has begun. */
export function periodAt(counter: Counter, length: number, now: number): Counter["periods"][number] {
  const latest = counter.periods.find((period) => period.length === length && period.endsAt > now);
  return latest ?? { length, endsAt: (Math.floor(now / length) + 1) * length, spent: noSpend };
}

export function reservedIn({ holders }: Counter): Spend {
  return holders.flatMap(({ reservations }) => reservations.map(({ spend }) => spend)).reduce(sum, noSpend);
}

/** Of the limits that the spending and `extra` reach, the one that lasts longest. */
export function exhaustedOf(counter: Counter, quotas: Quota[], now: number, extra = noSpend): Exhausted | undefined {
  const reached = quotas.flatMap((quota) => {
    if (quota.period === undefined) return [];
    const { spent, endsAt } = periodAt(counter, quota.period, now);
    return spendLimits
      .filter(({ limit, measure }) => spent[measure] + extra[measure] >= (quota[limit] ?? Infinity) - roundingError)
      .map(({ limit, measure }) => ({ quota, limit, used: spent[measure], endsAt }));
  });
  return reached.sort((a, b) => b.endsAt - a.endsAt)[0];
}

export function placeLimitOf(quotas: Quota[]): number {
  return Math.min(...quotas.map(({ concurrentRuns = Infinity }) => concurrentRuns));
}

export function placesTaken({ holders }: Counter): number {
  return holders.filter(({ hasPlace }) => hasPlace).length;
}

function holderOf({ holders }: Counter, runId: string): Holder | undefined {
  return holders.find((holder) => holder.runId === runId);
}

/** The attempt's entry, which takes over what an earlier one has not counted. Nothing if a later one is there. */
function claim(counter: Counter, id: HolderId): Holder | undefined {
  const known = holderOf(counter, id.runId);
  if (known && known.fence >= id.fence) return known.fence === id.fence ? known : undefined;
  const holder = { ...id, counted: known?.counted, assumed: known?.assumed, hasPlace: false, reservations: [] };
  counter.holders = [...counter.holders.filter((other) => other !== known), holder];
  return holder;
}

function count(counter: Counter, holder: Holder, total: Total, now: number): void {
  const { counted, assumed = noSpend } = holder;
  if (!counted) return;
  const latest = larger(counted, total);
  const unreportedBefore = counted.unreportedCalls ?? 0;
  const unreportedCalls = Math.max(unreportedBefore, total.unreportedCalls ?? 0);
  const addedTo = (measure: keyof Spend): number =>
    latest[measure] - counted[measure] + (unreportedCalls - unreportedBefore) * assumed[measure];
  const added = { totalTokens: addedTo("totalTokens"), costUsd: addedTo("costUsd") };
  holder.counted = { ...latest, unreportedCalls };
  if (added.totalTokens === 0 && added.costUsd === 0) return;

  for (const length of holder.periods) {
    const period = periodAt(counter, length, now);
    const others = counter.periods.filter((other) => other.length !== length);
    counter.periods = [...others, { ...period, spent: sum(period.spent, added) }];
  }
}

/** `total` is always the run's whole usage so far, and must be durable. `released` names reservations. */
export function settle(counter: Counter, id: HolderId, total: Total, released: number[], now: number): void {
  const holder = holderOf(counter, id.runId) && claim(counter, id);
  if (!holder) return;
  count(counter, holder, total, now);
  holder.reservations = holder.reservations.filter((reservation) => !released.includes(reservation.id));
}

/** Takes a place if more than `ahead` are free. */
export function takePlace(counter: Counter, id: HolderId, limit: number, ahead: number): boolean {
  const holder = claim(counter, id);
  if (holder && placesTaken(counter) + ahead < limit) holder.hasPlace = true;
  return holder?.hasPlace ?? false;
}

/**
 * A call may start while the spending and the calls in flight are below every limit. So if no call costs more than
 * it reserved, only the last one passes a limit.
 */
export function reserve(
  counter: Counter,
  id: HolderId,
  { quotas, total, reservation, assumed = noSpend }: NextCall & { quotas: Quota[]; total: Total },
  now: number,
): Exhausted | "reserved" | "busy" | "replaced" {
  const holder = claim(counter, id);
  if (!holder) return "replaced";
  holder.counted ??= total;
  count(counter, holder, total, now);

  const exhausted = exhaustedOf(counter, quotas, now);
  if (exhausted) return exhausted;
  if (exhaustedOf(counter, quotas, now, reservedIn(counter))) return "busy";
  holder.reservations.push(reservation);
  holder.assumed = larger(holder.assumed ?? noSpend, assumed);
  return "reserved";
}

/**
 * Counts the rest of an attempt's spending, and frees what it holds. One that `mayGoOn`, since it has only been silent,
 * stays known, so that nothing of it is counted again.
 */
export function release(counter: Counter, id: HolderId, total: Total, now: number, mayGoOn = false): void {
  const holder = holderOf(counter, id.runId);
  if (!holder || holder.fence > id.fence) return;
  count(counter, holder, total, now);
  holder.hasPlace = false;
  holder.reservations = [];
  if (!mayGoOn) counter.holders = counter.holders.filter((other) => other !== holder);
}

/** Drops the periods that have ended, and says whether anything is left to keep. */
export function tidy(counter: Counter, now: number): boolean {
  counter.periods = counter.periods.filter(({ endsAt }) => endsAt > now);
  return counter.periods.length > 0 || counter.holders.length > 0 || counter.turns.length > 0;
}
