import type { AgentPrincipal } from "@reins/core";
import { identityOf } from "../principal.ts";
import type { Parts } from "../setup/parts.ts";

/** The TypeScript declarations of the tools that this principal's code-mode programs may call. */
export async function sdkOf({ services, toolbox, warnings }: Parts, principal: AgentPrincipal): Promise<string> {
  const envelopes = await services.calls.envelopes(principal);
  const isOperator = identityOf(principal) === identityOf({ id: "local" });
  const tools = await toolbox.tools({
    caller: { principal },
    names: ["*"],
    connections: [],
    warn(message) {
      // Every tenant can read the host's warnings, so what a server says to another principal must stay out of them.
      if (isOperator) warnings.push({ severity: "warning", message });
    },
  });

  const isolate = await services.calls.isolate();
  return isolate.declarations(tools.filter((tool) => services.calls.offers(tool, envelopes)));
}
