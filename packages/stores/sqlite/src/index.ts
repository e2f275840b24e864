import { createHash } from "node:crypto";
import { resolve } from "node:path";
import {
  type Claim,
  type Commit,
  dueTimeOf,
  hasCode,
  type Lease,
  messageOf,
  ReinsError,
  type Store,
  type StoredRun,
  storeErrors,
} from "@reins/core";
import { lazyConnection, type Sql } from "./connection.ts";
import { hasPending } from "./database.ts";
import { isIntact, packRecords, unpackRecords } from "./records.ts";
import { isFormat1, valueMethods } from "./values.ts";

interface LeaseRow {
  key: number;
  fence: number;
  holder: string | null;
  expires_at: number | null;
  length: number;
}

interface RunRow extends LeaseRow {
  id: string;
  name: string;
  tenant: string | null;
  /** Format 1 lacks it. */
  owner?: string | null;
  created_at: number;
  updated_at: number;
  state: string;
}

// A commit's `place` has the run's key in its high 32 bits, and the journal's length after it in the low 32.
const lastPosition = 2 ** 32 - 1;
const journalLength = `coalesce((SELECT max(place) FROM commits
  WHERE place BETWEEN key << 32 AND (key << 32) + ${lastPosition}) & ${lastPosition}, 0)`;
const length = `${journalLength} AS length`;
const appendIfHeld = `INSERT INTO commits SELECT (key << 32) | ?, ? FROM runs
  WHERE id = ? AND fence = ? AND holder = ? AND ${journalLength} = ?`;
const renewIfHeld = "UPDATE runs SET expires_at = ? WHERE id = ? AND fence = ? AND holder = ?";
const selectLease = `SELECT key, fence, holder, expires_at, ${length} FROM runs WHERE id = ?`;
const keyOfRun = "(SELECT key FROM runs WHERE id = ?)";
/** A row for each removal that no purge has followed yet. A store has this table from its first removal on. */
const createRemovals = "CREATE TABLE IF NOT EXISTS removals (number INTEGER PRIMARY KEY AUTOINCREMENT)";
const wakeIfAwaited = `UPDATE runs SET due_at = 0 WHERE key = ? AND status = 'suspended'
  AND ? IN (SELECT value FROM json_each(state, '$.wake.keys'))`;
const largestRebuiltInUse = 128 * 1024 * 1024;
const longJournal = 64;
const checkedForMs = 60_000;
const textRemains = "The runs are removed, but may still have text in the store.";

