// The runs that wait for a counter, and the order in which they are served.
import type { AgentPrincipal } from "@reins/core";
import { sha256 } from "@reins/engine";
import type { ValueStore } from "../setup/values.ts";
import type { Counter, Subject } from "./counter.ts";
import { idOf } from "./counter-store.ts";
import { waiterPrefix } from "./keys.ts";

/** Each is a value of its own, so that a long line does not slow the counter down. */
export interface Waiter {
  runId: string;
  createdAt: number;
  /** Its quotas are looked up afresh, since the operator may have raised them. */
  principal: AgentPrincipal;
  subject: Subject;
  needs: "place" | "spend";
  /** A message under this key of its inbox makes the run due. */
  inboxKey: string;
  wokenAt?: number;
}

export type StoredWaiter = Waiter & { version: string };
type InLine = Pick<Waiter, "runId" | "createdAt" | "principal">;

/** How long a place is kept for a run that was woken. After that the run is still due, but holds nobody up. */
const keptForMs = 30_000;
const turnsRemembered = 200;

export function hasMissedTurn({ wokenAt }: Waiter, now: number): boolean {
  return wokenAt !== undefined && now - wokenAt >= keptForMs;
}

/** A digest, so that the host's counter keeps no tenant's name once its runs have ended. */
function turnOf(tenant: string | undefined): string {
  return sha256(tenant ?? "").slice(0, 8);
}

/** Only the host's counter is shared between tenants. */
export function noteTurn(counter: Counter, tenant: string | undefined): void {
  if (counter.subject.per !== "host") return;
  const turn = turnOf(tenant);
  counter.turns = [...counter.turns.filter((other) => other !== turn), turn].slice(-turnsRemembered);
}

/**
 * A tenant's runs go oldest first, and tenants take turns: first the one with the fewest runs at work, and among equals
 * the one that was served longest ago.
 */
export function inOrder<Run extends InLine>(runs: Run[], counter: Counter): Run[] {
  const ahead = new Map<string | undefined, number>();
  for (const { tenant, hasPlace } of counter.holders) {
    if (hasPlace) ahead.set(tenant, (ahead.get(tenant) ?? 0) + 1);
  }

  const tenants = new Set(runs.map(({ principal }) => principal.tenant));
  const lastTurns = new Map([...tenants].map((tenant) => [tenant, counter.turns.indexOf(turnOf(tenant))]));

  const oldestFirst = runs.toSorted((a, b) => a.createdAt - b.createdAt || (a.runId < b.runId ? -1 : 1));
  const ranked = oldestFirst.map((run) => {
    const { tenant } = run.principal;
    const round = ahead.get(tenant) ?? 0;
    ahead.set(tenant, round + 1);
    return { run, round, lastTurn: lastTurns.get(tenant) ?? -1 };
  });
  return ranked.sort((a, b) => a.round - b.round || a.lastTurn - b.lastTurn).map(({ run }) => run);
}

function keyOf(subject: Subject, runId = ""): string {
  return `${waiterPrefix}${idOf(subject)}:${runId}`;
}

export async function getWaiter(store: ValueStore, subject: Subject, runId: string): Promise<StoredWaiter | undefined> {
  const stored = await store.getValue(keyOf(subject, runId));
  return stored && { ...JSON.parse(stored.value), version: stored.version };
}

export async function listWaiters(
  store: ValueStore,
  { subject, tenant }: { subject?: Subject; tenant?: string } = {},
): Promise<StoredWaiter[]> {
  const values = await store.listValues({ prefix: subject ? keyOf(subject) : waiterPrefix, tenant });
  return values.map(({ value, version }) => ({ ...JSON.parse(value), version }));
}

/** With a `version`, it changes only that one. */
export async function saveWaiter(store: ValueStore, { version, ...waiter }: Waiter & { version?: string }) {
  const key = keyOf(waiter.subject, waiter.runId);
  await store.setValue({ key, tenant: waiter.principal.tenant, value: JSON.stringify(waiter) }, version);
}

/** Without a `version`, whichever is there. */
export async function removeWaiter(
  store: ValueStore,
  { subject, runId, version }: Pick<Waiter, "subject" | "runId"> & { version?: string },
): Promise<void> {
  const key = keyOf(subject, runId);
  if (version !== undefined) return void (await store.removeValue(key, version));
  for (let stored = await store.getValue(key); stored; stored = await store.getValue(key)) {
    if (await store.removeValue(key, stored.version)) return;
  }
}
