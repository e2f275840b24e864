// When a thousand replies arrive together, working through them all at once would keep timers, requests and lease
// renewals waiting. So each turn of the event loop takes a limited number, in their order of arrival.

// Not the global one: if a test's fake timers swallowed a turn, no work of this process would go on again.
import { setImmediate } from "node:timers";

/** With fewer, each commit would be shared by too few runs. */
const mostPerTurn = 32;

const waiting = new Set<() => void>();
let passed = 0;

/** Await it before a stretch of work. It waits only if this turn has had its share. */
export function pace(): Promise<void> | undefined {
  if (passed >= mostPerTurn) return new Promise((resolve) => waiting.add(resolve));
  if (passed++ === 0) setImmediate(beginTurn);
  return undefined;
}

function beginTurn(): void {
  passed = 0;
  for (const proceed of waiting) {
    if (passed === mostPerTurn) break;
    passed++;
    waiting.delete(proceed);
    proceed();
  }
  if (passed > 0) setImmediate(beginTurn);
}
