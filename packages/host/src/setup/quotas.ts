import type { Clock, Store } from "@reins/core";
import type { Services } from "@reins/engine";
import type { QuotaUsage } from "../api/quotas.ts";
import { counterPrefix, waiterPrefix } from "../quotas/keys.ts";
import { lazy } from "./lazy.ts";
import type { Settings } from "./settings.ts";
import { keepsValues, requireValues } from "./values.ts";

export interface Quotas {
  /** Absent if the host has no quotas. */
  guard: Services["quotas"];
  /** Makes the waiting runs due that now have room, and gives their ids in the order in which to resume them. */
  wake(options?: { mustReadAll?: boolean }): Promise<string[]>;
  waitingForPlace(tenant: string | undefined): Promise<string[]>;
  usage(tenant: string | undefined): Promise<QuotaUsage[]>;
  cleanUp(tenant: string | undefined): Promise<void>;
}

export async function createQuotas(settings: Settings, store: Store, clock: Clock): Promise<Quotas> {
  const hasQuotas = typeof settings.options.quotas === "function" || Boolean(settings.config.quotas?.length);
  const open = lazy(async () =>
    (await import("../quotas/open.ts")).openQuotas(settings, requireValues(store, "quotas"), clock),
  );
  /** Runs may still wait, and counters remain, after the operator has removed every quota. */
  async function isInUse(prefix: string): Promise<boolean> {
    return hasQuotas || (keepsValues(store) && (await store.listValues({ prefix })).length > 0);
  }

  return {
    guard: hasQuotas ? (await open()).guard : undefined,
    wake: async ({ mustReadAll = false } = {}) =>
      (await isInUse(waiterPrefix)) ? (await open()).wake(mustReadAll) : [],
    waitingForPlace: async (tenant) => (hasQuotas ? (await open()).waitingForPlace(tenant) : []),
    usage: async (tenant) => (hasQuotas ? (await open()).usage(tenant) : []),
    async cleanUp(tenant) {
      if (await isInUse(counterPrefix)) await (await open()).cleanUp(tenant);
    },
  };
}
