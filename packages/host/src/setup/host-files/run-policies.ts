import { hasCode, type Store, type StoredRun } from "@reins/core";
import { readDefinition } from "@reins/engine";
import { lazy } from "../lazy.ts";
import { readPolicyIndex, writePolicyIndex } from "./policy-index.ts";

const firstPage = 16;
/** Fewer runs than this are read again in no noticeable time. */
const worthKeeping = 100;

/** Gives the `--policy` files of the stored runs, since a resume or a fork reads that file again. */
export function runPolicies(store: Store, workspace: string): () => Promise<string[]> {
  const seen = new Set<string>();
  const policyByRun = new Map<string, string>();
  let unkept = 0;
  const keyOf = ({ id, createdAt }: StoredRun): string => `${createdAt} ${id}`;

  /** Runs are listed newest first, so a page that ends in one seen before holds all the new ones. */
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

  const recall = lazy(async () => {
    const index = readPolicyIndex(workspace);
    const newest = index && (await store.get(index.newest.id));
    // Otherwise it was made from another store.
    if (!index || newest?.createdAt !== index.newest.createdAt) return;
    for (const key of index.seen) seen.add(key);
    for (const [id, file] of index.policyByRun) policyByRun.set(id, file);
  });

  function keep({ id, createdAt }: StoredRun): void {
    writePolicyIndex(workspace, { newest: { id, createdAt }, seen: [...seen], policyByRun: [...policyByRun] });
    unkept = 0;
  }

  return async () => {
    await recall();
    const runs = await unseenRuns(seen.size === 0 ? undefined : firstPage);
    for (const { id } of runs) {
      const file = await policyOf(id);
      if (file === undefined) policyByRun.delete(id);
      else policyByRun.set(id, file);
    }
    // Only now, or a call beside this one would stop short of a run that is still being read.
    for (const run of runs) seen.add(keyOf(run));
    unkept += runs.length;
    if (runs[0] && unkept >= worthKeeping) keep(runs[0]);

    const files = new Set<string>();
    for (const [id, file] of policyByRun) {
      if (files.has(file)) continue;
      if (await store.get(id)) files.add(file);
      else policyByRun.delete(id);
    }
    return [...files];
  };
}
