// The inspector is type-checked against this file with a browser's globals, so this file may import only from core.

export interface TriggerFiring {
  /** For a schedule, the time that the firing was for, which may be before it was made. */
  at: string;
  outcome: "started" | "skipped" | "failed";
  /** The run that it started, which may have been pruned since. */
  runId?: string;
  /** Why it was skipped, or failed. */
  message?: string;
}

export interface TriggerStatus {
  name: string;
  kind: "cron" | "webhook";
  /** The file that it runs, as the configuration names it. */
  run: string;
  tenant?: string;
  cron?: string;
  timezone?: string;
  scheme?: "github" | "standard";
  last?: TriggerFiring;
  /** When a schedule fires next. A time in the past means that the firing is overdue, as when no daemon runs. */
  next?: string;
  /** The unfinished run that holds the next firing back, under `overlap: wait`. */
  waitsFor?: string;
}

export interface WebhookDelivery {
  headers: Headers;
  /** The bytes as they were sent, since those are what is signed. */
  body: Uint8Array;
}

/** A delivery's run, or why it needs none. */
export type WebhookReceipt = { id: string } | { ignored: "ping" };

export interface DaemonOptions {
  /** How many runs it works on at once. 16 by default. */
  concurrency?: number;
  /** Hears of each run, each firing and each failure. Without it, failures go to `console.warn`. */
  log?(line: string): void;
}

export interface Daemon {
  /** Interrupts its runs, and leaves them to the next daemon. Closing the host does the same. */
  stop(): Promise<void>;
}
