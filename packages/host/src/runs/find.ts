import { type AgentPrincipal, ReinsError, type Store, type StoredRun, storeErrors } from "@reins/core";
import { readDefinition } from "@reins/engine";
import { isGeneratedId } from "../definitions/run-id.ts";
import { identityOf } from "../identity.ts";

const shortestPrefix = 8;
const mostCandidates = 10;

export interface RunFinder {
  /** By its exact id. */
  lookUp(runId: string): Promise<StoredRun | undefined>;
  /** By its id, by `last`, or by a prefix of an id that Reins made. Rejects with `RUN_NOT_FOUND`. */
  find(reference: string): Promise<StoredRun>;
}

/** Finds all runs or, with a `scope`, only those of its tenant. A scope with no tenant has the runs that have none. */
export function runFinder(store: Store, scope?: { tenant?: string }): RunFinder {
  const isVisible = (run: StoredRun): boolean => scope === undefined || run.tenant === scope.tenant;

  async function lookUp(runId: string): Promise<StoredRun | undefined> {
    const run = await store.get(runId);
    return run && isVisible(run) ? run : undefined;
  }

  async function newest(): Promise<StoredRun | undefined> {
    // A store cannot filter for the runs that have no tenant.
    const isFiltered = scope === undefined || scope.tenant !== undefined;
    const runs = await store.list({ tenant: scope?.tenant, limit: isFiltered ? 1 : undefined });
    return runs.find(isVisible);
  }

  async function byPrefix(prefix: string): Promise<StoredRun | undefined> {
    if (prefix.length < shortestPrefix || !prefix.startsWith("run_") || isGeneratedId(prefix)) return undefined;
    const runs = await store.list({ tenant: scope?.tenant });
    const candidates = runs.filter((run) => isVisible(run) && isGeneratedId(run.id) && run.id.startsWith(prefix));
    if (candidates.length <= 1) return candidates[0];
    const ids = candidates.slice(0, mostCandidates).map(({ id }) => id);
    const more = candidates.length > ids.length ? `, and ${candidates.length - ids.length} more` : "";
    throw new ReinsError("INVALID_INPUT", `"${prefix}" is the start of several runs' ids: ${ids.join(", ")}${more}.`, {
      hint: "Give more of the id.",
    });
  }

  return {
    lookUp,
    async find(reference) {
      if (typeof reference !== "string") {
        throw new ReinsError("INVALID_INPUT", "A run is named by its id, which is a string.", {
          hint: "To keep to one tenant, call the method on `host.forTenant(id)`.",
        });
      }
      const run = (await lookUp(reference)) ?? (await (reference === "last" ? newest() : byPrefix(reference)));
      if (!run) throw storeErrors.runNotFound(reference);
      return run;
    },
  };
}

/**
 * Finds a run whose conversation or results a new run is to get, and the principal for that new run: the earlier
 * run's own, unless the caller gives one with the same identity.
 */
export async function findToBuildOn(
  store: Store,
  visible: RunFinder,
  reference: string,
  given: AgentPrincipal | undefined,
): Promise<{ run: StoredRun; principal: AgentPrincipal }> {
  const run = await (given ? runFinder(store, given) : visible).find(reference);
  const { principal } = await readDefinition(store, run.id);
  if (!given || identityOf(given) === identityOf(principal)) return { run, principal: given ?? principal };
  throw new ReinsError("INVALID_INPUT", `Run ${run.id} belongs to another principal.`, {
    hint: "Give the `id` and `actsFor` that it was started with, or start a new run.",
  });
}
