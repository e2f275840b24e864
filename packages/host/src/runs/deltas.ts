import type { RunEvent } from "@reins/core";
import type { Attempt } from "@reins/engine";

/**
 * How many characters are buffered for a reader that has fallen behind. Further deltas are dropped, which loses no
 * text: `model.completed` has all of it.
 */
const maxBacklog = 1_000_000;
const overheadPerDelta = 200;

/** Buffers the `text.delta`s of an attempt in this process. They are never stored, so a reader merges them in. */
interface DeltaBuffer {
  /** Listens to this attempt, in place of any earlier one. */
  attach(attempt: Attempt | undefined): void;
  /** Removes and returns the deltas that came before the journal record at this position. */
  takeBefore(position: number): RunEvent[];
}

/** `onEvent` is called at every event of the attached attempt, so that the reader need not poll. */
export function createDeltaBuffer(onEvent: () => void): DeltaBuffer {
  const buffered: { event: RunEvent; position: number }[] = [];
  let backlog = 0;
  let attached: Attempt | undefined;
  let detach: (() => void) | undefined;

  return {
    attach(attempt) {
      if (attempt === attached) return;
      detach?.();
      attached = attempt;
      detach = attempt?.tap?.((event, position) => {
        if (event.type === "text.delta" && backlog < maxBacklog) {
          backlog += event.text.length + overheadPerDelta;
          buffered.push({ event, position });
        }
        onEvent();
      });
    },
    takeBefore(position) {
      const firstLater = buffered.findIndex((delta) => delta.position > position);
      const taken = buffered.splice(0, firstLater < 0 ? buffered.length : firstLater);
      if (buffered.length === 0) backlog = 0;
      return taken.map(({ event }) => event);
    },
  };
}
