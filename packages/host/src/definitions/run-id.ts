import { randomBytes } from "node:crypto";
import type { AgentPrincipal, JsonObject } from "@reins/core";
import { sha256 } from "@reins/engine";

/** Sorts by time, and is short enough to type. */
export function newRunId(): string {
  return `run_${Date.now().toString(36)}${randomBytes(4).toString("hex")}`;
}

export function isGeneratedId(id: string): boolean {
  return /^run_[0-9a-z]{8,9}[0-9a-f]{8}$/.test(id);
}

/**
 * Once a run is pruned, another tenant may choose its id. With the same idempotency keys, that tenant would be sent
 * the replies that a receiver kept for the first. So would a run of the same tenant, unless its `metadata` tells it apart.
 */
export function idempotencyPrefixOf(
  chosenId: string | undefined,
  { tenant }: AgentPrincipal,
  metadata?: JsonObject,
): string | undefined {
  const distinction = metadata ? JSON.stringify([tenant, metadata]) : tenant;
  if (chosenId === undefined || distinction === undefined) return undefined;
  return `${chosenId}~${sha256(distinction).slice(0, 16)}`;
}
