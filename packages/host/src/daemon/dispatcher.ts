import type { Compute } from "@reins/core";
import { isQueued, postJob } from "@reins/engine";
import { dueRuns } from "../runs/find.ts";
import type { Parts } from "../setup/parts.ts";
import { isTriggeredRunId } from "../triggers/run-ids.ts";

/**
 * For a compute with a queue, whose workers wake runs by themselves. Gives a sweep that queues the runs which triggers
 * have stored. Every daemon does so for each, in case the one that stored it has died: a job done twice does no harm.
 */
export function createDispatcher({ services: { store, clock } }: Parts, compute: Compute): () => Promise<void> {
  let dispatched = new Set<string>();

  return async function sweep() {
    const stillQueued = new Set<string>();
    for await (const run of dueRuns(store, clock.now())) {
      if (!isQueued(run) || !isTriggeredRunId(run.id)) continue;
      stillQueued.add(run.id);
      if (dispatched.has(run.id)) continue;
      await compute.dispatch(await postJob(store, run.id, { compute: compute.name, position: 1, unchecked: true }));
      dispatched.add(run.id);
    }
    dispatched = stillQueued;
  };
}
