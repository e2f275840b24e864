// Notifications that are not yet sent. Each is a named value that points at an event and holds none of its text. It is
// stored before its event, so whatever is in a journal and has no entry here has been sent.
import type { NotifyConfig, StoredValue } from "@reins/core";
import { sha256 } from "@reins/engine";
import type { ValueStore } from "../setup/values.ts";

export interface Unsent {
  runId: string;
  /** Tells the run from a later one with the same id. */
  createdAt: number;
  /** Where the event is, if its commit was made. */
  position: number;
  type: string;
  failures: number;
  /** By the host's clock. */
  notBefore: number;
  /** The process that is sending it, until `notBefore`. */
  holder?: string;
}

export type Entry = Unsent & Pick<StoredValue, "key" | "tenant" | "version">;

const entryPrefix = "notification/";

/** By the URL as it is written, so that a variable's new value still gets what the old one refused. */
function prefixOf({ url, format = "json" }: NotifyConfig): string {
  return `${entryPrefix}${sha256(`${format} ${url}`).slice(0, 16)}/`;
}

/** An entry that an earlier attempt left for the same place serves for this event too. */
export async function addEntry(
  store: ValueStore,
  target: NotifyConfig,
  unsent: Unsent,
  tenant?: string,
): Promise<void> {
  const key = `${prefixOf(target)}${unsent.runId}/${unsent.createdAt}/${unsent.position}/${unsent.type}`;
  await store.setValue({ key, tenant, value: JSON.stringify(unsent) }, undefined);
}

/** In the order of each run's events. */
export async function listEntries(store: ValueStore, target: NotifyConfig, runId?: string): Promise<Entry[]> {
  const values = await store.listValues({ prefix: prefixOf(target) + (runId === undefined ? "" : `${runId}/`) });
  const entries = values.map(({ value, ...stored }): Entry => ({ ...JSON.parse(value), ...stored }));
  return entries.sort((a, b) => a.position - b.position);
}

/** Gives nothing if another process changed it first. */
export async function changeEntry(
  store: ValueStore,
  entry: Entry,
  changes: Partial<Unsent>,
): Promise<Entry | undefined> {
  const { key, tenant, version, ...unsent } = { ...entry, ...changes };
  const written = await store.setValue({ key, tenant, value: JSON.stringify(unsent) }, version);
  return written === undefined ? undefined : { ...entry, ...changes, version: written };
}

/** Those of a receiver that is no longer configured are never sent, so they are removed once their runs are. */
export async function removeOrphanedEntries(store: ValueStore, tenant: string | undefined): Promise<void> {
  for (const { key, value, version } of await store.listValues({ prefix: entryPrefix, tenant })) {
    const { runId } = JSON.parse(value) as Unsent;
    if (!(await store.get(runId))) await store.removeValue(key, version);
  }
}