/** A store in one SQLite file, which processes on one machine can share. The first run creates the file. */
export function sqliteStore(file: string): Store {
  const path = resolve(file);
  const connection = lazyConnection(path);
  /** How far each long journal has been found intact lately. */
  let checked = { since: 0, lengths: new Map<string, number>() };

  async function change<T>(runId: string, work: (sql: Sql, run: LeaseRow) => T): Promise<T> {
    const done = await connection.write((sql) => {
      const run = sql.get<LeaseRow>(selectLease, runId);
      return run && { value: work(sql, run) };
    });
    if (!done) throw storeErrors.runNotFound(runId);
    return done.value;
  }

  function readRecords(sql: Sql, runId: string, from: number, limit: number): string[] {
    const run = sql.get<LeaseRow>(selectLease, runId);
    const end = Math.min(from + limit, run?.length ?? 0);
    if (!run || from >= end) return [];
    const commits = sql.all<{ after: number; records: Uint8Array }>(
      `SELECT place & ${lastPosition} AS after, records FROM commits WHERE place > ((? << 32) | ?)
       AND place <= (SELECT min(place) FROM commits WHERE place >= ((? << 32) | ?)) ORDER BY place`,
      run.key,
      from,
      run.key,
      end,
    );
    const found: string[] = [];
    for (const commit of commits) {
      const records = unpackRecords(commit.records);
      const next = from + found.length;
      const start = commit.after - (records?.length ?? 0);
      if (!records || start > next) {
        throw storeErrors.damaged(path, `record ${next} of run ${runId} is damaged or missing`);
      }
      for (const record of records.slice(next - start, end - start)) found.push(record);
    }
    return found;
  }

  /**
   * Checked before a resume takes its lease, so that nothing is written to a damaged file. A long journal that is
   * resumed again and again is checked whole only once a minute, and between that only for what is new.
   */
  function refuseDamagedJournal(sql: Sql, runId: string): void {
    if (performance.now() - checked.since > checkedForMs) checked = { since: performance.now(), lengths: new Map() };
    const commits = sql.all<{ after: number; records: unknown }>(
      `SELECT place & ${lastPosition} AS after, records FROM runs, commits
       WHERE id = ? AND place BETWEEN (key << 32) + ? AND (key << 32) + ${lastPosition} ORDER BY place`,
      runId,
      checked.lengths.get(runId) ?? 0,
    );
    if (!commits.every((commit) => isIntact(commit.records))) {
      throw storeErrors.damaged(path, `the journal of run ${runId} is damaged`);
    }
    const length = commits.at(-1)?.after ?? 0;
    if (length >= longJournal) checked.lengths.set(runId, length);
  }

  function summarize(row: RunRow): StoredRun {
    const { id, name, tenant, owner, holder, fence, length } = row;
    const run = {
      id,
      name,
      ...(tenant !== null && { tenant }),
      ...(owner && { owner }),
      createdAt: row.created_at,
      updatedAt: row.updated_at,
    };
    const lease = holder !== null && { lease: { holder, fence, live: isLive(row) } };
    try {
      return { ...run, state: JSON.parse(row.state), length, ...lease };
    } catch {
      throw storeErrors.damaged(path, `the state of run ${id} is damaged`);
    }
  }

  async function inbox(runId: string, only?: string[]): Promise<Map<string, string>> {
    const wanted = only ? "AND key IN (SELECT value FROM json_each(?))" : "";
    const rows = await connection.read((sql) =>
      sql.all<{ key: string; message: string }>(
        `SELECT key, message FROM inbox WHERE run = ${keyOfRun} ${wanted} ORDER BY rowid`,
        runId,
        ...(only ? [JSON.stringify(only)] : []),
      ),
    );
    return new Map(rows?.map((row) => [row.key, row.message]));
  }

  return {
    paths: () => ["", "-wal", "-shm", "-journal"].map((suffix) => path + suffix),
    create: (run, claim, first) =>
      connection.create((sql) => {
        const added = sql.get<LeaseRow>(
          `INSERT INTO runs (id, name, tenant, owner, created_at, updated_at, status, state, fence)
           VALUES (?, ?, ?, ?, ?, 0, '', '', 0)
           ON CONFLICT DO NOTHING RETURNING key, fence, holder, expires_at, 0 AS length`,
          run.id,
          run.name,
          run.tenant ?? null,
          run.owner ?? null,
          run.createdAt,
        );
        if (!added) throw storeErrors.runExists(run.id);
        const lease = writeLease(sql, added, run.id, claim, 1);
        apply(sql, added, run.id, first);
        return lease;
      }),
    async acquire(runId, claim, replacing) {
      await connection.read((sql) => refuseDamagedJournal(sql, runId));
      return change(runId, (sql, run) => {
        if (isLive(run) && run.fence !== replacing) throw storeErrors.runBusy(runId);
        return writeLease(sql, run, runId, claim, run.fence + 1);
      });
    },
    async append(lease, commit) {
      // Most commits hold only records, and one statement can check and append those.
      const { position, records, blobs, state, release } = commit;
      if (records.length > 0 && !blobs?.size && !state && !release) {
        const { runId, fence, holder } = lease;
        const end = position + records.length;
        const packed = packRecords(records);
        if (await connection.write((sql) => sql.run(appendIfHeld, end, packed, runId, fence, holder, position))) return;
      }
      await change(lease.runId, (sql, run) => apply(sql, heldBy(lease, run), lease.runId, commit));
    },
    async renew({ runId, fence, holder, ttlMs }) {
      if (await connection.writeFirst((sql) => sql.run(renewIfHeld, Date.now() + ttlMs, runId, fence, holder))) return;
      const exists = await connection.read((sql) => sql.get(selectLease, runId));
      throw exists ? storeErrors.leaseLost(runId) : storeErrors.runNotFound(runId);
    },
    async read(runId, from = 0, limit = Infinity) {
      return (await connection.read((sql) => readRecords(sql, runId, from, limit))) ?? [];
    },
    blob: (runId, hash) =>
      connection.read((sql) => {
        const row = sql.get<{ content: Uint8Array }>(
          `SELECT content FROM blobs WHERE run = ${keyOfRun} AND hash = ?`,
          runId,
          hash,
        );
        if (row && createHash("sha256").update(row.content).digest("hex") !== hash) {
          throw storeErrors.damaged(path, `blob ${hash} of run ${runId} is damaged`);
        }
        return row?.content;
      }),
    async get(runId) {
      const row = await connection.read((sql) => sql.get<RunRow>(`SELECT *, ${length} FROM runs WHERE id = ?`, runId));
      return row && summarize(row);
    },
    async list({ status, tenant, owner, updatedBefore = Infinity, onlyPending, limit = Infinity } = {}) {
      const rows = await connection.read((sql) => {
        const owners = owner === undefined || isFormat1(sql) ? [] : [owner];
        const byOwner = owners.length > 0 ? "AND (owner = ? OR owner IS NULL)" : "";
        const byPending = onlyPending ? `AND ${hasPending}` : "";
        return sql.all<RunRow>(
          `SELECT *, ${length} FROM runs WHERE coalesce(instr(?, status), 1) AND tenant IS coalesce(?, tenant) AND updated_at < ?
           ${byOwner} ${byPending} ORDER BY created_at DESC, key DESC LIMIT ?`,
          status?.join() ?? null,
          tenant ?? null,
          updatedBefore,
          ...owners,
          Math.min(limit, Number.MAX_SAFE_INTEGER),
        );
      });
      return rows?.map(summarize) ?? [];
    },
    async due({ now, tenant, limit = Infinity }) {
      const rows = await connection.read((sql) => {
        const dueAt = isFormat1(sql) ? "(key * 0)" : "due_at";
        return sql.all<RunRow>(
          `SELECT *, ${length} FROM runs WHERE status IN ('running', 'suspended') AND ${dueAt} <= ?
           AND tenant IS coalesce(?, tenant) ORDER BY ${dueAt}, key LIMIT ?`,
          now,
          tenant ?? null,
          Math.min(limit, Number.MAX_SAFE_INTEGER),
        );
      });
      return rows?.map(summarize) ?? [];
    },
    post: (runId, key, message) =>
      change(runId, (sql, run) => {
        const isFirst = sql.run("INSERT OR IGNORE INTO inbox VALUES (?, ?, ?)", run.key, key, message) > 0;
        if (isFirst) sql.run(wakeIfAwaited, run.key, key);
        return isFirst;
      }),
    inbox,
    async inboxSizes(runIds) {
      // A wrapper has copied this method, and replaced the one that it speaks for.
      if (this.inbox !== inbox) return undefined;
      const rows = await connection.read((sql) =>
        sql.all<{ id: string; size: number }>(
          `SELECT runs.id, count(*) AS size FROM json_each(?) AS wanted
           CROSS JOIN runs ON runs.id = wanted.value CROSS JOIN inbox ON inbox.run = runs.key GROUP BY wanted.key`,
          JSON.stringify(runIds),
        ),
      );
      return new Map(rows?.map(({ id, size }) => [id, size]));
    },
    async remove(runId) {
      await change(runId, (sql, run) => {
        if (isLive(run)) throw storeErrors.runBusy(runId);
        sql.run(`DELETE FROM commits WHERE place BETWEEN ? << 32 AND (? << 32) + ${lastPosition}`, run.key, run.key);
        sql.run("DELETE FROM blobs WHERE run = ?", run.key);
        sql.run("DELETE FROM inbox WHERE run = ?", run.key);
        sql.run("DELETE FROM runs WHERE key = ?", run.key);
        sql.run(createRemovals);
        sql.run("INSERT INTO removals DEFAULT VALUES");
      });
      await connection.shrink();
    },
    ...valueMethods(connection),
    async purge() {
      // SQLite leaves copies of a row behind when it moves the row to another page, and deleting it misses those.
      const latest = await connection.read(latestRemoval);
      if (latest) {
        await connection.read(refuseSlowRebuild);
        await connection.rebuild().catch(notPurged);
        await connection.write((sql) => sql.run("DELETE FROM removals WHERE number <= ?", latest));
      }
      await connection.emptyLog().catch(notPurged);
    },
    close: () => connection.close(),
  };
}

