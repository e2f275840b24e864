import { type Commit, dueTimeOf, type Store, type StoredRun, storeErrors } from "@reins/core";
import type { Details } from "./change-statements.ts";
import { lazyConnection } from "./connection.ts";
import { lazyListener } from "./listener.ts";
import { hasPending, nowMs } from "./schema.ts";
import { scrub } from "./scrub.ts";
import { serverAt } from "./server.ts";
import { sharedChanges } from "./shared-changes.ts";
import { valueMethods } from "./values.ts";

interface RunRow {
  id: string;
  name: string;
  tenant: string | null;
  /** Format 1 lacks it. */
  owner?: string | null;
  created_at: string;
  updated_at: string;
  state: string;
  length: number;
  fence: number;
  holder: string | null;
  live: boolean;
}

const selectRuns = `SELECT *, expires_at > ${nowMs} AS live FROM reins_runs`;
const keyOfRun = "(SELECT key FROM reins_runs WHERE id = $1)";
const longestJournal = 2 ** 31 - 1;

/** A store in a Postgres database, which many machines can share. The first run creates its tables. */
export function postgresStore(url: string): Store {
  const server = serverAt(url);
  const connection = lazyConnection(server);
  const { query, close } = connection;
  const change = sharedChanges(connection);
  const listener = lazyListener(server);

  async function inbox(runId: string, only?: string[]): Promise<Map<string, string>> {
    const rows = await query<{ key: string; message: Buffer }>(
      `SELECT key, message FROM reins_inbox WHERE run = ${keyOfRun} AND ($2::text[] IS NULL OR key = ANY ($2))
         ORDER BY arrival`,
      [runId, only],
      { prepare: true },
    );
    return new Map(rows.map(({ key, message }) => [key, message.toString()]));
  }

  return {
    paths: () => [],
    async create({ id, name, tenant, owner, createdAt }, { holder, ttlMs }, first) {
      await change("create", id, {
        name,
        tenant,
        owner,
        created_at: createdAt,
        holder,
        ttl_ms: ttlMs,
        ...detailsOf(first),
      });
      return { runId: id, holder, ttlMs, fence: 1 };
    },
    async acquire(runId, { holder, ttlMs }, replacing) {
      const fence = await change("acquire", runId, { holder, ttl_ms: ttlMs, fence: replacing });
      return { runId, holder, ttlMs, fence };
    },
    async append({ runId, holder, fence }, commit) {
      await change("append", runId, { holder, fence, ...detailsOf(commit) });
    },
    async renew({ runId, holder, fence, ttlMs }) {
      await change("renew", runId, { holder, fence, ttl_ms: ttlMs });
    },
    async read(runId, from = 0, limit = Infinity) {
      const end = Math.min(from + limit, longestJournal);
      if (from >= end) return [];
      const commits = await query<{ position: number; records: string }>(
        `SELECT position, records FROM reins_commits WHERE run = ${keyOfRun} AND position < $3 AND position >= coalesce(
           (SELECT max(position) FROM reins_commits WHERE run = ${keyOfRun} AND position <= $2), 0) ORDER BY position`,
        [runId, from, end],
      );
      const found: string[] = [];
      for (const { position, records } of commits) {
        const next = from + found.length;
        if (position > next) throw storeErrors.damaged(server.label, `record ${next} of run ${runId} is missing`);
        for (const record of records.split("\n").slice(next - position, end - position)) found.push(record);
      }
      return found;
    },
    async blob(runId, hash) {
      const [row] = await query<{ content: Buffer }>(
        `SELECT content FROM reins_blobs WHERE run = ${keyOfRun} AND hash = $2`,
        [runId, hash],
      );
      return row && new Uint8Array(row.content);
    },
    async get(runId) {
      const [row] = await query<RunRow>(`${selectRuns} WHERE id = $1`, [runId]);
      return row && summarize(row);
    },
    async list({ status, tenant, owner, updatedBefore = Infinity, onlyPending, limit = Infinity } = {}) {
      const owners = owner === undefined ? [] : [owner];
      const byOwner = owners.length > 0 ? "AND (owner = $5 OR owner IS NULL)" : "";
      const byPending = onlyPending ? `AND ${hasPending}` : "";
      const rows = await query<RunRow>(
        `${selectRuns} WHERE ($1::text[] IS NULL OR status = ANY ($1)) AND ($2::text IS NULL OR tenant = $2)
         AND updated_at < $3::float8 ${byOwner} ${byPending} ORDER BY created_at DESC, key DESC LIMIT $4`,
        [status, tenant, updatedBefore, Math.min(limit, Number.MAX_SAFE_INTEGER), ...owners],
        { upgrade: owners.length > 0 },
      );
      return rows.map(summarize);
    },
    async due({ now, tenant, limit = Infinity }) {
      const rows = await query<RunRow>(
        `${selectRuns} WHERE status IN ('running', 'suspended') AND due_at <= $1 AND ($2::text IS NULL OR tenant = $2)
         ORDER BY due_at, key LIMIT $3`,
        [now, tenant, Math.min(limit, Number.MAX_SAFE_INTEGER)],
        { upgrade: true },
      );
      return rows.map(summarize);
    },
    async post(runId, key, message) {
      return (await change("post", runId, { key, message: Buffer.from(message) })) === 1;
    },
    inbox,
    async inboxSizes(runIds) {
      // A wrapper has copied this method, and replaced the one that it speaks for.
      if (this.inbox !== inbox) return undefined;
      const rows = await query<{ place: number; size: number }>(
        `SELECT place::integer, (
           SELECT count(*)::integer FROM reins_inbox WHERE run = (SELECT key FROM reins_runs WHERE id = wanted.id)
         ) AS size FROM unnest($1::text[]) WITH ORDINALITY AS wanted (id, place)`,
        [runIds],
      );
      return new Map(rows.map(({ place, size }) => [runIds[place - 1] as string, size]));
    },
    async remove(runId) {
      await change("remove", runId, {});
    },
    ...valueMethods(query),
    scrub: () => scrub(query),
    watch: listener.watch,
    async close() {
      await Promise.all([listener.close(), close()]);
    },
  };
}

function detailsOf({ position, records, blobs, state, release }: Commit): Details {
  if (records.some((record) => record.includes("\n"))) throw storeErrors.notOneLine();
  return {
    position,
    count: records.length,
    records: records.join("\n"),
    ...(blobs?.size && {
      hashes: [...blobs.keys()],
      contents: [...blobs.values()].map((content) => Buffer.from(content)),
    }),
    ...(state && {
      status: state.status,
      state: JSON.stringify(state),
      due_at: dueTimeOf(state) ?? null,
      wake_keys: state.wake?.keys,
    }),
    release: release ?? false,
  };
}

function summarize(row: RunRow): StoredRun {
  const { id, name, tenant, owner, length, holder, fence, live } = row;
  return {
    id,
    name,
    ...(tenant !== null && { tenant }),
    ...(owner && { owner }),
    createdAt: Number(row.created_at),
    updatedAt: Number(row.updated_at),
    state: JSON.parse(row.state),
    length,
    ...(holder !== null && { lease: { holder, fence, live } }),
  };
}
