import type { Quota } from "@reins/core";
import type { QuotaUsage } from "../api/quotas.ts";
import { withoutUndefined } from "../without-undefined.ts";
import type { QuotaContext } from "./context.ts";
import { type Counter, emptyCounter, noSpend, periodAt, placesTaken, reservedIn } from "./counter.ts";
import { idOf } from "./counter-store.ts";
import { listWaiters } from "./line.ts";
import { holdsAnything, reclaim } from "./reclaim.ts";

const widestFirst = ["host", "tenant", "principal"];

function usageOf(counter: Counter, quota: Quota, waiting: number, now: number): QuotaUsage {
  const { per, period: periodMs, ...limits } = quota;
  const { tenant, principal } = counter.subject;
  const period = periodMs === undefined ? undefined : periodAt(counter, periodMs, now);
  return {
    per,
    ...withoutUndefined({ tenant, principal, periodMs }),
    ...(period && { resetsAt: new Date(period.endsAt).toISOString() }),
    limits,
    used: { ...(period?.spent ?? noSpend), concurrentRuns: placesTaken(counter) },
    reserved: { ...(period ? reservedIn(counter) : noSpend) },
    waiting,
  };
}

function sortKeyOf({ subject: { per, tenant = "", principal } }: Counter): string {
  return [widestFirst.indexOf(per), tenant, principal?.id, principal?.actsFor].join("\n");
}

/** A tenant sees its own counters and its principals', and not the host's. */
export async function quotaUsage(context: QuotaContext, tenant: string | undefined): Promise<QuotaUsage[]> {
  const { store, clock, counters, fixed } = context;
  const found = new Map<string, Counter>();
  for (const counter of await counters.list(tenant)) {
    found.set(idOf(counter.subject), await reclaim(context, counter, counter.holders.filter(holdsAnything)));
  }

  const lines = Map.groupBy(await listWaiters(store, { tenant }), ({ subject }) => idOf(subject));
  for (const [id, [first]] of lines) {
    if (!first || found.has(id) || (tenant !== undefined && first.subject.per === "host")) continue;
    const applied = await context.appliedTo(first.principal).catch(() => []);
    found.set(id, { ...emptyCounter(first.subject), quotas: applied.flatMap(({ quotas }) => quotas) });
  }

  // A quota that nobody has used yet is shown too.
  for (const { per } of fixed ?? []) {
    const isShown = [...found.values()].some(({ subject }) => subject.per === per);
    if (isShown || (tenant !== undefined && per === "host")) continue;
    found.set(idOf({ per, tenant }), emptyCounter({ per, tenant }));
  }

  const sorted = [...found].sort(([, a], [, b]) => (sortKeyOf(a) < sortKeyOf(b) ? -1 : 1));
  return sorted.flatMap(([id, counter]) =>
    (fixed ?? counter.quotas)
      .filter(({ per }) => per === counter.subject.per)
      .map((quota) => usageOf(counter, quota, lines.get(id)?.length ?? 0, clock.now())),
  );
}
