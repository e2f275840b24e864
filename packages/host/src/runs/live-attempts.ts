import type { Problem } from "@reins/core";
import type { Attempt } from "@reins/engine";
import type { Run } from "../api/run.ts";
import type { Parts } from "../setup/parts.ts";
import { createIntake, type Intake } from "./intake.ts";
import { resultOf } from "./views.ts";

/** The attempts that this process is running or following. Every tenant's view of a host shares them. */
export interface LiveAttempts {
  /** Each new run comes through this. */
  intake: Intake;
  /** Tracks an attempt until it ends, and gives the caller's handle on it. */
  track(attempt: Attempt, warnings?: Problem[]): Omit<Run, "cancel">;
  /** Leaves a tracked attempt out of the count that `intake` limits. */
  exempt(attempt: Attempt): void;
  latestOf(runId: string): Attempt | undefined;
  runIds(): string[];
  /** Has a run's attempts check for a new answer or a cancellation now, instead of at their next poll. */
  nudge(runId: string): void;
  /** Interrupts every attempt, and resolves when all have ended. */
  interruptAll(): Promise<void>;
}

export function createLiveAttempts(parts: Parts): LiveAttempts {
  const { store } = parts.services;
  /** For each attempt, a promise that resolves when the attempt has ended in any way. */
  const endings = new Map<Attempt, Promise<unknown>>();
  const exempted = new Set<Attempt>();
  const byRun = new Map<string, Attempt[]>();
  const attemptsOf = (runId: string): Attempt[] => byRun.get(runId) ?? [];

  function forget(attempt: Attempt): void {
    endings.delete(attempt);
    exempted.delete(attempt);
    const others = attemptsOf(attempt.id).filter((each) => each !== attempt);
    if (others.length > 0) byRun.set(attempt.id, others);
    else byRun.delete(attempt.id);
  }

  return {
    intake: createIntake(parts, () => endings.size - exempted.size),
    track(attempt, warnings = []) {
      const { id, events, interrupt } = attempt;
      // Forgotten first, so that whoever has the result finds its room free.
      const result = attempt.ending.then((ending) => resultOf(store, ending)).finally(() => forget(attempt));
      endings.set(
        attempt,
        result.catch(() => {}),
      );
      byRun.set(id, [...attemptsOf(id), attempt]);
      return { id, warnings, events, interrupt, result: () => result };
    },
    exempt: (attempt) => void exempted.add(attempt),
    latestOf: (runId) => attemptsOf(runId).at(-1),
    runIds: () => [...byRun.keys()],
    nudge(runId) {
      for (const attempt of attemptsOf(runId)) attempt.nudge();
    },
    async interruptAll() {
      for (const attempt of endings.keys()) attempt.interrupt();
      await Promise.all(endings.values());
    },
  };
}