function latestRemoval(sql: Sql): number | undefined {
  if (!sql.get("SELECT 1 FROM sqlite_schema WHERE name = 'removals'")) return undefined;
  return sql.get<{ number: number }>("SELECT number FROM removals ORDER BY number DESC LIMIT 1")?.number;
}

/** A rebuild keeps all writers out, and a run that waits too long for the lock stops. */
function refuseSlowRebuild(sql: Sql): void {
  const isLarge = sql.get(
    "SELECT 1 FROM pragma_page_count, pragma_page_size WHERE page_count * page_size > ?",
    largestRebuiltInUse,
  );
  if (!isLarge || !sql.get("SELECT 1 FROM runs WHERE expires_at > ?", Date.now())) return;
  throw new ReinsError("STORE_UNAVAILABLE", `${textRemains} It is too large to rewrite while runs are going.`, {
    hint: "Prune again when no run is going.",
  });
}

function notPurged(error: unknown): never {
  if (!hasCode(error, "STORE_UNAVAILABLE")) throw error;
  throw new ReinsError("STORE_UNAVAILABLE", `${textRemains} ${messageOf(error)}`, {
    hint: "Close any program that is reading the store, see that the disk has room for a copy of it, and prune again.",
  });
}

function isLive(run: LeaseRow): boolean {
  return run.expires_at !== null && run.expires_at > Date.now();
}

