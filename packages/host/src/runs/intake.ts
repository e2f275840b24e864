// The door for new runs: it refuses those that the host has no room for, and spreads a burst over the event loop's turns.
import { ReinsError } from "@reins/core";
import { startsWorkers } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { defaultMaxActiveRuns } from "./admission.ts";

const defaultMaxQueuedRuns = 20_000;
/** Checking a definition takes up to a millisecond, and leases are renewed only between turns. */
const startsPerTurn = 64;
const retryAfterMs = 5000;

/** Calls `start`, which makes one run, or rejects with `HOST_BUSY` before anything is stored. */
export type Intake = <Value>(start: () => Promise<Value>) => Promise<Value>;

/** A child process or a Sandbox starts as soon as it is asked for, so there is no queue in front of those. */
function capacityOf({ settings, services }: Parts): { size: number; names: string } {
  const { maxActiveRuns = defaultMaxActiveRuns, maxQueuedRuns = defaultMaxQueuedRuns } = services.limits;
  if (startsWorkers(settings)) return { size: maxActiveRuns, names: "`limits.maxActiveRuns`" };
  return { size: maxActiveRuns + maxQueuedRuns, names: "`limits.maxActiveRuns` or `limits.maxQueuedRuns`" };
}

/** `inHand` counts the attempts that the host has, at work or not. */
export function createIntake(parts: Parts, inHand: () => number): Intake {
  const { size, names } = capacityOf(parts);
  const waiting: (() => void)[] = [];
  let starting = 0;
  let startedThisTurn = 0;

  function nextTurn(): void {
    const next = waiting.splice(0, startsPerTurn);
    startedThisTurn = next.length;
    if (next.length > 0) setImmediate(nextTurn);
    for (const start of next) start();
  }

  return async (start) => {
    if (inHand() + starting >= size) {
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
      if (startedThisTurn === 0) setImmediate(nextTurn);
      if (++startedThisTurn > startsPerTurn) {
        await new Promise<void>((resolve) => waiting.push(resolve));
        if (parts.closing.aborted)
          throw new ReinsError("HOST_CLOSED", "The host was closed before this run was started.");
      }
      return await start();
    } finally {
      starting--;
    }
  };
}
