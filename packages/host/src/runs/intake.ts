// Refuses the new runs that a host has no room for, not even in its queue.
import { ReinsError } from "@reins/core";
import { startsWorkers } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { defaultMaxActiveRuns } from "./admission.ts";

const defaultMaxQueuedRuns = 50_000;
const retryAfterMs = 5000;

/** Calls `start`, which makes one run, or rejects with `HOST_BUSY` before anything is stored. */
export type Intake = <Value>(options: { detach?: boolean }, start: () => Promise<Value>) => Promise<Value>;

/** A child process or a Sandbox starts as soon as it is asked for, so there is no queue in front of those. */
function capacityOf({ settings, services }: Parts): { size: number; names: string } {
  const { maxActiveRuns = defaultMaxActiveRuns, maxQueuedRuns = defaultMaxQueuedRuns } = services.limits;
  if (startsWorkers(settings)) return { size: maxActiveRuns, names: "`limits.maxActiveRuns`" };
  return { size: maxActiveRuns + maxQueuedRuns, names: "`limits.maxActiveRuns` or `limits.maxQueuedRuns`" };
}

/** `inHand` counts the attempts that the host has, at work or queued. */
export function createIntake(parts: Parts, inHand: () => number): Intake {
  const { size, names } = capacityOf(parts);
  let starting = 0;

  return async ({ detach }, start) => {
    // The host holds nothing of a detached run.
    if (detach) return start();
    // Refusing a run's own runs would fail work that was accepted, and its room would go to a new run that fails too.
    const most = parts.admission.isCalledFromWork() ? size * 2 : size;
    if (inHand() + starting >= most) {
      throw new ReinsError(
        "HOST_BUSY",
        `This host already has the ${size} runs that it takes, so this one was not started.`,
        {
          hint: `Try again later, add a host, or raise ${names}.`,
          retry: { afterMs: retryAfterMs },
        },
      );
    }

    starting++;
    try {
      return await start();
    } finally {
      starting--;
    }
  };
}
