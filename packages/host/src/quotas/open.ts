import type { Clock } from "@reins/core";
import type { GuardedAttempt } from "@reins/engine";
import type { Settings } from "../setup/settings.ts";
import type { ValueStore } from "../setup/values.ts";
import { cleanUp } from "./clean-up.ts";
import { createQuotaContext } from "./context.ts";
import { createFronts } from "./fronts.ts";
import { createGuard } from "./guard.ts";
import { listWaiters } from "./line.ts";
import { quotaUsage } from "./usage.ts";
import { wakeWaiters } from "./wake.ts";

/** All of quotas that is loaded only when it is used. */
export function openQuotas(settings: Settings, store: ValueStore, clock: Clock) {
  const context = createQuotaContext(settings, store, clock);
  const fronts = createFronts(store);
  return {
    guard: (attempt: GuardedAttempt) => createGuard(context, attempt),
    wake: (mustReadAll: boolean) => wakeWaiters(context, fronts, mustReadAll),
    async waitingForPlace(tenant: string | undefined) {
      const waiters = await listWaiters(store, { tenant });
      return waiters.filter(({ needs }) => needs === "place").map(({ runId }) => runId);
    },
    usage: (tenant: string | undefined) => quotaUsage(context, tenant),
    cleanUp: (tenant: string | undefined) => cleanUp(context, tenant),
  };
}
