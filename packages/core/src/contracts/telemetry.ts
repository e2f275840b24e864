import type { RunEvent } from "../schemas/events.ts";

/** Watches the attempts that run in this process. Nothing that it does or throws reaches a run. */
export interface Telemetry {
  /** Called with each event, in order, and must not change it. `history` reads that run's events from its first. */
  observe(event: RunEvent, history: () => AsyncIterable<RunEvent>): void;
  /** Called as the host closes, which waits only a few seconds for it. */
  close(): Promise<void>;
}
