import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf, ReinsError, storeErrors } from "@reins/core";
import { createDatabase, logLengthFor, openExisting, upgrade } from "./database.ts";
import { sharedWrites } from "./shared-writes.ts";
import { needsSnapshot, versionOf } from "./snapshot.ts";

const lockWaitMs = 5000;
const mostUrgentShared = 1000;
/** Primary result codes, from sqlite3.h. */
const result = { error: 1, busy: 5, readOnly: 8, ioError: 10, corrupt: 11, full: 13, protocol: 15, notADatabase: 26 };

export interface Sql {
  /** Returns how many rows changed. */
  run(text: string, ...values: SQLInputValue[]): number;
  get<Row>(text: string, ...values: SQLInputValue[]): Row | undefined;
  all<Row>(text: string, ...values: SQLInputValue[]): Row[];
}

/**
 * Each method runs `work` in one transaction, and gives `undefined` if the store does not exist. `write` and `create`
 * upgrade a store of an earlier format with it, so one that is only read stays as it is. They share the transaction with
 * others that are ready, and may run `work` more than once.
 */
export interface Connection {
  read<T>(work: (sql: Sql) => T): Promise<T | undefined>;
  write<T>(work: (sql: Sql) => T): Promise<T | undefined>;
  /** For a small write that must not wait behind the others. */
  writeFirst<T>(work: (sql: Sql) => T): Promise<T | undefined>;
  /** Writes, making the store first if need be. */
  create<T>(work: (sql: Sql) => T): Promise<T>;
  /** Checkpoints the write-ahead log, as far as other processes allow, to give freed space back to the disk. */
  shrink(): Promise<void>;
  /** Writes the file anew from its live rows. */
  rebuild(): Promise<void>;
  /** As `shrink`, but waits for other processes' reads, and rejects if the log still cannot be emptied. */
  emptyLog(): Promise<void>;
  /** Finishes the writes that are waiting first. */
  close(): Promise<void>;
}

export function lazyConnection(file: string): Connection {
  let db: DatabaseSync | undefined;
  /** Once damage has been seen, nothing more is read or written until the store is closed. */
  let damage: unknown;
  /** Set while `db` is a snapshot: the version of the files that it shows. */
  let snapshotOf: string | undefined;
  let isUpgraded = false;
  let logLength = logLengthFor(1);
  const statements = new Map<string, StatementSync>();

  function prepared(text: string): StatementSync {
    db ??= createDatabase(file);
    const statement = statements.get(text) ?? db.prepare(text);
    statements.set(text, statement);
    return statement;
  }

  const sql: Sql = {
    run: (text, ...values) => Number(prepared(text).run(...values).changes),
    get: <Row>(text: string, ...values: SQLInputValue[]) => prepared(text).get(...values) as Row | undefined,
    all: <Row>(text: string, ...values: SQLInputValue[]) => prepared(text).all(...values) as Row[],
  };

  function transact<T>(begin: string, work: (sql: Sql) => T): T {
    sql.run(begin);
    try {
      const value = work(sql);
      sql.run("COMMIT");
      return value;
    } finally {
      if (db?.isTransaction) db.exec("ROLLBACK");
    }
  }

  function fitLogTo(count: number): void {
    const wanted = logLengthFor(count);
    if (wanted !== logLength) db?.exec(wanted);
    logLength = wanted;
  }

  function transactWrite<T>(work: (sql: Sql) => T, count: number): T {
    const value = transact("BEGIN IMMEDIATE", () => {
      fitLogTo(count);
      if (db && !isUpgraded) upgrade(db, file);
      return work(sql);
    });
    isUpgraded = true;
    return value;
  }

  function disconnect(): void {
    isUpgraded = false;
    logLength = logLengthFor(1);
    statements.clear();
    db?.close();
    db = undefined;
    snapshotOf = undefined;
  }

  function connect(): void {
    snapshotOf = needsSnapshot(file) ? versionOf(file) : undefined;
    db = openExisting(file, snapshotOf !== undefined);
    // No store exists yet. If this process creates one, its writes must not look like a stale snapshot and be retried.
    if (!db) snapshotOf = undefined;
  }

  function isStale(): boolean {
    return snapshotOf !== undefined && snapshotOf !== versionOf(file);
  }

  /** Tries again while another process holds the lock, or has changed the files under a snapshot. */
  async function withRetries<T>(attempt: () => T): Promise<T> {
    const deadline = performance.now() + lockWaitMs;
    for (;;) {
      if (damage) throw damage;
      try {
        if (!db) connect();
        const value = attempt();
        if (!isStale()) return value;
        throw new Error("it keeps changing while it is read");
      } catch (error) {
        // What an outdated snapshot gives, even an error, says nothing about the store.
        const wasStale = isStale();
        if (wasStale) disconnect();
        const mayRetry = wasStale || isLocked(error);
        if (!mayRetry || performance.now() > deadline) {
          const explained = explain(file, error);
          if (hasCode(explained, "STORE_DAMAGED")) damage = explained;
          throw explained;
        }
      }
      await sleep(Math.random() * 20);
    }
  }

  function writeIfExists<T>(work: (sql: Sql) => T, count: number): Promise<T | undefined> {
    return withRetries(() => db && transactWrite(work, count));
  }

  const writes = sharedWrites<Sql>(writeIfExists);
  const urgent = sharedWrites<Sql>(writeIfExists, mostUrgentShared);
  const creations = sharedWrites<Sql>((work, count) => withRetries(() => transactWrite(work, count)));

  return {
    read: (work) => withRetries(() => db && transact("BEGIN", work)),
    write: writes.add,
    writeFirst: urgent.add,
    create: creations.add,
    shrink: () => withRetries(() => db?.exec("PRAGMA wal_checkpoint(TRUNCATE)")),
    rebuild: () => withRetries(() => db?.exec("VACUUM")),
    emptyLog: () =>
      withRetries(() => {
        // A checkpoint says in its result that it was blocked, where any other statement would throw.
        const isBlocked = db && sql.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy;
        if (isBlocked) throw Object.assign(new Error("The log is being read."), { errcode: result.busy });
      }),
    async close() {
      await Promise.all([creations.settled(), writes.settled(), urgent.settled()]);
      disconnect();
      damage = undefined;
    },
  };
}

function resultOf(error: unknown): number | undefined {
  return error instanceof Error && "errcode" in error ? Number(error.errcode) & 0xff : undefined;
}

function isLocked(error: unknown): boolean {
  return resultOf(error) === result.busy || resultOf(error) === result.protocol;
}

function explain(file: string, error: unknown): ReinsError {
  if (ReinsError.is(error)) return error;
  if (isLocked(error)) {
    const reason = `another process has kept it locked for ${lockWaitMs / 1000} seconds`;
    return storeErrors.unavailable(
      file,
      reason,
      "Close the program that holds it. Then try again, or resume the run if it had started.",
    );
  }
  switch (resultOf(error)) {
    // The statements are fixed, so a plain SQL error means that a table or a column has gone.
    case result.error:
    case result.corrupt:
    case result.notADatabase:
      return storeErrors.damaged(file, messageOf(error));
    case result.readOnly:
      return storeErrors.unavailable(
        file,
        "it is read-only",
        "To change it, make its folder and the files in it writable. If the disk is read-only, copy the folder to another.",
      );
    case result.full:
    case result.ioError:
      return storeErrors.unavailable(
        file,
        messageOf(error),
        "Check the disk's free space. Then try again, or resume the run if it had started.",
      );
    default:
      return storeErrors.unavailable(file, messageOf(error), "Check that the path names a file that you may write.");
  }
}
