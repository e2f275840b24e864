import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ReinsError, storeErrors } from "@reins/core";
import type { Pool, QueryConfig } from "pg";
import { createLane } from "./lane.ts";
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
/** What a pooler in transaction mode causes: a prepared statement is missing, or is there already. */
const unpreparedStates = /^(26000|42P05)$/;

/** How the pool is divided. No part takes more, so nothing waits in the pool itself, where it would time out. */
export const connectionsFor = { sharedChanges: 2, loneChanges: 2, others: 6 };

interface QueryOptions {
  /** Makes the tables if they do not exist. Otherwise there are then no rows. */
  create?: boolean;
  /** The statement needs the current format. A store that gets no such statement is not upgraded. */
  upgrade?: boolean;
  /** Each connection keeps the statement and its plan. */
  prepare?: boolean;
}

export interface Statement extends QueryOptions {
  text: string;
  values: unknown[];
}

export interface Connection {
  /** Runs one statement, which must be safe to repeat. */
  query<Row>(text: string, values: unknown[], options?: QueryOptions): Promise<Row[]>;
  /** Repeats `attempt` while the server is away, and explains its failure. `runId` is for the wording of a refusal. */
  retrying<T>(attempt: () => Promise<T>, runId?: string): Promise<T>;
  /** One attempt, on one of the connections that the caller has in `connectionsFor`. */
  send<Row>(statement: Statement): Promise<Row[]>;
  /** One attempt, once one of the connections for `others` is free. */
  sendInTurn<Row>(statement: Statement): Promise<Row[]>;
  /** Whether an attempt failed with no word from the server. */
  isOutage(error: unknown): boolean;
  /** Whether the server reported an error that a repeat would meet again. */
  isLasting(error: unknown): boolean;
  close(): Promise<void>;
}

export function lazyConnection(server: Server): Connection {
  let opening: Promise<Pool> | undefined;
  let reached = false;
  /** The format that the store was last seen to have, or 0 if it had no tables. */
  let installed = 0;
  let canPrepare = true;
  let timesClosed = 0;
  const unsettled = new Set<Promise<unknown>>();

  async function open(): Promise<Pool> {
    const { Pool } = await import("pg");
    const max = Object.values(connectionsFor).reduce((sum, share) => sum + share);
    const pool = new Pool({ ...server.config, max, allowExitOnIdle: true });
    // The pool drops an idle connection that breaks. Without a listener, its error would end the process.
    pool.on("error", () => {});
    pool.on("connect", (client) => {
      reached = true;
      // The same goes for one in use, whose statement gets the error too.
      client.on("error", () => {});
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

  async function send<Row>(statement: Statement): Promise<Row[]> {
    const { text, values, prepare, create = false, upgrade: needsCurrent = create } = statement;
    opening ??= open();
    const pool = await opening;
    if (installed < (needsCurrent ? format : 1)) installed = await formatOf(pool);
    if (installed === 0 && !create) return [];
    if (installed < format && needsCurrent) await install(pool);
    if (prepare && canPrepare) {
      // A pooler lets clients of different versions meet on one connection, so a name must stand for one text only.
      const name = `reins_${hash("sha256", text, "base64url")}`;
      try {
        return await execute(pool, { text, values, name });
      } catch (error) {
        if (!unpreparedStates.test(sqlStateOf(error))) throw error;
        canPrepare = false;
      }
    }
    return execute(pool, { text, values });
  }

  const isOutage = (error: unknown): boolean => !sqlStateOf(error) && isTransient(server, error);
  const sendInTurn = createLane({
    connections: connectionsFor.others,
    mostItems: 1,
    send: (statements: Statement[]) => Promise.all(statements.map(send)),
    isOutage,
  }) as Connection["send"];

  async function repeat<T>(attempt: () => Promise<T>, runId: string): Promise<T> {
    const timesClosedBefore = timesClosed;
    let firstFailure: number | undefined;
    for (let waitMs = 25; ; waitMs = Math.min(waitMs * 2, 1000)) {
      try {
        return await attempt();
      } catch (error) {
        firstFailure ??= performance.now();
        const retryForMs = reached || sqlStateOf(error) ? outageMs : firstContactMs;
        const isOutOfTime = performance.now() - firstFailure > retryForMs;
        const isClosing = timesClosed > timesClosedBefore;
        if (!isTransient(server, error) || isOutOfTime || isClosing) throw explain(server, runId, error);
      }
      await sleep(waitMs * (0.5 + Math.random()));
    }
  }

  function retrying<T>(attempt: () => Promise<T>, runId = ""): Promise<T> {
    const outcome = repeat(attempt, runId);
    const forget = (): boolean => unsettled.delete(outcome);
    unsettled.add(outcome);
    outcome.then(forget, forget);
    return outcome;
  }

  return {
    query: (text, values, options) => retrying(() => sendInTurn({ text, values, ...options })),
    retrying,
    send,
    sendInTurn,
    isOutage,
    isLasting: (error) => sqlStateOf(error) !== "" && !isTransient(server, error),
    async close() {
      timesClosed++;
      await Promise.allSettled(unsettled);
      const closing = opening;
      opening = undefined;
      installed = 0;
      await (await closing)?.end();
    },
  };
}

/** Unlike `pool.query`, this keeps the connection after an everyday refusal, such as a run that is busy. */
async function execute<Row>(pool: Pool, statement: QueryConfig): Promise<Row[]> {
  const client = await pool.connect();
  try {
    const { rows } = await client.query(statement);
    client.release();
    return rows;
  } catch (error) {
    const isSound = Object.values<string>(refusals).includes(sqlStateOf(error));
    client.release(!isSound);
    throw error;
  }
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
