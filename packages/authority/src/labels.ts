// What the policy's `labels` say of a call: what its result holds, and whether it sends data out.
import type { Constraints, Decision, Label, Policy, ToolInfo } from "@reins/core";
import type { Call } from "./call.ts";
import { namesTool } from "./host-rules.ts";
import { ask } from "./verdicts.ts";

type Named = Pick<ToolInfo, "id" | "name" | "source">;

export const flowRule = "labels.flow";

/** A `webhook` step, as the policy's `labels` and the rules that read `labels` know it. */
export const webhookTool: ToolInfo = {
  id: "webhook",
  name: "webhook",
  description: "",
  inputSchema: { type: "object", properties: { method: { type: "string" }, url: { type: "string" } } },
  source: "engine",
  realm: "reins",
  kind: "write",
  risk: "medium",
  irreversible: false,
  recovery: "idempotent",
};

export interface LabelRules {
  /** The labels that the tool puts on its result, whatever it read. */
  resultOf(tool: Named, constraints?: Constraints): Label[];
  /** Those of its result that it holds before it has ended. A command can run what it fetches, and then send. */
  heldWhileRunning(tool: Named, constraints?: Constraints): Label[];
  sends(tool: Named, constraints?: Constraints): boolean;
}

/** `isUnconfined` says that commands run in no sandbox, and so have the network whatever the policy says. */
export function labelRules({ labels = {}, runtime }: Policy, isUnconfined = false): LabelRules {
  const isListed = (patterns: string[] | undefined, { id, name }: Named): boolean =>
    patterns?.some((pattern) => namesTool(pattern, id) || namesTool(pattern, name)) ?? false;

  function usesNetwork({ id, source }: Named, constraints: Constraints | undefined): boolean {
    if (source !== "builtin") return false;
    if (id === "shell") return isUnconfined || (runtime.network_access && constraints?.sandbox?.network !== false);
    return id === "web_fetch" || id === "web_search";
  }

  function resultOf(tool: Named, constraints: Constraints | undefined): Label[] {
    const found: Label[] = [];
    if (usesNetwork(tool, constraints) || isListed(labels.untrusted, tool)) found.push("untrusted");
    if (isListed(labels.private, tool)) found.push("private");
    return found;
  }

  return {
    resultOf,
    heldWhileRunning: (tool, constraints) =>
      tool.id === "shell" && usesNetwork(tool, constraints) ? resultOf(tool, constraints) : [],
    sends: (tool, constraints) =>
      tool === webhookTool || usesNetwork(tool, constraints) || isListed(labels.outbound, tool),
  };
}

export function holdsBoth({ labels = [] }: Pick<Call, "labels">): boolean {
  return labels.includes("untrusted") && labels.includes("private");
}

/** `otherwise` is the decision that the call would get without its labels. If that asks too, its reason is kept. */
export function askAboutFlow({ tool }: Call, otherwise?: Decision): Decision {
  const reason = `${tool.id} sends data out, and what led to this call holds both untrusted text and private data.`;
  return ask(flowRule, otherwise?.decision === "ask" ? `${reason} Besides: ${otherwise.reason}` : reason);
}
