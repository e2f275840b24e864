// A deleted row stays in its table's file until that space is used again. Only a rewrite of the table removes it.
import { ReinsError } from "@reins/core";
import type { Connection } from "./connection.ts";
import { nowMs } from "./schema.ts";

const largestRewrittenInUse = 128 * 1024 * 1024;

const selectTables = `
SELECT oid::regclass::text AS name, pg_total_relation_size(oid)::float8 AS bytes, pg_has_role(relowner, 'USAGE') AS owned
FROM pg_class
WHERE relkind = 'r' AND pg_table_is_visible(oid)
  AND relname IN ('reins_runs', 'reins_commits', 'reins_blobs', 'reins_inbox', 'reins_values')`;

function notRewritten(reason: string, hint: string): ReinsError {
  const message = `The runs are removed, but may still have text in the tables' files. ${reason}`;
  return new ReinsError("STORE_UNAVAILABLE", message, { hint });
}

export async function scrub(query: Connection["query"]): Promise<void> {
  const tables = await query<{ name: string; bytes: number; owned: boolean }>(selectTables, []);
  // Postgres would skip such a table with a mere warning.
  if (tables.some(({ owned }) => !owned)) {
    throw notRewritten("Only their owner may rewrite them.", "Have the owner run VACUUM FULL on the reins_ tables.");
  }

  // A rewrite keeps all others out of its table, and a run that waits too long for the lock stops.
  const isLarge = tables.reduce((sum, { bytes }) => sum + bytes, 0) > largestRewrittenInUse;
  if (isLarge && (await query(`SELECT 1 FROM reins_runs WHERE expires_at > ${nowMs} LIMIT 1`, [])).length > 0) {
    throw notRewritten("They are too large to rewrite while runs are going.", "Erase again when no run is going.");
  }
  for (const { name } of tables) await query(`VACUUM (FULL, ANALYZE) ${name}`, []);
}
