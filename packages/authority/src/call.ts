import type { AgentPrincipal, CallFacts, Envelope, Json, ToolInfo } from "@reins/core";

/** A proposed call, with all that is needed to judge it. */
export interface Call {
  tool: ToolInfo;
  input: Json;
  facts: CallFacts;
  principal: AgentPrincipal;
  /** All of them must hold. */
  envelopes: Envelope[];
}
