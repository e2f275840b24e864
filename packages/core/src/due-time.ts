import type { RunState } from "./contracts/store.ts";

/**
 * From when `Store.due` lists a run: 0 for at once, and nothing for never. A running run is always listed, since its
 * worker may have died. So is one that does not say what wakes it.
 */
export function dueTimeOf({ status, wake }: RunState, inbox?: { has(key: string): boolean }): number | undefined {
  if (status !== "running" && status !== "suspended") return undefined;
  if (status === "running" || !wake || wake.keys.some((key) => inbox?.has(key))) return 0;
  return wake.at;
}
