/** One quota, for one tenant or principal or for the whole host, and what is used of it. */
export interface QuotaUsage {
  per: "tenant" | "principal" | "host";
  /** Absent for the host, and for the runs that have no tenant. */
  tenant?: string;
  principal?: { id: string; actsFor?: string };
  periodMs?: number;
  /** When the period turns. */
  resetsAt?: string;
  limits: { maxCostUsd?: number; maxTotalTokens?: number; concurrentRuns?: number };
  /** Cost and tokens are those of this period. Runs are counted only under `concurrentRuns`. */
  used: { costUsd: number; totalTokens: number; concurrentRuns: number };
  /** For the model calls in flight. */
  reserved: { costUsd: number; totalTokens: number };
  /** The runs that wait for any quota of this tenant, principal or host. */
  waiting: number;
}
