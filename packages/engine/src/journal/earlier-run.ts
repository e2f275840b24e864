import { type AgentPrincipal, ReinsError, type Store, type StoredRun } from "@reins/core";
import { sha256 } from "./digest.ts";
import { readDefinition } from "./history.ts";
import type { Definition, RunPointer } from "./record.ts";

/** A key that is equal for principals who are the same caller, whatever their other fields say. */
export function identityOf({ tenant, id, actsFor }: AgentPrincipal): string {
  return JSON.stringify([tenant, id, actsFor]);
}

/** What a store keeps beside a run, so that it can list a principal's runs without reading any journal. */
export function ownerDigestOf(principal: AgentPrincipal): string {
  return sha256(identityOf(principal)).slice(0, 32);
}

/** The run that a pointer names. Another run that has since taken its id, or another principal's, does not count. */
export async function findEarlierRun(
  store: Store,
  pointer: RunPointer,
  principal: AgentPrincipal,
): Promise<{ run: StoredRun; definition: Definition }> {
  const run = await store.get(pointer.runId);
  if (run?.createdAt === pointer.createdAt && run.length >= pointer.length) {
    const definition = await readDefinition(store, run.id);
    if (identityOf(definition.principal) === identityOf(principal)) return { run, definition };
  }
  throw new ReinsError("RUN_NOT_FOUND", `The conversation began in run ${pointer.runId}, which this store lacks.`, {
    hint: "Import that run, or start a new conversation.",
  });
}
