import { randomUUID } from "node:crypto";
import {
  type Claim,
  type Commit,
  dueTimeOf,
  type Lease,
  type NewRun,
  type RunState,
  type Store,
  type StoredRun,
  type StoredValue,
  storeErrors,
} from "@reins/core";

interface Entry {
  run: NewRun;
  state: RunState;
  updatedAt: number;
  fence: number;
  held?: { holder: string; expiresAt: number };
  records: string[];
  blobs: Map<string, Uint8Array>;
  inbox: Map<string, string>;
}

/** A store that lasts as long as the object. Closing it keeps its runs, so that another host can open them. */
export function memoryStore(): Store {
  const entries = new Map<string, Entry>();
  /** The due time of each run that has one. */
  const dueTimes = new Map<Entry, number>();
  const values = new Map<string, StoredValue>();
  const watchers = new Set<{ runId: string; changed: () => void }>();

  function existing(runId: string): Entry {
    const entry = entries.get(runId);
    if (!entry) throw storeErrors.runNotFound(runId);
    return entry;
  }

  function heldBy(lease: Lease): Entry {
    const entry = existing(lease.runId);
    if (entry.fence !== lease.fence || entry.held?.holder !== lease.holder) throw storeErrors.leaseLost(lease.runId);
    return entry;
  }

  function updateDueTime(entry: Entry): void {
    const time = dueTimeOf(entry.state, entry.inbox);
    if (time === undefined) dueTimes.delete(entry);
    else dueTimes.set(entry, time);
  }

  function notifyWatchers(runId: string): void {
    for (const watcher of watchers) {
      if (watcher.runId === runId) queueMicrotask(() => watchers.has(watcher) && watcher.changed());
    }
  }

  return {
    paths: () => [],
    async create(run, claim, first) {
      if (entries.has(run.id)) throw storeErrors.runExists(run.id);
      const entry: Entry = {
        run: { ...run },
        state: first.state,
        updatedAt: 0,
        fence: 0,
        records: [],
        blobs: new Map(),
        inbox: new Map(),
      };
      const lease = grantLease(entry, claim);
      apply(entry, first);
      entries.set(run.id, entry);
      updateDueTime(entry);
      notifyWatchers(run.id);
      return lease;
    },
    async acquire(runId, claim, replacing) {
      const entry = existing(runId);
      if (isLive(entry) && entry.fence !== replacing) throw storeErrors.runBusy(runId);
      return grantLease(entry, claim);
    },
    async append(lease, commit) {
      const entry = heldBy(lease);
      apply(entry, commit);
      if (commit.state) updateDueTime(entry);
      notifyWatchers(lease.runId);
    },
    async renew(lease) {
      extendLease(heldBy(lease), lease);
    },
    async read(runId, from = 0, limit = Infinity) {
      return entries.get(runId)?.records.slice(from, from + limit) ?? [];
    },
    async blob(runId, hash) {
      return entries.get(runId)?.blobs.get(hash)?.slice();
    },
    async get(runId) {
      const entry = entries.get(runId);
      return entry && summarize(entry);
    },
    async list({ status, tenant, owner, updatedBefore = Infinity, onlyPending, limit } = {}) {
      return [...entries.values()]
        .filter((entry) => (status?.includes(entry.state.status) ?? true) && entry.updatedAt < updatedBefore)
        .filter((entry) => tenant === undefined || entry.run.tenant === tenant)
        .filter((entry) => owner === undefined || (entry.run.owner ?? owner) === owner)
        .filter((entry) => !onlyPending || entry.state.pending.length > 0)
        .reverse()
        .sort((a, b) => b.run.createdAt - a.run.createdAt)
        .slice(0, limit)
        .map(summarize);
    },
    async due({ now, tenant, limit }) {
      return [...dueTimes]
        .filter(([entry, time]) => time <= now && (tenant === undefined || entry.run.tenant === tenant))
        .sort(([, a], [, b]) => a - b)
        .slice(0, limit)
        .map(([entry]) => summarize(entry));
    },
    async post(runId, key, message) {
      const entry = existing(runId);
      if (entry.inbox.has(key)) return false;
      entry.inbox.set(key, message);
      updateDueTime(entry);
      notifyWatchers(runId);
      return true;
    },
    async inbox(runId) {
      return new Map(entries.get(runId)?.inbox);
    },
    async remove(runId) {
      if (isLive(existing(runId))) throw storeErrors.runBusy(runId);
      dueTimes.delete(existing(runId));
      entries.delete(runId);
      notifyWatchers(runId);
    },
    async getValue(key) {
      return structuredClone(values.get(key));
    },
    async listValues({ prefix = "", tenant } = {}) {
      const found = [...values.values()].filter(({ key }) => key.startsWith(prefix));
      return structuredClone(found.filter((value) => tenant === undefined || value.tenant === tenant));
    },
    async setValue({ key, tenant, value }, expected) {
      if (values.get(key)?.version !== expected) return undefined;
      const version = randomUUID();
      values.set(key, { key, ...(tenant !== undefined && { tenant }), value, version });
      return version;
    },
    async removeValue(key, expected) {
      return values.get(key)?.version === expected && values.delete(key);
    },
    watch(runId, changed) {
      const watcher = { runId, changed };
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
    async close() {},
  };
}

function isLive({ held }: Entry): boolean {
  return held !== undefined && held.expiresAt > Date.now();
}

function extendLease(entry: Entry, { holder, ttlMs }: Claim): void {
  entry.held = { holder, expiresAt: Date.now() + ttlMs };
}

function grantLease(entry: Entry, claim: Claim): Lease {
  extendLease(entry, claim);
  entry.fence++;
  return { runId: entry.run.id, holder: claim.holder, ttlMs: claim.ttlMs, fence: entry.fence };
}

function apply(entry: Entry, commit: Commit): void {
  if (commit.position !== entry.records.length) throw storeErrors.leaseLost(entry.run.id);
  if (commit.records.some((record) => record.includes("\n"))) throw storeErrors.notOneLine();
  if (commit.state) {
    entry.state = structuredClone(commit.state);
    entry.updatedAt = Date.now();
  }
  for (const record of commit.records) entry.records.push(record);
  for (const [hash, content] of commit.blobs ?? []) entry.blobs.set(hash, new Uint8Array(content));
  if (commit.release) entry.held = undefined;
}

function summarize(entry: Entry): StoredRun {
  const { run, updatedAt, state, records, held, fence } = entry;
  const lease = held && { lease: { holder: held.holder, fence, live: isLive(entry) } };
  return { ...run, updatedAt, state: structuredClone(state), length: records.length, ...lease };
}
