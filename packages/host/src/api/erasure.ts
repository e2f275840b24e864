import type { Problem } from "@reins/core";

/** What one call of `erase` removed. */
export interface Erasure {
  runs: string[];
  grants: number;
  /** Counters, unsent notifications and the like. */
  values: number;
  /** Each names something that may be left, and when to erase again. */
  warnings: Problem[];
}
