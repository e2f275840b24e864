import { allowedBy, findGrant, grantableScope } from "@reins/authority";
import { type Decision, messageOf, type ProposedCall } from "@reins/core";
import type { Settings } from "../setup/settings.ts";
import { readGrants } from "./files.ts";

/** Turns an `ask` into an `allow` if one of the project's grants covers the call. Any other decision stays as it is. */
export function applyGrants(settings: Settings, call: ProposedCall, decision: Decision, workspace: string): Decision {
  const scope = grantableScope(call, decision, workspace);
  if (!scope) return decision;
  try {
    const grant = findGrant(readGrants(settings), call.principal, scope);
    return grant ? allowedBy(grant, decision) : decision;
  } catch (error) {
    return { ...decision, reason: `${decision.reason} No grant applies: ${messageOf(error)}` };
  }
}
