// Fires one schedule. A firing is claimed in the trigger's state, then its run is stored, and then the claim is cleared.
// Whoever finds a claim finishes it, so a daemon may die between any two of these.
import type { TriggerFiring } from "../api/triggers.ts";
import { prepareExamined } from "../definitions/prepare.ts";
import type { Parts } from "../setup/parts.ts";
import { requireValues } from "../setup/values.ts";
import { scheduledRunId } from "./run-ids.ts";
import { parseSchedule } from "./schedule.ts";
import { describeFailure, examineTrigger, queueRun, runOptionsOf } from "./start.ts";
import {
  isUnfinished,
  openState,
  overlapOf,
  readState,
  scheduleNameOf,
  type Trigger,
  type TriggerState,
  writeState,
} from "./state.ts";

/** A firing that is made later than this counts as missed. */
const onTimeMs = 60_000;

type Claim = NonNullable<TriggerState["claimed"]>;

export interface CronTrigger {
  /** A schedule that is new or changed counts from now, and has missed nothing. */
  begin(): Promise<void>;
  /** Takes one step, if one is due. True if there may be another at once. */
  step(): Promise<boolean>;
}

export function cronTrigger(parts: Parts, trigger: Trigger, onFiring: (firing: TriggerFiring) => void): CronTrigger {
  const { name, cron = "", timezone, missed = "once" } = trigger;
  const overlap = overlapOf(trigger);
  const { clock } = parts.services;
  const store = requireValues(parts.services.store, "triggers");
  const schedule = parseSchedule(cron, timezone);
  /** Until then, the store need not be read. */
  let idleUntil = 0;

  async function begin(): Promise<void> {
    for (;;) {
      const { state, version } = await openState(store, trigger);
      if (state.schedule === scheduleNameOf(trigger)) return;
      const cursor = Math.max(clock.now(), state.cursor ?? 0);
      await writeState(store, trigger, { ...state, schedule: scheduleNameOf(trigger), cursor }, version);
    }
  }

  async function step(): Promise<boolean> {
    const now = clock.now();
    if (now < idleUntil) return false;
    const { state, version } = await openState(store, trigger);
    const changes = state.claimed ? await finish(state.claimed, state, version) : await claimNext(state, now);
    if (!changes) return false;
    const isWritten = await writeState(store, trigger, { ...state, ...changes }, version);
    if (isWritten && changes.last) onFiring(changes.last);
    return true;
  }

  async function claimNext(state: TriggerState, now: number): Promise<Partial<TriggerState> | undefined> {
    const { cursor, salt, lastRunId } = state;
    if (cursor === undefined) return { cursor: now, schedule: scheduleNameOf(trigger) };
    const first = schedule.after(cursor) ?? Infinity;
    if (first > now) {
      idleUntil = first;
      return undefined;
    }

    const time = missed === "all" ? first : (schedule.latestBetween(cursor, now) ?? first);
    if (isTooLate(time)) return { cursor: time, last: skipped(time, "No daemon was running at that time.") };
    if (overlap !== "allow" && (await isUnfinished(store, trigger, lastRunId))) {
      return overlap === "wait" ? undefined : { cursor: time, last: skipped(time, `Run ${lastRunId} is unfinished.`) };
    }
    return { cursor: time, claimed: { time, runId: scheduledRunId(name, salt, time) } };
  }

  async function finish({ time, runId }: Claim, state: TriggerState, version: string): Promise<Partial<TriggerState>> {
    const at = new Date(time).toISOString();
    const done = { claimed: undefined, lastRunId: runId, last: { at, outcome: "started", runId } } as const;
    if (await store.get(runId)) return done;
    if (isTooLate(time)) return { claimed: undefined, last: skipped(time, "Its run could not be started in time.") };

    try {
      const examined = await examineTrigger(parts, trigger);
      const prepared = await prepareExamined(parts, examined, { ...runOptionsOf(trigger), runId });
      // Meanwhile another daemon may have finished the firing, and its run may even have been pruned.
      if ((await readState(store, trigger))?.state.claimed?.runId === runId) await queueRun(parts, prepared);
    } catch (error) {
      const last = { at, outcome: "failed", message: describeFailure(parts, error) } as const;
      await writeState(store, trigger, { ...state, last }, version);
      throw error;
    }
    // A run that starts this late stands for the firings that were missed since.
    const isLate = missed === "once" && clock.now() - time > onTimeMs;
    return isLate ? { ...done, cursor: clock.now() } : done;
  }

  function isTooLate(time: number): boolean {
    return missed === "skip" && clock.now() - time > onTimeMs;
  }

  return { begin, step };
}

function skipped(time: number, message: string): TriggerFiring {
  return { at: new Date(time).toISOString(), outcome: "skipped", message };
}
