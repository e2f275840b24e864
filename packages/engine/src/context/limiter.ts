export type Limiter = <Value>(work: () => Promise<Value>) => Promise<Value>;

/** Lets `size` pieces of work run at once, and the rest in their order of arrival. */
export function createLimiter(size: number): Limiter {
  const waiting = new Set<() => void>();
  let free = size;
  return async (work) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.add(resolve));
    try {
      return await work();
    } finally {
      const next = waiting.size > 0 ? waiting.values().next().value : undefined;
      if (next && waiting.delete(next)) next();
      else free++;
    }
  };
}
