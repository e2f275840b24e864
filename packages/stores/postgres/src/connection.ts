import { setTimeout as sleep } from "node:timers/promises";
import { ReinsError, storeErrors } from "@reins/core";
import type { Pool } from "pg";
import { format, refusals, schema, upgrade } from "./schema.ts";
import type { Server } from "./server.ts";

/** How long a statement is retried while the server is away. */
const outageMs = 30_000;
/** The same, for a server that has never answered. That is more likely a wrong address than a restart. */
const firstContactMs = 3000;

// SQLSTATEs, from the appendix "PostgreSQL Error Codes".
/** Connection failures, shutdown and start-up, too many clients, serialization, deadlock, a demoted primary. */
const transientStates = /^(08|57P0[1235]|53300|40001|40P01|25006)/;
const duplicateStates = /^(23505|42P07|42710|42723)$/;
const damagedStates = /^(XX00[12]|42P01|42703|42883)$/;
const badValueStates = /^(22|54000)/;
const undefinedTable = "42P01";
/** The driver gives its own connection errors no code. */
const transientFailures =
  /ECONN|EPIPE|ETIMEDOUT|UNREACH|EAI_AGAIN|ENOTFOUND|connect ENOENT|terminated|timeout|not queryable/i;

interface QueryOptions {
  /** For the wording of a refusal. */
  runId?: string;
  /** Makes the tables if they do not exist. Otherwise there are then no rows. */
  create?: boolean;
  /** The statement needs the current format. A store that gets no such statement is not upgraded. */
  upgrade?: boolean;
}

export interface Connection {
  /** Runs one statement, which must be safe to repeat. */
  query<Row>(text: string, values: unknown[], options?: QueryOptions): Promise<Row[]>;
  close(): Promise<void>;
}

export function lazyConnection(server: Server): Connection {
  let opening: Promise<Pool> | undefined;
  let reached = false;
  /** The format that the store was last seen to have, or 0 if it had no tables. */
  let installed = 0;

  async function open(): Promise<Pool> {
    const { Pool } = await import("pg");
    const pool = new Pool({ ...server.config, allowExitOnIdle: true });
    // The pool drops an idle connection that breaks. Without a listener, its error would end the process.
    pool.on("error", () => {});
    pool.on("connect", () => {
      reached = true;
    });
    return pool;
  }

  async function formatOf(pool: Pool): Promise<number> {
    const found = await pool.query<{ version: number }>("SELECT version FROM reins_format").catch((error) => {
      if (sqlStateOf(error) !== undefinedTable) throw error;
    });
    if (!found) return 0;
    const version = found.rows[0]?.version;
    if (version === undefined) throw storeErrors.damaged(server.label, "the table reins_format is empty");
    if (version > format) throw storeErrors.tooNew(server.label, version, format);
    return version;
  }

  async function install(pool: Pool): Promise<void> {
    await pool.query(installed === 0 ? schema : upgrade).catch(async (error) => {
      if (!duplicateStates.test(sqlStateOf(error))) throw error;
      if ((await formatOf(pool)) !== format) throw storeErrors.damaged(server.label, server.describe(error));
    });
    installed = format;
  }

  return {
    async query<Row>(text: string, values: unknown[], options: QueryOptions = {}) {
      const { runId = "", create = false, upgrade: needsCurrent = create } = options;
      opening ??= open();
      const pool = await opening;
      let firstFailure: number | undefined;
      for (let waitMs = 25; ; waitMs = Math.min(waitMs * 2, 1000)) {
        try {
          if (installed < (needsCurrent ? format : 1)) installed = await formatOf(pool);
          if (installed === 0 && !create) return [];
          if (installed < format && needsCurrent) await install(pool);
          return (await pool.query(text, values)).rows as Row[];
        } catch (error) {
          firstFailure ??= performance.now();
          const retryForMs = reached || sqlStateOf(error) ? outageMs : firstContactMs;
          const isOutOfTime = performance.now() - firstFailure > retryForMs;
          if (!isTransient(server, error) || isOutOfTime) throw explain(server, runId, error);
        }
        await sleep(waitMs * (0.5 + Math.random()));
      }
    },
    async close() {
      const closing = opening;
      opening = undefined;
      installed = 0;
      await (await closing)?.end();
    },
  };
}

/** Empty unless the server itself reported the error. */
function sqlStateOf(error: unknown): string {
  return error instanceof Error && "severity" in error && "code" in error ? String(error.code) : "";
}

function isTransient(server: Server, error: unknown): boolean {
  if (ReinsError.is(error)) return false;
  return sqlStateOf(error) ? transientStates.test(sqlStateOf(error)) : transientFailures.test(server.describe(error));
}

/** The driver's error is not kept as a cause, since it may hold the URL. */
function explain(server: Server, runId: string, error: unknown): ReinsError {
  if (ReinsError.is(error)) return error;
  const state = sqlStateOf(error);
  const reason = server.describe(error);
  for (const name of Object.keys(refusals) as (keyof typeof refusals)[]) {
    if (refusals[name] === state) return storeErrors[name](runId);
  }
  if (damagedStates.test(state)) return storeErrors.damaged(server.label, reason);
  if (badValueStates.test(state)) {
    return new ReinsError("INVALID_INPUT", `The store ${server.label} cannot hold a value: ${reason}.`, {
      hint: "Keep ids, names, tenants and keys under 2,000 bytes and free of NUL characters, and use a UTF-8 database.",
    });
  }
  return storeErrors.unavailable(server.label, reason, hintFor(state, reason));
}

function hintFor(state: string, reason: string): string {
  if (/^(28|3D|3F|42501)/.test(state)) {
    return "Check the URL's user, password and database, and that the user may create and change tables there.";
  }
  if (/\bSSL\b|certificate/.test(reason)) {
    return "Check the URL's sslmode. For a private authority, add sslrootcert=FILE. For a server without TLS, use sslmode=disable.";
  }
  return "Check that the server is running, reachable and has room. Then try again, or resume the run if it had started.";
}
