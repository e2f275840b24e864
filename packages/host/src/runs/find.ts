import { type AgentPrincipal, ReinsError, type Store, type StoredRun, storeErrors } from "@reins/core";
import { readDefinition } from "@reins/engine";
import { isGeneratedId } from "../definitions/run-id.ts";
import { tenantHint } from "../method-options.ts";
import { identityOf } from "../principal.ts";

const minPrefixLength = 8;
const maxCandidatesShown = 10;
const firstPageOfDueRuns = 256;

export interface RunFinder {
  /** Finds a run by its exact id. */
  lookUp(runId: string): Promise<StoredRun | undefined>;
  /** Finds a run by its id, by `last`, or by a prefix of an id that Reins made. Rejects with `RUN_NOT_FOUND`. */
  find(reference: string): Promise<StoredRun>;
}

/** Finds all runs or, with a `scope`, only those of its tenant. A scope with no tenant has the runs that have none. */
export function runFinder(store: Pick<Store, "get" | "list">, scope?: { tenant?: string }): RunFinder {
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
    if (prefix.length < minPrefixLength || !prefix.startsWith("run_") || isGeneratedId(prefix)) return undefined;

    const runs = await store.list({ tenant: scope?.tenant });
    const candidates = runs.filter((run) => isVisible(run) && isGeneratedId(run.id) && run.id.startsWith(prefix));
    if (candidates.length <= 1) return candidates[0];

    const ids = candidates.slice(0, maxCandidatesShown).map(({ id }) => id);
    const more = candidates.length > ids.length ? `, and ${candidates.length - ids.length} more` : "";
    throw new ReinsError("INVALID_INPUT", `"${prefix}" is the start of several runs' ids: ${ids.join(", ")}${more}.`, {
      hint: "Give more of the id.",
    });
  }

  return {
    lookUp,
    async find(reference) {
      if (typeof reference !== "string") {
        throw new ReinsError("INVALID_INPUT", "A run is named by its id, which is a string.", { hint: tenantHint });
      }

      let run = await lookUp(reference);
      run ??= reference === "last" ? await newest() : await byPrefix(reference);
      if (!run) throw storeErrors.runNotFound(reference);
      return run;
    },
  };
}

/** The running and suspended runs, oldest first. Without a `tenant`, those of all tenants. */
export async function unfinishedRuns(store: Store, tenant?: string): Promise<StoredRun[]> {
  const newestFirst = await store.list({ status: ["running", "suspended"], tenant });
  return newestFirst.reverse();
}

/** The unfinished runs that may have an open approval, oldest first. */
export async function runsWithApprovals(store: Store, tenant?: string): Promise<StoredRun[]> {
  const newestFirst = await store.list({ status: ["running", "suspended"], tenant, onlyPending: true });
  return newestFirst.reverse();
}

/**
 * The runs that may be able to go on at `now`, each once. It includes those that are running, so ask `isReady` of each.
 * Pages are read as they are needed, oldest run first within each.
 */
export async function* dueRuns(store: Store, now: number, tenant?: string): AsyncGenerator<StoredRun> {
  if (!store.due) return yield* await unfinishedRuns(store, tenant);

  const seen = new Set<string>();
  // Runs that stay due, such as those that other workers hold, come back in every page. So each is longer than the last.
  for (let limit = firstPageOfDueRuns; ; limit *= 2) {
    const page = await store.due({ now, tenant, limit });
    for (const run of page.sort((a, b) => a.createdAt - b.createdAt)) {
      if (seen.has(run.id)) continue;
      seen.add(run.id);
      yield run;
    }
    if (page.length < limit) return;
  }
}

/** The run that a new run forks or continues, and the principal for the new run. */
export interface SourceRun {
  run: StoredRun;
  principal: AgentPrincipal;
}

/**
 * The new run will see the source run's conversation or results, so both must have the same identity. If the caller
 * gives no principal, the source run's is used.
 */
export async function findSourceRun(
  store: Store,
  hostFinder: RunFinder,
  reference: string,
  given: AgentPrincipal | undefined,
): Promise<SourceRun> {
  const finder = given ? runFinder(store, given) : hostFinder;
  const run = await finder.find(reference);
  const { principal } = await readDefinition(store, run.id);
  if (given && identityOf(given) !== identityOf(principal)) {
    throw new ReinsError("INVALID_INPUT", `Run ${run.id} belongs to another principal.`, {
      hint: "Give the `id` and `actsFor` that it was started with, or start a new run.",
    });
  }
  return { run, principal: given ?? principal };
}
