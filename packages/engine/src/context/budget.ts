import type { Budget, Clock } from "@reins/core";
import type { Ledger } from "../journal/ledger.ts";
import { suspend } from "./halt.ts";
import type { Spend } from "./quota.ts";
import { unlessAborted } from "./timing.ts";

export interface BudgetGuard {
  limit: Budget;
  /** Suspends the run if any budget is used up. */
  check(): void;
  /**
   * Waits until the model calls in flight leave room for another, and reserves its estimated spend. Call the returned
   * function once its usage is recorded.
   */
  reserve(estimate: () => Spend, signal: AbortSignal): Promise<() => void>;
}

/** The run's own budget and the host's both hold. */
export function createBudgetGuard(ledger: Ledger, host: Budget, clock: Clock): BudgetGuard {
  const lowest = (key: keyof Budget): number => Math.min(ledger.budget[key] ?? Infinity, host[key] ?? Infinity);
  const maxTokens = lowest("maxTotalTokens");
  const maxCost = lowest("maxCostUsd");
  const maxDuration = lowest("maxDurationMs");
  const reserved: Spend = { totalTokens: 0, costUsd: 0 };
  let inFlight = 0;
  let settled = Promise.withResolvers<void>();

  const exhausted = (key: keyof Budget, used: number, shown: string, flag: string): never => {
    // A flag cannot lift the host's limit, and the configuration cannot lift the run's own.
    const toRaise: string[] = [];
    if (used >= (host[key] ?? Infinity)) toRaise.push(`limits.${key} in the host configuration`);
    if (used >= (ledger.budget[key] ?? Infinity)) toRaise.push(`it with ${flag}`);
    const where = toRaise.join(", raise ");
    throw suspend("budget", `The run has used ${shown}; ${key} is ${lowest(key)}. Raise ${where}, and resume.`);
  };
  const check = (): void => {
    const { totalTokens, costUsd = 0 } = ledger.usage;
    const worked = ledger.workedMs + clock.now() - ledger.lastTime;
    if (totalTokens >= maxTokens) {
      exhausted("maxTotalTokens", totalTokens, `${totalTokens} tokens`, "--max-total-tokens");
    }
    if (costUsd >= maxCost) exhausted("maxCostUsd", costUsd, `$${costUsd.toFixed(4)}`, "--max-cost-usd");
    if (worked >= maxDuration) exhausted("maxDurationMs", worked, `${worked} ms`, "--max-duration");
  };
  const hasRoom = (): boolean =>
    ledger.usage.totalTokens + reserved.totalTokens < maxTokens &&
    (ledger.usage.costUsd ?? 0) + reserved.costUsd < maxCost;

  return {
    limit: maxCost < Infinity ? { maxCostUsd: maxCost } : {},
    check,
    async reserve(estimate, signal) {
      check();
      if (maxTokens === Infinity && maxCost === Infinity) return () => {};
      while (inFlight > 0 && !hasRoom()) {
        await unlessAborted(signal, settled.promise);
        check();
      }
      const guess = estimate();
      const totalTokens = Math.max(guess.totalTokens, ledger.largestCall.totalTokens);
      const costUsd = Math.max(guess.costUsd, ledger.largestCall.costUsd);
      const shift = (sign: 1 | -1): void => {
        inFlight += sign;
        reserved.totalTokens += sign * totalTokens;
        reserved.costUsd += sign * costUsd;
      };
      shift(1);
      return () => {
        shift(-1);
        settled.resolve();
        settled = Promise.withResolvers();
      };
    },
  };
}
