/**
 * Settles as `work` does, or rejects with `whenLate` after `ms`: an error's message, or a function that makes the error.
 * The work itself goes on. The timer keeps the process alive meanwhile.
 */
export function withTimeLimit<Value>(
  work: Value,
  ms: number,
  whenLate: string | (() => Error),
): Promise<Awaited<Value>> {
  const timeout = Promise.withResolvers<never>();
  const timer = setTimeout(() => timeout.reject(typeof whenLate === "string" ? new Error(whenLate) : whenLate()), ms);
  return Promise.race([work, timeout.promise]).finally(() => clearTimeout(timer));
}
