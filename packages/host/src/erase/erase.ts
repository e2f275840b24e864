// Removes all that a tenant has. Each part finds its own work, so a call that was cut short is finished by the next.

import { rm } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { hasCode, ReinsError, type StoredRun } from "@reins/core";
import { cancelRun, forgetConversations } from "@reins/engine";
import type { Erasure } from "../api/erasure.ts";
import { removeGrant } from "../grants/files.ts";
import { listGrants } from "../grants/manage.ts";
import { tenantLoginsFolder } from "../logins/files.ts";
import { createCounters } from "../quotas/counter-store.ts";
import type { LiveAttempts } from "../runs/live-attempts.ts";
import { placeOf } from "../setup/confinement.ts";
import { removePolicyIndex } from "../setup/host-files/policy-index.ts";
import type { Parts } from "../setup/parts.ts";
import { keepsValues } from "../setup/values.ts";
import { eraseFiles } from "./files.ts";

const maxPasses = 10;
const batchSize = 16;

export async function erase(parts: Parts, live: LiveAttempts, tenant: string | undefined): Promise<Erasure> {
  if (tenant === undefined) {
    throw new ReinsError("INVALID_INPUT", "erase needs a tenant.", { hint: "Call host.forTenant(id).erase()." });
  }
  const { settings, storage } = parts;
  const runs = await removeRuns(parts, live, tenant);
  const values = await removeValues(parts, tenant);
  const grants = listGrants(settings, tenant);
  for (const grant of grants) removeGrant(settings, grant);

  forgetConversations(storage.store);
  removePolicyIndex(placeOf(settings).workspace);
  await parts.closeSessionsOf(tenant);
  // After the sessions, since one may still renew its sign-in.
  await rm(tenantLoginsFolder(settings.baseDir, tenant), { recursive: true, force: true });

  const warnings = await eraseFiles(parts, runs);
  await storage.store.purge?.();
  await storage.store.scrub?.();
  return { runs, grants: grants.length, values, warnings };
}

/** Goes round again for the runs that began meanwhile. */
async function removeRuns(parts: Parts, live: LiveAttempts, tenant: string): Promise<string[]> {
  const removed: string[] = [];
  for (let pass = 0; pass < maxPasses; pass++) {
    // Newest first, so that no crash leaves a conversation without its beginning.
    const runs = await parts.storage.store.list({ tenant });
    if (runs.length === 0) return removed;
    for (let start = 0; start < runs.length; start += batchSize) {
      await Promise.all(runs.slice(start, start + batchSize).map((run) => stop(parts, live, run)));
    }
    for (const run of runs) {
      await remove(parts, live, run);
      removed.push(run.id);
    }
  }
  throw new ReinsError("RUN_BUSY", `New runs of the tenant "${tenant}" keep starting, so it is not erased yet.`, {
    hint: "Close its access and remove its triggers, then erase again.",
  });
}

async function stop({ services }: Parts, live: LiveAttempts, run: StoredRun): Promise<void> {
  if (!run.lease?.live && run.state.status !== "running" && run.state.status !== "suspended") return;
  try {
    await cancelRun(services, run, "erase", () => live.nudge(run.id));
  } catch (error) {
    // A run that cannot be read can still be removed.
    if (!hasCode(error, "RUN_FINISHED", "RUN_NOT_FOUND", "STORE_DAMAGED")) throw error;
  }
}

async function remove(parts: Parts, live: LiveAttempts, { id, tenant }: StoredRun): Promise<void> {
  const { store } = parts.storage;
  // Once another erase has removed the run, a second tenant may take its id.
  for (let run = await store.get(id); run && run.tenant === tenant; run = await store.get(id)) {
    try {
      return await store.remove(id);
    } catch (error) {
      if (!hasCode(error, "RUN_BUSY", "RUN_NOT_FOUND")) throw error;
    }
    await stop(parts, live, run);
    await delay(50, undefined, { signal: parts.closing });
  }
}

async function removeValues({ storage: { store }, services }: Parts, tenant: string): Promise<number> {
  if (!keepsValues(store)) return 0;

  // What the tenant spent stays in the host's total, which names it only for an attempt that was never settled.
  const counters = createCounters(store, services.clock);
  const { holders } = await counters.get({ per: "host" });
  if (holders.some((holder) => holder.tenant === tenant)) {
    await counters.update({ per: "host" }, (counter) => {
      counter.holders = counter.holders.filter((holder) => holder.tenant !== tenant);
    });
  }

  let removed = 0;
  for (let left = await store.listValues({ tenant }); left.length > 0; left = await store.listValues({ tenant })) {
    for (const { key, version } of left) {
      if (await store.removeValue(key, version)) removed++;
    }
  }
  return removed;
}
