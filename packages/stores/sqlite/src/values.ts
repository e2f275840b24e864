import { randomUUID } from "node:crypto";
import type { Store, StoredValue } from "@reins/core";
import type { Connection, Sql } from "./connection.ts";

type ValueMethods = Required<Pick<Store, "getValue" | "listValues" | "setValue" | "removeValue">>;
type ValueRow = Omit<StoredValue, "tenant"> & { tenant: string | null };

/** A store that has not been written to since format 1 has no values and no due times. */
export function isFormat1(sql: Sql): boolean {
  return sql.get<{ user_version: number }>("PRAGMA user_version")?.user_version === 1;
}

export function valueMethods(connection: Connection): ValueMethods {
  async function select(condition: string, ...given: (string | null)[]): Promise<StoredValue[]> {
    const rows = await connection.read((sql) =>
      isFormat1(sql) ? [] : sql.all<ValueRow>(`SELECT * FROM named_values WHERE ${condition}`, ...given),
    );
    return (rows ?? []).map(({ tenant, ...row }) => ({ ...row, ...(tenant !== null && { tenant }) }));
  }

  return {
    getValue: async (key) => (await select("key = ?", key))[0],
    // No UTF-8 text holds the byte FF, so the range ends just after the keys with the prefix.
    listValues: ({ prefix = "", tenant } = {}) =>
      select("key >= ? AND key < ? || x'ff' AND tenant IS coalesce(?, tenant)", prefix, prefix, tenant ?? null),
    setValue: ({ key, tenant, value }, expected) =>
      connection.create((sql) => {
        const current = sql.get<{ version: string }>("SELECT version FROM named_values WHERE key = ?", key);
        if (current?.version !== expected) return undefined;
        const version = randomUUID();
        sql.run("INSERT OR REPLACE INTO named_values VALUES (?, ?, ?, ?)", key, tenant ?? null, value, version);
        return version;
      }),
    async removeValue(key, expected) {
      const removed = await connection.write((sql) =>
        sql.run("DELETE FROM named_values WHERE key = ? AND version = ?", key, expected),
      );
      return removed === 1;
    },
  };
}
