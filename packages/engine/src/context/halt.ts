import { type ErrorInfo, messageOf, ReinsError, type Suspension } from "@reins/core";
import { Halt, type HaltCause } from "../journal/halt.ts";

export { Halt };

export function suspend(reason: Suspension["reason"], message: string, until?: string): Halt {
  return new Halt({ type: "suspended", suspension: { reason, message, until } });
}

/**
 * Thrown for a step that is not started because an earlier one has failed. That failure comes first, so it is the one
 * reported.
 */
export const notStarted = suspend("interrupted", "An earlier step has failed.");

export function isSuspension(error: unknown): error is Halt {
  return error instanceof Halt && error.cause.type === "suspended";
}

const urgency: Record<HaltCause["type"], number> = {
  suspended: 0,
  "dry-run-ended": 0,
  fatal: 1,
  cancelled: 2,
  "store-failed": 3,
};

/**
 * Chooses which of several branches' errors to throw: the most urgent, and the first among equals. Of two timers,
 * the one that ends first.
 */
export function mostUrgent(errors: unknown[]): unknown {
  const rank = (error: unknown): number => (error instanceof Halt ? urgency[error.cause.type] : 0);
  return errors.reduce((chosen, error) => (rank(error) > rank(chosen) || endsSooner(error, chosen) ? error : chosen));
}

function endsSooner(error: unknown, other: unknown): boolean {
  const endOf = (halt: unknown): number => {
    const suspension = halt instanceof Halt && halt.cause.type === "suspended" ? halt.cause.suspension : undefined;
    return suspension?.reason === "timer" ? Date.parse(suspension.until ?? "") : Number.NaN;
  };
  return endOf(error) < endOf(other);
}

/** Like `Promise.all`, except that all work in flight ends before anything is thrown. */
export async function allFinished<Value>(work: Promise<Value>[]): Promise<Value[]> {
  const settled = await Promise.allSettled(work);
  const errors = settled.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
  if (errors.length > 0) throw mostUrgent(errors);
  return settled.map((outcome) => (outcome as PromiseFulfilledResult<Value>).value);
}

export function errorInfo(error: unknown, fallbackCode: string): ErrorInfo {
  if (!ReinsError.is(error)) return { code: fallbackCode, message: messageOf(error) };
  return { code: error.code, message: error.message, ...(error.hint && { hint: error.hint }) };
}

export function errorFrom({ code, message, hint }: ErrorInfo): ReinsError {
  return new ReinsError(code, message, { hint });
}
