import type { Problem, Store } from "@reins/core";
import type { Attempt } from "@reins/engine";
import type { Run } from "../api/run.ts";
import { resultOf } from "./views.ts";

/** The attempts that this process is running or following. Every tenant's view of a host shares them. */
export interface LiveAttempts {
  /** Tracks an attempt until it ends, and gives the caller's handle on it. */
  track(attempt: Attempt, warnings?: Problem[]): Omit<Run, "cancel">;
  latestOf(runId: string): Attempt | undefined;
  runIds(): string[];
  /** Has a run's attempts check for a new answer or a cancellation now, instead of at their next poll. */
  nudge(runId: string): void;
  /** Interrupts every attempt, and resolves when all have ended. */
  interruptAll(): Promise<void>;
}

export function createLiveAttempts(store: Store): LiveAttempts {
  /** For each attempt, a promise that resolves when the attempt has ended in any way. */
  const endings = new Map<Attempt, Promise<unknown>>();
  const attemptsOf = (runId: string): Attempt[] => [...endings.keys()].filter(({ id }) => id === runId);

  return {
    track(attempt, warnings = []) {
      const { id, events, interrupt } = attempt;
      const result = attempt.ending.then((ending) => resultOf(store, ending));
      const ended = result.catch(() => {}).finally(() => endings.delete(attempt));
      endings.set(attempt, ended);
      return { id, warnings, events, interrupt, result: () => result };
    },
    latestOf: (runId) => attemptsOf(runId).at(-1),
    runIds: () => [...endings.keys()].map(({ id }) => id),
    nudge(runId) {
      for (const attempt of attemptsOf(runId)) attempt.nudge();
    },
    async interruptAll() {
      for (const attempt of endings.keys()) attempt.interrupt();
      await Promise.all(endings.values());
    },
  };
}
