// Reading a whole line for each place that comes free would take quadratic time. So the order of long lines is
// remembered for a while, and only their fronts are read again.
import type { ValueStore } from "../setup/values.ts";
import { getWaiter, type StoredWaiter } from "./line.ts";

const frontLength = 16;
/** With fewer waiters than this for each line, one listing is the cheaper. */
const longLine = 8 * frontLength;
/** A run that joins a long line is overlooked for this many times as long as it took to read the lines. */
const keptFactor = 20;
const keptAtLeastMs = 2000;
const keptAtMostMs = 30_000;

export interface Fronts {
  /** `lines` are in the order in which they are served. */
  remember(lines: StoredWaiter[][], tookMs: number): void;
  /** The first waiters of each line as they are now, or nothing if it is time to read the whole lines. */
  read(): Promise<StoredWaiter[] | undefined>;
}

export function createFronts(store: ValueStore): Fronts {
  let remembered: Set<StoredWaiter>[] = [];
  let keptUntil = 0;

  async function frontOf(line: Set<StoredWaiter>): Promise<StoredWaiter[]> {
    const front: StoredWaiter[] = [];
    for (const known of line) {
      const waiter = await getWaiter(store, known.subject, known.runId);
      if (!waiter) line.delete(known);
      else if (front.push(waiter) === frontLength) break;
    }
    return front;
  }

  return {
    remember(lines, tookMs) {
      const waiting = lines.reduce((count, line) => count + line.length, 0);
      remembered = waiting >= longLine * lines.length ? lines.map((line) => new Set(line)) : [];
      keptUntil = performance.now() + Math.min(Math.max(tookMs * keptFactor, keptAtLeastMs), keptAtMostMs);
    },
    async read() {
      if (performance.now() >= keptUntil) return undefined;
      const waiters = (await Promise.all(remembered.map(frontOf))).flat();
      return waiters.length > 0 ? waiters : undefined;
    },
  };
}
