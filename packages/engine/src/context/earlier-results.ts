// A follow-up's model is shown the earlier runs' cut results, each with the id by which to page it.

import { readBlob } from "../journal/codec.ts";
import { findEarlierRun } from "../journal/earlier-run.ts";
import { readHistory } from "../journal/history.ts";
import { cutResultsFolder } from "../journal/keys.ts";
import { through } from "../labels/sets.ts";
import type { Frame } from "./frame.ts";
import { hold } from "./labels.ts";

/** The whole of a result that was cut in a run which this one continues. Their other artifacts stay their own. */
export async function readEarlierResult(frame: Frame, id: string): Promise<Uint8Array | undefined> {
  const { store } = frame.run.services;
  const { continues, principal } = frame.run.definition;
  const visited = new Set<string>();
  for (let pointer = continues; pointer && !visited.has(pointer.runId); ) {
    visited.add(pointer.runId);
    const { run, definition } = await findEarlierRun(store, pointer, principal);
    const { artifacts, artifactLabels } = (await readHistory(store, run.id)).ledger;
    if (artifacts.some((each) => each.id === id && each.name.startsWith(cutResultsFolder))) {
      hold(frame, through(artifactLabels.get(id), `run ${run.id}`));
      return readBlob(store, run.id, id);
    }
    pointer = definition.continues;
  }
  return undefined;
}
