import type { AgentPrincipal } from "@reins/core";

/** A key that is equal for principals who are the same caller, whatever their other fields say. */
export function identityOf({ tenant, id, actsFor }: AgentPrincipal): string {
  return JSON.stringify([tenant, id, actsFor]);
}
