// The two ways to call `reins_change`: for one change, and for many in one transaction.
import type { Statement } from "./connection.ts";
import { nowMs } from "./schema.ts";

/** The function's parameters, without their underscores. */
const parameterTypes = {
  token: "uuid",
  action: "text",
  run: "text",
  channel: "text",
  name: "text",
  tenant: "text",
  owner: "text",
  created_at: "bigint",
  holder: "text",
  ttl_ms: "float8",
  fence: "integer",
  position: "integer",
  count: "integer",
  records: "text",
  hashes: "text[]",
  contents: "bytea[]",
  status: "text",
  state: "text",
  due_at: "float8",
  wake_keys: "text[]",
  release: "boolean",
  key: "text",
  message: "bytea",
};

type Value = string | number | boolean | Buffer | string[] | Buffer[] | null | undefined;

export type Action = "create" | "acquire" | "append" | "renew" | "post" | "remove";
export type Details = Partial<Record<keyof typeof parameterTypes, Value>>;
export type Change = Details & { token: string; action: Action; run: string };

/** In place of the function's result, which is never negative: why the shared statement left a change out. */
export const leftOut = { mayWait: -1, mayFail: -2 };

export function statementForOne(change: Change): Statement {
  const given = Object.entries(change).filter(([, value]) => value !== undefined);
  return {
    text: `SELECT reins_change(${given.map(([name], at) => `_${name} => $${at + 1}`).join(", ")}) AS result`,
    values: given.map(([, value]) => value),
    create: change.action === "create",
    upgrade: true,
    prepare: true,
  };
}

/**
 * A refusal by the function would undo the whole transaction, and a wait for a lock would hold it up. So it is called
 * only for a run whose lock is free, and with a change that it will accept. It still makes every check itself.
 */
const foresight = `
CASE WHEN given.action = 'create' THEN coalesce((SELECT 'refused' FROM reins_runs WHERE id = given.run), 'ready')
ELSE coalesce(
  (SELECT CASE WHEN
     CASE given.action
     WHEN 'append' THEN (fence, holder, length) = (given.fence, given.holder, given.position)
     WHEN 'renew' THEN (fence, holder) = (given.fence, given.holder)
     WHEN 'acquire' THEN expires_at IS NULL OR expires_at <= ${nowMs} OR fence = given.fence
     WHEN 'post' THEN true
     END THEN 'ready' ELSE 'refused' END
   FROM reins_runs WHERE id = given.run FOR NO KEY UPDATE SKIP LOCKED),
  (SELECT 'locked' FROM reins_runs WHERE id = given.run),
  'refused')
END`;

const columns = Object.entries(parameterTypes).map(([name, type]) => `"${name}" ${type}`);
const callArguments = Object.keys(parameterTypes).map((name) => `_${name} => given.${name}`);
const changeMany = `
SELECT given.token,
  CASE ${foresight}
  WHEN 'ready' THEN coalesce(reins_change(${callArguments.join(", ")}), 0)
  WHEN 'locked' THEN ${leftOut.mayWait}
  ELSE ${leftOut.mayFail}
  END AS result
FROM json_to_recordset($1) AS given (${columns.join(", ")})`;

export function statementForMany(changes: Change[]): Statement {
  // Only a creation can wait, for another of the same id. With one order for all hosts, those waits form no circle.
  const inOrder = changes.toSorted((a, b) => Number(a.run > b.run) - Number(a.run < b.run));
  return {
    text: changeMany,
    values: [JSON.stringify(inOrder.map(rowOf))],
    create: changes.some(({ action }) => action === "create"),
    upgrade: true,
    prepare: true,
  };
}

function rowOf(change: Change): Record<string, unknown> {
  const row: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(change)) row[name] = inJson(value);
  return row;
}

/** JSON has no bytes and no infinity. Postgres reads both from text. */
function inJson(value: Value): unknown {
  if (Array.isArray(value)) return value.map(inJson);
  if (Buffer.isBuffer(value)) return `\\x${value.toString("hex")}`;
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

/** Characters of text and bytes of content. */
export function sizeOf(values: Value[]): number {
  let size = 0;
  for (const value of values) {
    if (Array.isArray(value)) size += sizeOf(value);
    else if (typeof value === "string" || Buffer.isBuffer(value)) size += value.length;
  }
  return size;
}
