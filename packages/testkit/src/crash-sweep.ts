import assert from "node:assert/strict";
import {
  type Approval,
  type ErrorInfo,
  type Json,
  type RunEvent,
  type Store,
  storeErrors,
  type Wait,
} from "@reins/core";
import { type TestClock, testClock } from "./test-clock.ts";

interface SweptResult {
  status: string;
  output?: Json;
  error?: ErrorInfo;
  reason?: string;
  approvals?: Approval[];
  waits?: Wait[];
}

interface SweptRun {
  result(): Promise<SweptResult>;
}

/** The part of a `Host` that the sweep uses. */
interface SweptHost {
  resume(runId: string, options?: { inDoubt?: "retry" }): Promise<SweptRun>;
  approve(approvalId: string): Promise<unknown>;
  deny(approvalId: string): Promise<unknown>;
  signal?(runId: string, name: string, data?: Json, options?: { id?: string }): Promise<unknown>;
  events(runId: string): AsyncIterable<RunEvent>;
  close(): Promise<void>;
}

/**
 * Your Actions and webhook receivers call this whenever they change something, with the call's idempotency key.
 * `once` marks a change that must never be repeated unannounced.
 */
export type EffectLog = (idempotencyKey: string, detail?: unknown, options?: { once?: boolean }) => void;

export interface SweepSubject<Host extends SweptHost> {
  /** A new, empty store. */
  store(): Store;
  /**
   * A host on that store, as a fresh process would make it. Its model must give the same reply to the same request. If
   * the agent has timers or deadlines, give the host the `clock`, and `limits: { maxSleepMs: 0 }`.
   */
  host(store: Store, effect: EffectLog, clock: TestClock): Promise<Host>;
  start(host: Host, runId: string): Promise<SweptRun>;
  /** Everything is approved by default. */
  approves?(approval: Approval): boolean;
  /** Leaves an approval that has a timeout to expire. */
  expires?(approval: Approval): boolean;
  /** The data of the signal that a wait gets. With `undefined`, it is left to time out. By default, each gets null. */
  signal?(wait: Wait): Json | undefined;
}

export interface SweepReport {
  crashes: number;
  /** How many of them left a write in doubt, so that the run suspended rather than repeat it. */
  inDoubt: number;
}

interface Crash {
  commit: number;
  when: "before" | "after";
}

const runId = "sweep";
const maxAttempts = 200;
/** Every trial starts at the same time, so that outputs which hold times are the same. */
const startTime = Date.now();

/** One process's handle on a store. Once it has crashed, nothing of it reaches the store again. */
function crashable(store: Store, shouldCrash: (when: Crash["when"]) => boolean): Store {
  let dead = false;
  const throwIfCrashed = (when?: Crash["when"]): void => {
    dead ||= when !== undefined && shouldCrash(when);
    if (dead) throw storeErrors.unavailable("of the sweep", "this process has crashed", "Resume the run.");
  };
  return new Proxy(store, {
    get(target, name: keyof Store) {
      const method = target[name] as ((...args: unknown[]) => unknown) | undefined;
      if (name === "watch" || typeof method !== "function") return method?.bind?.(target);
      return async (...args: unknown[]) => {
        throwIfCrashed(name === "append" ? "before" : undefined);
        const result = await method.apply(target, args);
        throwIfCrashed(name === "append" ? "after" : undefined);
        return result;
      };
    },
  });
}

/** The dead worker was this very process, which still looks alive, so its lease is taken from it by hand. */
async function freeLease(store: Store): Promise<void> {
  const run = await store.get(runId);
  if (!run?.lease) return;
  const lease = await store.acquire(runId, { holder: "sweep", ttlMs: 1000 }, run.lease.fence);
  await store.append(lease, { position: run.length, records: [], release: true });
}

