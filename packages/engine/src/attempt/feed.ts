import type { RunEvent, Store } from "@reins/core";
import { hydrate, readPages } from "../journal/codec.ts";
import { toEvent } from "../journal/record.ts";

/** One attempt's events, for any number of readers. It keeps none itself: a late reader catches up from the store. */
export interface Feed {
  readonly hasReaders: boolean;
  publish(event: RunEvent): void;
  /** The journal is durable, and has been published, up to this position. */
  reached(position: number): void;
  end(): void;
  read(): AsyncIterable<RunEvent>;
  /**
   * Calls back with each event from now on, and the journal's length before it. Returns a function that unsubscribes.
   */
  tap(listener: (event: RunEvent, position: number) => void): () => void;
}

interface Reader {
  queue: RunEvent[];
  wake?(): void;
}

export function createFeed(store: Store, runId: string, from: number): Feed {
  const readers = new Set<Reader>();
  const taps = new Set<Parameters<Feed["tap"]>[0]>();
  let published = from;
  let ended = false;

  async function* deliver(reader: Reader, missedUpTo: number): AsyncGenerator<RunEvent> {
    try {
      if (missedUpTo > from) yield* storedEvents(store, runId, { position: from, until: missedUpTo });
      while (!ended || reader.queue.length > 0) {
        if (reader.queue.length === 0) await new Promise<void>((resolve) => (reader.wake = resolve));
        yield* reader.queue.splice(0);
      }
    } finally {
      readers.delete(reader);
    }
  }

  return {
    get hasReaders() {
      return readers.size > 0 || taps.size > 0;
    },
    tap(listener) {
      taps.add(listener);
      return () => taps.delete(listener);
    },
    publish(event) {
      for (const listener of taps) listener(event, published);
      for (const reader of readers) {
        // A reader may change what it is given, and the run still uses these values.
        reader.queue.push(event.type === "text.delta" ? event : structuredClone(event));
        reader.wake?.();
      }
    },
    reached(position) {
      published = position;
    },
    end() {
      ended = true;
      for (const reader of readers) reader.wake?.();
    },
    read() {
      const reader: Reader = { queue: [] };
      readers.add(reader);
      return deliver(reader, published);
    },
  };
}

/** Recorded events from a position, which moves on as they are read. Those up to `seq` `after` are passed over. */
export async function* storedEvents(
  store: Store,
  runId: string,
  cursor: { position: number; until?: number; after?: number },
): AsyncGenerator<RunEvent> {
  for await (const page of readPages(store, runId, cursor.position)) {
    for (const record of page) {
      if (cursor.position === cursor.until) return;
      cursor.position++;
      if ((record.seq ?? 0) <= (cursor.after ?? 0)) continue;
      const event = toEvent(runId, record.blobs ? await hydrate(store, runId, record) : record);
      if (event) yield event;
    }
  }
}
