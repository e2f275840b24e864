import { hasCode, type Store, type StoredRun } from "@reins/core";
import { readDefinition } from "@reins/engine";
import { lazy } from "../lazy.ts";
import { readPolicyIndex, writePolicyIndex } from "./policy-index.ts";

const firstPageSize = 16;
/** The index is saved only after this many new runs. Fewer are read again in no noticeable time. */
const minRunsToSave = 100;

/** Lists the `--policy` files of the stored runs. They are host files, since a resume or a fork reads them again. */
export function createRunPolicyLister(store: Store, workspace: string): () => Promise<string[]> {
  const seen = new Set<string>();
  const policyByRun = new Map<string, string>();
  let unsavedCount = 0;
  const keyOf = ({ id, createdAt }: StoredRun): string => `${createdAt} ${id}`;

  /** Runs are listed newest first, so a page that ends in a run seen before holds all the new runs. */
  async function unseenRuns(limit: number | undefined): Promise<StoredRun[]> {
    const page = await store.list({ limit });
    const last = page.at(-1);
    if (limit !== undefined && last && page.length === limit && !seen.has(keyOf(last))) return unseenRuns(limit * 8);
    return page.filter((run) => !seen.has(keyOf(run)));
  }

  async function policyOf(id: string): Promise<string | undefined> {
    try {
      return (await readDefinition(store, id)).policyFile;
    } catch (error) {
      // This host could not resume that run either.
      if (hasCode(error, "STORE_DAMAGED", "STORE_TOO_NEW", "RUN_NOT_FOUND")) return undefined;
      throw error;
    }
  }

  const loadIndex = lazy(async () => {
    const index = readPolicyIndex(workspace);
    const newest = index && (await store.get(index.newest.id));
    // If this store lacks the newest run of the index, the index was made from another store.
    if (!index || newest?.createdAt !== index.newest.createdAt) return;
    for (const key of index.seen) seen.add(key);
    for (const [id, file] of index.policyByRun) policyByRun.set(id, file);
  });

  function saveIndex({ id, createdAt }: StoredRun): void {
    writePolicyIndex(workspace, { newest: { id, createdAt }, seen: [...seen], policyByRun: [...policyByRun] });
    unsavedCount = 0;
  }

  return async () => {
    await loadIndex();
    const runs = await unseenRuns(seen.size === 0 ? undefined : firstPageSize);
    for (const { id } of runs) {
      const file = await policyOf(id);
      if (file === undefined) policyByRun.delete(id);
      else policyByRun.set(id, file);
    }

    // Runs count as seen only once all are read. Otherwise a concurrent call could skip one that is still being read.
    for (const run of runs) seen.add(keyOf(run));
    unsavedCount += runs.length;
    if (runs[0] && unsavedCount >= minRunsToSave) saveIndex(runs[0]);

    // A run that has been pruned no longer needs its policy.
    const files = new Set<string>();
    for (const [id, file] of policyByRun) {
      if (files.has(file)) continue;
      if (await store.get(id)) files.add(file);
      else policyByRun.delete(id);
    }
    return [...files];
  };
}
