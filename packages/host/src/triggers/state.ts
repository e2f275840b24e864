// What the daemons of one store share about a trigger. Each change is a compare-and-set, so they need no leader.
import { randomBytes } from "node:crypto";
import type { StoredRun, TriggerConfig } from "@reins/core";
import type { TriggerFiring } from "../api/triggers.ts";
import type { ValueStore } from "../setup/values.ts";
import { isDeliveredRunId } from "./run-ids.ts";

export interface Trigger extends TriggerConfig {
  name: string;
}

export interface TriggerState {
  salt: string;
  /** The pattern and the time zone for which `cursor` was first set. */
  schedule?: string;
  /** Every firing up to this time has been claimed or passed over. */
  cursor?: number;
  /** A firing that is claimed, and whose run may not exist yet. Any daemon finishes it. */
  claimed?: { time: number; runId: string };
  lastRunId?: string;
  last?: TriggerFiring;
}

export interface Versioned {
  state: TriggerState;
  version: string;
}

const statePrefix = "trigger/";
const prunedPrefix = "pruned-delivery/";
/** Senders try again for a few days. */
const rememberedForMs = 90 * 24 * 60 * 60_000;

export function triggersOf({ triggers = {} }: { triggers?: Record<string, TriggerConfig> }): Trigger[] {
  return Object.entries(triggers).map(([name, trigger]) => ({ ...trigger, name }));
}

export function scheduleNameOf({ cron, timezone = "UTC" }: Trigger): string {
  return `${cron} ${timezone}`;
}

export function overlapOf({ missed, overlap }: Trigger): NonNullable<Trigger["overlap"]> {
  return overlap ?? (missed === "all" ? "wait" : "skip");
}

export async function isUnfinished(store: ValueStore, trigger: Trigger, runId: string | undefined): Promise<boolean> {
  const run = runId === undefined ? undefined : await store.get(runId);
  if (!run || run.tenant !== trigger.principal?.tenant) return false;
  return run.state.status === "running" || run.state.status === "suspended";
}

function keyOf({ name, principal }: Trigger): string {
  return `${statePrefix}${name}/${principal?.tenant ?? ""}`;
}

export async function readState(store: ValueStore, trigger: Trigger): Promise<Versioned | undefined> {
  const stored = await store.getValue(keyOf(trigger));
  return stored && { state: JSON.parse(stored.value), version: stored.version };
}

/** False if another process changed it first. */
export async function writeState(
  store: ValueStore,
  trigger: Trigger,
  state: TriggerState,
  expected: string | undefined,
): Promise<boolean> {
  const value = { key: keyOf(trigger), tenant: trigger.principal?.tenant, value: JSON.stringify(state) };
  return (await store.setValue(value, expected)) !== undefined;
}

/** Creates the state if there is none. */
export async function openState(store: ValueStore, trigger: Trigger): Promise<Versioned> {
  for (;;) {
    const found = await readState(store, trigger);
    if (found) return found;
    await writeState(store, trigger, { salt: randomBytes(16).toString("hex") }, undefined);
  }
}

/** The runs of the firings that are still claimed. If one were pruned, the next daemon would start it again. */
export async function claimedRunIds(store: ValueStore): Promise<string[]> {
  const states = await store.listValues({ prefix: statePrefix });
  return states.flatMap(({ value }) => (JSON.parse(value) as TriggerState).claimed?.runId ?? []);
}

/** Before a delivery's run is pruned, so that the same delivery still starts nothing. Only its id is kept. */
export async function rememberDelivery(store: ValueStore, { id, tenant }: StoredRun, now: number): Promise<void> {
  if (isDeliveredRunId(id)) await store.setValue({ key: prunedPrefix + id, tenant, value: String(now) }, undefined);
}

export async function forgetOldDeliveries(store: ValueStore, tenant: string | undefined, now: number): Promise<void> {
  for (const { key, value, version } of await store.listValues({ prefix: prunedPrefix, tenant })) {
    if (now - Number(value) >= rememberedForMs) await store.removeValue(key, version);
  }
}

export async function wasDelivered(store: ValueStore, runId: string): Promise<boolean> {
  // In this order, since prune remembers a run before it removes it.
  return Boolean((await store.get(runId)) ?? (await store.getValue(prunedPrefix + runId)));
}
