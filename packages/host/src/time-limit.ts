/** Settles as `work` does, or rejects with `whenLate` after `ms`. The work itself goes on. */
export async function withTimeLimit<Value>(work: Value, ms: number, whenLate: string): Promise<Awaited<Value>> {
  const timeout = Promise.withResolvers<never>();
  const timer = setTimeout(() => timeout.reject(new Error(whenLate)), ms);
  try {
    return await Promise.race([work, timeout.promise]);
  } finally {
    clearTimeout(timer);
  }
}
