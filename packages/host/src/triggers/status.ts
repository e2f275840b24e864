import type { TriggerStatus } from "../api/triggers.ts";
import type { Parts } from "../setup/parts.ts";
import { requireValues } from "../setup/values.ts";
import { parseSchedule } from "./schedule.ts";
import {
  isUnfinished,
  overlapOf,
  readState,
  scheduleNameOf,
  type Trigger,
  type TriggerState,
  triggersOf,
} from "./state.ts";

/** With a `tenant`, only the triggers whose runs are that tenant's. */
export function listTriggers({ settings, services }: Parts, tenant: string | undefined): Promise<TriggerStatus[]> {
  async function statusOf(trigger: Trigger): Promise<TriggerStatus> {
    const { name, run, cron, timezone = "UTC", webhook, principal } = trigger;
    const store = requireValues(services.store, "triggers");
    const { state } = (await readState(store, trigger)) ?? {};
    const common = { name, run, tenant: principal?.tenant, last: state?.last };
    if (cron === undefined) return { ...common, kind: "webhook", scheme: webhook?.scheme };

    const next = state?.claimed?.time ?? parseSchedule(cron, timezone).after(cursorOf(trigger, state));
    const isDue = next !== undefined && next <= services.clock.now();
    const isHeldBack = isDue && overlapOf(trigger) === "wait" && (await isUnfinished(store, trigger, state?.lastRunId));
    return {
      ...common,
      kind: "cron",
      cron,
      timezone,
      next: next ? new Date(next).toISOString() : undefined,
      ...(isHeldBack && { waitsFor: state?.lastRunId }),
    };
  }

  function cursorOf(trigger: Trigger, state: TriggerState | undefined): number {
    const cursor = state?.schedule === scheduleNameOf(trigger) ? state.cursor : undefined;
    return cursor ?? services.clock.now();
  }

  const all = triggersOf(settings.config);
  return Promise.all(all.filter(({ principal }) => tenant === undefined || principal?.tenant === tenant).map(statusOf));
}
