import type { AgentPrincipal, CallFacts, Envelope, Json, Label, Permission, ToolInfo } from "@reins/core";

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
  /** Those of the call's task, and of the files that the call can read. */
  labels?: Label[];
}
