import type { RunEvent, Store } from "@reins/core";
import { withTimeLimit } from "@reins/core/internal";
import { storedEvents } from "@reins/engine";
import type { Settings } from "./settings.ts";
import { warnUnexported } from "./telemetry.ts";

const flushWithinMs = 3000;

interface Listeners {
  /** Absent if nothing listens. */
  observe: ((event: RunEvent) => void) | undefined;
  /** Gives the listeners a few seconds to finish. */
  close(): Promise<void>;
}

/** Passes events to the host's `telemetry` and `onEvent`. Neither can fail a run or make it wait. */
export function createListeners({ options }: Settings, store: Store): Listeners {
  const { telemetry, onEvent } = options;
  const unfinished = new Set<Promise<unknown>>();

  function observe(event: RunEvent): void {
    if (telemetry) {
      ignoreErrors(() => telemetry.observe(event, () => storedEvents(store, event.runId, { position: 0 })));
    }
    if (onEvent) {
      const call = ignoreErrors(() => onEvent(structuredClone(event)));
      unfinished.add(call);
      call.then(() => unfinished.delete(call));
    }
  }

  async function closeTelemetry(): Promise<void> {
    if (!telemetry) return;
    const isFlushed = await endsInTime(ignoreErrors(() => telemetry.close()));
    if (!isFlushed) warnUnexported(`it was not taken within ${flushWithinMs / 1000} s`);
  }

  async function awaitOnEvent(): Promise<void> {
    if (unfinished.size === 0 || (await endsInTime(Promise.all(unfinished)))) return;
    const calls = unfinished.size === 1 ? "1 call" : `${unfinished.size} calls`;
    unfinished.clear();
    console.warn(
      `warning: ${calls} of onEvent had not finished ${flushWithinMs / 1000} s after the host began to close.`,
    );
  }

  return {
    observe: telemetry || onEvent ? observe : undefined,
    async close() {
      await Promise.all([closeTelemetry(), awaitOnEvent()]);
    },
  };
}

async function ignoreErrors(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch {
    // A listener's failure is the application's to handle.
  }
}

/** `work` never rejects. */
function endsInTime(work: Promise<unknown>): Promise<boolean> {
  return withTimeLimit(work, flushWithinMs, "It did not end in time.").then(
    () => true,
    () => false,
  );
}
