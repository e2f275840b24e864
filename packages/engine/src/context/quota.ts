// What the engine asks of the host's quotas, which are shared between runs and so live outside any journal.
import type { Lease, Wake } from "@reins/core";
import type { Ledger } from "../journal/ledger.ts";
import type { Definition } from "../journal/record.ts";

export interface Spend {
  totalTokens: number;
  costUsd: number;
}

/** A model call that is about to be made. */
export interface PlannedCall {
  model: string;
  isPriced: boolean;
  estimate: Spend;
  /** What its text alone comes to, with no answer. */
  least(): Spend;
}

/** Counts what the run has recorded, and gives the reservation back. It never rejects. */
export type Settle = () => Promise<void>;

/** One attempt's use of the quotas. Where a run must wait, its methods throw the suspension. */
export interface QuotaGuard {
  /** Takes a place among the runs at work. */
  enter(): Promise<void>;
  /** Waits until the calls in flight, of all runs, leave room for this one. */
  reserve(call: PlannedCall, signal: AbortSignal): Promise<Settle>;
  /** Counts what the run has recorded. */
  count(): Promise<void>;
  /** Rejects if a quota needs this model's cost. */
  refuseUnpriced(model: string): Promise<void>;
  /** Counts the rest and gives everything back. If the run has to wait, says what wakes it. It never rejects. */
  leave(isSuspended: boolean): Promise<Wake | undefined>;
}

export interface GuardedAttempt {
  lease: Lease;
  definition: Definition;
  ledger: Ledger;
  /** Resolves once all that the ledger holds is durable. */
  flush(): Promise<void>;
}
