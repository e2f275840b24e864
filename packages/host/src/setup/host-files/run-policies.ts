import { hasCode, type RunStatus, type Store, type StoredRun } from "@reins/core";
import { readDefinition } from "@reins/engine";

const resumable: RunStatus[] = ["running", "suspended", "failed"];
const firstPage = 16;

/** Gives the `--policy` files of the runs that can still go on, since a resume reads that file again. */
export function runPolicies(store: Store): () => Promise<string[]> {
  const seen = new Set<string>();
  const policyByRun = new Map<string, string>();
  const keyOf = ({ id, createdAt }: StoredRun): string => `${createdAt} ${id}`;

  /** Runs are listed newest first, so a page that ends in one seen before holds all the new ones. */
  async function unseenRuns(limit: number | undefined): Promise<StoredRun[]> {
    const page = await store.list({ status: resumable, limit });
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

  return async () => {
    const runs = await unseenRuns(seen.size === 0 ? undefined : firstPage);
    for (const { id } of runs) {
      const file = await policyOf(id);
      if (file !== undefined) policyByRun.set(id, file);
    }
    // Only now, or a call beside this one would stop short of a run that is still being read.
    for (const run of runs) seen.add(keyOf(run));

    const files = new Set<string>();
    for (const [id, file] of policyByRun) {
      if (files.has(file)) continue;
      const run = await store.get(id);
      if (run && resumable.includes(run.state.status)) files.add(file);
      else policyByRun.delete(id);
    }
    return [...files];
  };
}
