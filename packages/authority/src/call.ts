import type { AgentPrincipal, CallFacts, Envelope, Json, Permission, ToolInfo } from "@reins/core";

/** A proposed call, with all that is needed to judge it. */
export interface Call {
  tool: ToolInfo;
  input: Json;
  facts: CallFacts;
  principal: AgentPrincipal;
  /** Limits on the Actions that the agent may call. All of them must hold. */
  envelopes: Envelope[];
  /** True if the call is made in a private copy of the workspace. */
  worktree?: boolean;
  /** The project's own `deny` and `ask` rules. They only narrow. */
  permissions?: Permission[];
}
