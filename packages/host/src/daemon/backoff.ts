const firstDelayMs = 1000;
const longestDelayMs = 10 * 60_000;

/** How long to wait after this many failures in a row. */
export function backoffMs(failures: number): number {
  return Math.min(firstDelayMs * 2 ** (failures - 1), longestDelayMs);
}
