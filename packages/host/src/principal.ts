import { type AgentPrincipal, type PrincipalInput, principalSchema, ReinsError, refuseErrors } from "@reins/core";
import { parseValue } from "@reins/formats";

export { identityOf } from "@reins/engine";

/** Validates a caller's principal. In one tenant's view of the host, the principal must belong to that `tenant`. */
export function parsePrincipal(given: PrincipalInput, tenant: string | undefined): AgentPrincipal {
  const { value, problems } = parseValue(principalSchema, {
    ...given,
    ...(tenant !== undefined && { tenant: given.tenant ?? tenant }),
  });
  refuseErrors(problems.map((problem) => ({ ...problem, path: ["principal", ...(problem.path ?? [])] })));

  if (tenant !== undefined && value?.tenant !== tenant) {
    throw new ReinsError("INVALID_INPUT", "The principal belongs to another tenant.");
  }
  return value as AgentPrincipal;
}