/** Returns the row, or throws if `lease` is no longer the run's lease. */
function heldBy(lease: Lease, run: LeaseRow): LeaseRow {
  if (run.fence !== lease.fence || run.holder !== lease.holder) throw storeErrors.leaseLost(lease.runId);
  return run;
}

function writeLease(sql: Sql, run: LeaseRow, runId: string, { holder, ttlMs }: Claim, fence: number): Lease {
  sql.run(
    "UPDATE runs SET fence = ?, holder = ?, expires_at = ? WHERE key = ?",
    fence,
    holder,
    Date.now() + ttlMs,
    run.key,
  );
  return { runId, holder, ttlMs, fence };
}

function apply(sql: Sql, run: LeaseRow, runId: string, { position, records, blobs, state, release }: Commit): void {
  if (position !== run.length) throw storeErrors.leaseLost(runId);
  if (records.length > 0) {
    sql.run("INSERT INTO commits VALUES ((? << 32) | ?, ?)", run.key, position + records.length, packRecords(records));
  }
  // An empty array may be bound as NULL.
  for (const [hash, content] of blobs ?? []) {
    sql.run("INSERT OR IGNORE INTO blobs VALUES (?, ?, coalesce(?, x''))", run.key, hash, content);
  }
  if (state) {
    const has = (key: string): boolean => !!sql.get("SELECT 1 FROM inbox WHERE run = ? AND key = ?", run.key, key);
    sql.run(
      "UPDATE runs SET status = ?, state = ?, updated_at = ?, due_at = ? WHERE key = ?",
      state.status,
      JSON.stringify(state),
      Date.now(),
      dueTimeOf(state, { has }) ?? null,
      run.key,
    );
  }
  if (release) sql.run("UPDATE runs SET holder = NULL, expires_at = NULL WHERE key = ?", run.key);
}
