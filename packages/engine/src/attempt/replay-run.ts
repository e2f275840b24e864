import type { Difference, Store } from "@reins/core";
import { type Definition, nameOf } from "../journal/record.ts";
import { offlineServices, type ReplayServices } from "../replay/offline.ts";
import { RecordOracle } from "../replay/oracle.ts";
import type { Recording } from "../replay/recording.ts";
import { earlierOf } from "../task/earlier.ts";
import { startRun } from "./lifecycle.ts";

/**
 * Runs the pinned definition, and then `edited`, with the record standing in for the world. Gives the first difference
 * or, with `everyStep`, the first in each top-level step.
 */
export async function replayRun(
  host: ReplayServices,
  recording: Recording,
  edited?: Definition,
  everyStep = false,
): Promise<Difference[]> {
  const services = await offlineServices(host, recording);
  const earlier = await earlierOf(recording.store, host.secrets, recording.definition);
  async function pass(definition: Definition, oracle: RecordOracle): Promise<Difference[]> {
    const scratch = host.scratch();
    const store: Store = Object.assign(Object.create(scratch), {
      blob: async (runId: string, hash: string) => (await recording.blob(hash)) ?? scratch.blob(runId, hash),
    });
    const attempt = await startRun(
      { ...services, store },
      recording.runId,
      { ...definition, budget: {} },
      { oracle, earlier },
    );
    const ending = await attempt.ending;
    if (everyStep) return oracle.differences;
    oracle.conclude(ending, new Set(definition.manifest.steps.map(({ id }) => nameOf(id))));
    return oracle.differences.slice(0, 1);
  }
  const first = new RecordOracle(recording, host.secrets, { everyStep });
  const own = await pass(recording.definition, first);
  if (!edited || (own.length > 0 && !everyStep)) return own;
  return pass(edited, new RecordOracle(recording, host.secrets, { everyStep, baseline: first.learned }));
}
