// Most reads of an inbox find nothing new. Those that are asked for together share one question to the store.
import type { Store } from "@reins/core";

/** For so few, asking first saves nothing. */
const mostReadDirectly = 4;

interface Batch {
  runIds: string[];
  /** Nothing, if each inbox is to be read. */
  sizes: Promise<Map<string, number> | undefined>;
}

const gathering = new WeakMap<Store, Batch>();

/** The run's inbox, or nothing if it has no more than the `known` number of messages. */
export async function readIfGrown(
  store: Store,
  runId: string,
  known: number,
): Promise<Map<string, string> | undefined> {
  if (store.inboxSizes) {
    const batch = gathering.get(store) ?? startBatch(store);
    batch.runIds.push(runId);
    const sizes = await batch.sizes;
    if (sizes && (sizes.get(runId) ?? 0) <= known) return undefined;
  }
  return store.inbox(runId);
}

function startBatch(store: Store): Batch {
  const runIds: string[] = [];
  // By then, every run that the same commit has let go on has asked too.
  const sizes = new Promise((resolve) => process.nextTick(resolve)).then(() => {
    gathering.delete(store);
    return runIds.length > mostReadDirectly ? store.inboxSizes?.(runIds) : undefined;
  });
  const batch = { runIds, sizes };
  gathering.set(store, batch);
  return batch;
}