/** Gives a suspended run its answers and signals or, if it gets none, lets time pass until its next deadline. */
async function respond<Host extends SweptHost>(
  subject: SweepSubject<Host>,
  host: Host,
  clock: TestClock,
  { approvals = [], waits = [] }: SweptResult,
): Promise<void> {
  let hasResponded = false;
  for (const approval of approvals) {
    if (subject.expires?.(approval)) continue;
    if (subject.approves?.(approval) ?? true) await host.approve(approval.id);
    else await host.deny(approval.id);
    hasResponded = true;
  }
  for (const wait of waits) {
    if (wait.signal === undefined) continue;
    const data = subject.signal ? subject.signal(wait) : null;
    if (data === undefined) continue;
    await host.signal?.(runId, wait.signal, data, { id: wait.id });
    hasResponded = true;
  }
  const deadlines = [...approvals.map(({ expiresAt }) => expiresAt), ...waits.map(({ until }) => until)];
  const [earliest] = deadlines.filter((time) => time !== undefined).sort();
  if (earliest && !hasResponded) clock.advanceTo(earliest);
}

/** Runs the agent to its end on a new store, with at most one crash. */
async function trial<Host extends SweptHost>(subject: SweepSubject<Host>, crash?: Crash) {
  const store = subject.store();
  const clock = testClock(startTime);
  const effects = new Map<string, unknown>();
  const faults: string[] = [];
  const seen = { commits: 0, crashed: false, inDoubt: false };
  const effect: EffectLog = (key, detail, { once } = {}) => {
    if (once && effects.has(key) && !seen.inDoubt) faults.push(`${key} was repeated with no suspension`);
    effects.set(key, detail);
  };
  const shouldCrash = (when: Crash["when"]): boolean => {
    if (when === "before") seen.commits++;
    const now = !seen.crashed && crash?.when === when && crash.commit === seen.commits;
    seen.crashed ||= now;
    return now;
  };

  let failedBefore = false;
  for (let attempt = 0; attempt < maxAttempts; attempt++) {
    const host = await subject.host(crashable(store, shouldCrash), effect, clock);
    const crashedBefore = seen.crashed;
    try {
      let run: SweptRun | undefined;
      if (attempt === 0) run = await subject.start(host, runId);
      // Resuming a failed run tries it again, which is not what is being compared.
      else if (!failedBefore) run = await host.resume(runId, seen.inDoubt ? { inDoubt: "retry" } : {});
      const result = await run?.result();
      if (result?.status === "suspended") {
        seen.inDoubt ||= result.reason === "in-doubt";
        await respond(subject, host, clock, result);
        continue;
      }
      const events: RunEvent[] = [];
      for await (const event of host.events(runId)) events.push(event);
      return { ...seen, effects, events, faults };
    } catch (error) {
      if (crashedBefore || !seen.crashed) throw error;
      await freeLease(store);
      failedBefore = (await store.get(runId))?.state.status === "failed";
    } finally {
      await host.close();
    }
  }
  throw new Error(`The run had not ended after ${maxAttempts} attempts.`);
}

function endOf(events: RunEvent[]): unknown {
  const last = events.at(-1);
  if (last?.type === "run.completed") return { output: last.output };
  return last?.type === "run.failed" ? { error: last.error } : last?.type;
}

/**
 * Runs an agent undisturbed, and then again for a crash just before and just after each commit to its journal. Throws
 * unless every resumed run ends the same, with the same outside effects under the same idempotency keys.
 */
export async function crashSweep<Host extends SweptHost>(subject: SweepSubject<Host>): Promise<SweepReport> {
  const undisturbed = await trial(subject);
  const report: SweepReport = { crashes: 0, inDoubt: 0 };
  for (let commit = 1; ; commit++) {
    for (const when of ["before", "after"] as const) {
      const { crashed, inDoubt, effects, events, faults } = await trial(subject, { commit, when });
      if (!crashed) return report;
      const after = `After a crash ${when} commit ${commit}`;
      const compare = (actual: unknown, expected: unknown, what: string): void => {
        try {
          assert.deepStrictEqual(actual, expected);
        } catch (cause) {
          throw new Error(`${after}, ${what}.\n${(cause as Error).message}`, { cause });
        }
      };
      compare(faults, [], "a write was repeated");
      compare(endOf(events), endOf(undisturbed.events), "the run ended differently");
      compare(effects, undisturbed.effects, "the outside effects differ");
      compare(
        events.filter(({ seq }, index) => seq !== index + 1),
        [],
        "the events are not one sequence",
      );
      report.crashes++;
      if (inDoubt) report.inDoubt++;
    }
  }
}
