import { type Clock, ReinsError, type Store } from "@reins/core";
import type { Services } from "@reins/engine";
import type { QuotaUsage } from "../api/quotas.ts";
import { counterPrefix, waiterPrefix } from "../quotas/keys.ts";
import { lazy } from "./lazy.ts";
import type { Settings } from "./settings.ts";

export interface Quotas {
  /** Absent if the host has no quotas. */
  guard: Services["quotas"];
  /** Makes the waiting runs due that now have room, and gives their ids in the order in which to resume them. */
  wake(): Promise<string[]>;
  usage(tenant: string | undefined): Promise<QuotaUsage[]>;
  cleanUp(tenant: string | undefined): Promise<void>;
}

export async function createQuotas(settings: Settings, store: Store, clock: Clock): Promise<Quotas> {
  const hasQuotas = typeof settings.options.quotas === "function" || Boolean(settings.config.quotas?.length);
  const missing = (["getValue", "listValues", "setValue", "removeValue"] as const).filter((name) => !store[name]);
  if (hasQuotas && missing.length > 0) {
    throw new ReinsError("INVALID_INPUT", `Quotas are kept in the store, and this one has no ${missing.join(", ")}.`, {
      hint: "Use a store that keeps named values, as all of Reins's own do, or remove `quotas`.",
    });
  }

  const open = lazy(async () => (await import("../quotas/open.ts")).openQuotas(settings, store, clock));
  /** Runs may still wait, and counters remain, after the operator has removed every quota. */
  async function isInUse(prefix: string): Promise<boolean> {
    return hasQuotas || Boolean((await store.listValues?.({ prefix }))?.length);
  }

  return {
    guard: hasQuotas ? (await open()).guard : undefined,
    wake: async () => ((await isInUse(waiterPrefix)) ? (await open()).wake() : []),
    usage: async (tenant) => (hasQuotas ? (await open()).usage(tenant) : []),
    async cleanUp(tenant) {
      if (await isInUse(counterPrefix)) await (await open()).cleanUp(tenant);
    },
  };
}
