import { randomUUID } from "node:crypto";
import type { NamedValue, Store, StoredValue } from "@reins/core";
import type { Connection } from "./connection.ts";

type ValueMethods = Required<Pick<Store, "getValue" | "listValues" | "setValue" | "removeValue">>;

interface ValueRow {
  key: string;
  tenant: string | null;
  value: Buffer;
  version: string;
}

export function valueMethods(query: Connection["query"]): ValueMethods {
  async function select(condition: string, given: unknown[]): Promise<StoredValue[]> {
    const rows = await query<ValueRow>(`SELECT * FROM reins_values WHERE ${condition}`, given, { upgrade: true });
    return rows.map(({ key, tenant, value, version }) => ({
      key,
      ...(tenant !== null && { tenant }),
      value: value.toString(),
      version,
    }));
  }

  /** With no `value`, it removes the key. */
  async function set({ key, tenant, value }: Partial<NamedValue>, expected?: string): Promise<string | undefined> {
    const version = randomUUID();
    const [row] = await query<{ result: number }>(
      "SELECT reins_set_value($1, $2, $3, $4, $5) AS result",
      [version, key, expected, tenant, value === undefined ? null : Buffer.from(value)],
      { create: value !== undefined, upgrade: true },
    );
    return row?.result === 1 ? version : undefined;
  }

  return {
    getValue: async (key) => (await select("key = $1", [key]))[0],
    listValues: ({ prefix = "", tenant } = {}) =>
      select("starts_with(key, $1) AND ($2::text IS NULL OR tenant = $2)", [prefix, tenant]),
    setValue: set,
    removeValue: async (key, expected) => (await set({ key }, expected)) !== undefined,
  };
}
