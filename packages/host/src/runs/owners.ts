// Whose a run is.
import type { AgentPrincipal, RunFilter, Store, StoredRun } from "@reins/core";
import { openingOf, ownerDigestOf, readDefinition } from "@reins/engine";
import type { OwnedRuns, RunOwner } from "../api/owners.ts";
import { refuseUnknownOptions } from "../method-options.ts";
import { runFinder } from "./find.ts";
import { summaryOf } from "./views.ts";

export async function ownerOf(store: Store, run: StoredRun): Promise<RunOwner> {
  const definition = await readDefinition(store, run.id);
  const { principal, metadata } = definition;
  const question = openingOf(definition).at(-1);
  return { run: summaryOf(run), principal, ...(metadata && { metadata }), ...(question && { question }) };
}

export function ownedRuns(store: Store, principal: AgentPrincipal): OwnedRuns {
  const { tenant } = principal;
  const owner = ownerDigestOf(principal);

  async function isOwned(run: StoredRun): Promise<boolean> {
    if (run.tenant !== tenant) return false;
    // An older run, or one in a store that keeps no owners, says whose it is only in its journal.
    return owner === (run.owner ?? ownerDigestOf((await readDefinition(store, run.id)).principal));
  }

  async function get(runId: string): Promise<StoredRun | undefined> {
    const run = await store.get(runId);
    return run && (await isOwned(run)) ? run : undefined;
  }

  async function list({ status, limit }: RunFilter = {}): Promise<StoredRun[]> {
    // A page may hold runs with no owner that turn out to be another's. A longer one then makes up for them.
    for (let pageLength = limit; ; pageLength *= 4) {
      const page = await store.list({ status, tenant, owner, limit: pageLength });
      const owned: StoredRun[] = [];
      for (const run of page) {
        if (owned.length === limit) break;
        if (await isOwned(run)) owned.push(run);
      }
      if (pageLength === undefined || page.length < pageLength || owned.length >= (limit ?? 0)) return owned;
    }
  }

  return {
    async runs(filter) {
      refuseUnknownOptions("runs", filter, ["status", "limit"]);
      return (await list(filter)).map(summaryOf);
    },
    find: async (reference) => summaryOf(await runFinder({ get, list }).find(reference)),
  };
}
