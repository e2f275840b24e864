import { type AgentPrincipal, type PrincipalInput, principalSchema, ReinsError } from "@reins/core";
import { parseInput } from "./parse-input.ts";

export { identityOf } from "@reins/engine";

/** Validates a caller's principal. In one tenant's view of the host, the principal must belong to that `tenant`. */
export function parsePrincipal(given: PrincipalInput, tenant: string | undefined): AgentPrincipal {
  const withTenant = { ...given, ...(tenant !== undefined && { tenant: given.tenant ?? tenant }) };
  const principal = parseInput(principalSchema, withTenant, "principal");
  if (tenant !== undefined && principal.tenant !== tenant) {
    throw new ReinsError("INVALID_INPUT", "The principal belongs to another tenant.");
  }
  return principal;
}
