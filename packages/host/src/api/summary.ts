// The inspector is type-checked against this file with a browser's globals, so this file may import only from core.
import type { RunStatus, Suspension, Usage, Wait } from "@reins/core";

export interface RunSummary {
  id: string;
  name: string;
  tenant?: string;
  status: RunStatus;
  /** Its status is `running`, but no live worker holds it. */
  abandoned: boolean;
  /** Its status is `running`, and it is waiting for its first worker, or for its turn in a full host. */
  queued?: boolean;
  suspension?: Suspension;
  /** Its timers and waits for signals. Absent if there are none. */
  waits?: Wait[];
  /** For a suspended run, the earliest time at which it can go on with no answer or signal. */
  dueAt?: string;
  /** Absent while it is running, and for a run that an earlier version stored. */
  usage?: Usage;
  createdAt: string;
  updatedAt: string;
  /** Only where it was asked for. */
  origin?: RunOrigin;
}

/** What a run was started for. Questions are cut at 200 characters. */
export interface RunOrigin {
  /** The first run of its conversation, which may be this one, and that run's question. */
  conversation: { id: string; title?: string };
  /** Its place in the conversation, from 1. */
  turn: number;
  /** Absent for a manifest's run. */
  question?: string;
  continues?: string;
  comparison?: string;
  /** The runtime that was named for it. */
  runtime?: string;
}

export interface PlannedStep {
  id: string;
  type: string;
  reads: string[];
  writes: string[];
  /** The siblings that it waits for. */
  after: string[];
  barrier: boolean;
  /** For a prompt step: the runtimes and models that the operator lets its task fall back to. */
  fallback?: string[];
  /** A loop's or a sub-run's own steps. */
  steps?: PlannedStep[];
}
