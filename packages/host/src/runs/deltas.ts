import type { RunEvent } from "@reins/core";
import type { Attempt } from "@reins/engine";

/** Characters kept for a reader that has fallen behind. Past it, deltas are dropped: `model.completed` has the text. */
const largestBacklog = 1_000_000;
const overheadPerDelta = 200;

/** The `text.delta`s of a run's attempt in this process, to be put among its stored events. */
export interface Deltas {
  /** Listens to this attempt, in place of any earlier one. */
  attach(attempt: Attempt | undefined): void;
  /** Takes those that came before the record at this position. */
  before(position: number): RunEvent[];
}

export function collectDeltas(wake: () => void): Deltas {
  let waiting: { event: RunEvent; position: number }[] = [];
  let backlog = 0;
  let attached: Attempt | undefined;
  let detach: (() => void) | undefined;
  return {
    attach(attempt) {
      if (attempt === attached) return;
      detach?.();
      attached = attempt;
      detach = attempt?.tap?.((event, position) => {
        if (event.type === "text.delta" && backlog < largestBacklog) {
          backlog += event.text.length + overheadPerDelta;
          waiting.push({ event, position });
        }
        wake();
      });
    },
    before(position) {
      const later = waiting.findIndex((delta) => delta.position > position);
      const due = later < 0 ? waiting : waiting.splice(0, later);
      if (later < 0) [waiting, backlog] = [[], 0];
      return due.map(({ event }) => event);
    },
  };
}
