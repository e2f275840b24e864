import type { Approval, Suspension, Usage, Wait } from "../schemas/events.ts";

export type RunStatus = "running" | "suspended" | "completed" | "failed" | "cancelled";

/** A summary that the engine keeps beside the journal, so that a list of runs reads no journals. */
export interface RunState {
  status: RunStatus;
  suspension?: Suspension;
  /** Requested and not yet resolved in the journal. */
  pending: Approval[];
  /** The timers and waits for signals that have begun and not ended. Absent if there are none. */
  waits?: Wait[];
  /** What the run had used when it stopped. */
  usage?: Usage;
  /** For a suspended run: what lets it go on. Absent if an earlier version suspended it. */
  wake?: Wake;
  /** The fence of a lease whose holder has the run in its queue. Under a later lease, it means nothing. */
  queuedUnder?: number;
}

/** Whichever comes first wakes a suspended run. With neither, only a person's resume does. */
export interface Wake {
  at?: number;
  /** A message under any of these keys of its inbox. */
  keys: string[];
}

export interface NewRun {
  id: string;
  name: string;
  tenant?: string;
  /** A digest of its principal's identity. A store need not keep it, and a run of an earlier version has none. */
  owner?: string;
  /** Milliseconds since 1970, as all times in a store are. */
  createdAt: number;
}

export interface StoredRun extends NewRun {
  /** When its state was last set. */
  updatedAt: number;
  state: RunState;
  /** How many records the journal holds. */
  length: number;
  /** Absent once released. `live` is judged by the store's own clock. */
  lease?: { holder: string; fence: number; live: boolean };
}

/** A request for a lease: who wants it, and how long it stays live without a renewal. */
export interface Claim {
  holder: string;
  ttlMs: number;
}

/** The right to append. `fence` is a fencing token: it starts at 1, and is higher for each lease of a run. */
export interface Lease extends Claim {
  runId: string;
  fence: number;
}

/** Applied whole or not at all, and durable once the promise resolves. */
export interface Commit {
  /** The journal's length before this commit. */
  position: number;
  /** Single lines of JSON, opaque to the store. There may be none. */
  records: string[];
  /** Content by its SHA-256, in hexadecimal. Blobs belong to their run. */
  blobs?: Map<string, Uint8Array>;
  state?: RunState;
  release?: boolean;
}

export interface RunFilter {
  /** Any of these. */
  status?: RunStatus[];
  tenant?: string;
  /** Leaves out the runs that have another `owner`, but not those that have none. */
  owner?: string;
  updatedBefore?: number;
  /** Only runs whose state has `pending` approvals are wanted. A store may give the others too. */
  onlyPending?: boolean;
  limit?: number;
}

export interface DueFilter {
  /** The caller's time, which the store's own clock does not replace. */
  now: number;
  tenant?: string;
  limit?: number;
}

/** State that belongs to no run, such as a counter. Keys are shared by all tenants, and `tenant` says whose it is. */
export interface NamedValue {
  key: string;
  tenant?: string;
  /** Opaque to the store. */
  value: string;
}

export interface StoredValue extends NamedValue {
  /** New for each write. It never comes back, even if the key is removed and set again. */
  version: string;
}

/**
 * Keeps journals. Besides the codes named below, any method may reject with `STORE_UNAVAILABLE` (full, locked or
 * unreachable), `STORE_DAMAGED` or `STORE_TOO_NEW`; those that change a run reject with `RUN_NOT_FOUND`.
 */
export interface Store {
  /** Creates the run together with its first commit. Rejects with `RUN_EXISTS`. */
  create(run: NewRun, claim: Claim, first: Commit & { state: RunState }): Promise<Lease>;
  /** Rejects with `RUN_BUSY` while another lease is live, unless `replacing` is that lease's fence. */
  acquire(runId: string, claim: Claim, replacing?: number): Promise<Lease>;
  /**
   * Checks the fence and the position in the transaction that appends, and rejects with `LEASE_LOST` if either is
   * stale. A lease that has expired still holds until another is acquired.
   */
  append(lease: Lease, commit: Commit): Promise<void>;
  /** Makes the lease live for its `ttlMs` from now. Rejects with `LEASE_LOST`. */
  renew(lease: Lease): Promise<void>;
  /** Records from position `from`, counted from 0. */
  read(runId: string, from?: number, limit?: number): Promise<string[]>;
  blob(runId: string, hash: string): Promise<Uint8Array | undefined>;
  get(runId: string): Promise<StoredRun | undefined>;
  /** Newest first. */
  list(filter?: RunFilter): Promise<StoredRun[]>;
  /**
   * The runs whose `dueTimeOf` is `now` or earlier, earliest first, found without reading the others. A commit or a
   * post that makes a run due does so in the same transaction. Without it, the host reads every unfinished run.
   */
  due?(filter: DueFilter): Promise<StoredRun[]>;
  /** Leaves a message for a run, with no lease. The first under a key wins; false means that this one did not. */
  post(runId: string, key: string, message: string): Promise<boolean>;
  /** `only` says which keys the caller wants. A store may give the others too. */
  inbox(runId: string, only?: string[]): Promise<Map<string, string>>;
  /**
   * How many messages `inbox` would give for each of these runs. One with none may be left out. Without it, a host
   * polls the inbox of each live run. So it does if this gives nothing, as it should in a wrapper with another `inbox`.
   */
  inboxSizes?(runIds: string[]): Promise<Map<string, number> | undefined>;
  /** Removes the run, its blobs and its inbox. Rejects with `RUN_BUSY` while a lease is live. */
  remove(runId: string): Promise<void>;
  /** A store has all four methods for values, or none. */
  getValue?(key: string): Promise<StoredValue | undefined>;
  /** In no particular order. */
  listValues?(filter?: { prefix?: string; tenant?: string }): Promise<StoredValue[]>;
  /**
   * Compare-and-set: writes only if the key has the version `expected` or, given none, has no value. Gives the new
   * version once it is durable, or nothing if it did not write.
   */
  setValue?(value: NamedValue, expected: string | undefined): Promise<string | undefined>;
  /** False if the key does not have that version. */
  removeValue?(key: string, expected: string): Promise<boolean>;
  /** Erases what removed runs have left in the store's files. It may be slow, so it follows a batch of removals. */
  purge?(): Promise<void>;
  /** The same, where that is too disruptive for each `prune`. Only the erasure of a tenant calls it, after `purge`. */
  scrub?(): Promise<void>;
  /** Calls back when the run's journal or inbox may have changed. Without it, readers poll. Returns how to stop. */
  watch?(runId: string, changed: () => void): () => void;
  /** The absolute paths of its files and folders on this machine, existing or not. The host hides them from agents. */
  paths?(): string[];
  close(): Promise<void>;
}
