import {
  type AgentPrincipal,
  type Json,
  type Label,
  labelSchema,
  messageOf,
  type Problem,
  type ProposedCall,
  ReinsError,
  type Tool,
} from "@reins/core";
import { capDenial, mismatch } from "@reins/engine";
import type { Host } from "../api/host.ts";
import { checkRestrictions } from "../checks/restrictions.ts";
import { checkHost, checkUrlsIn } from "../network/check-host.ts";
import type { Parts } from "../setup/parts.ts";

/** Gives the decision that a tool call would get, without running the call. */
export async function checkPolicy(
  parts: Parts,
  name: string,
  input: Json,
  principal: AgentPrincipal,
  held: Label[] = [],
): ReturnType<Host["checkPolicy"]> {
  const { services } = parts;
  const warnings: Problem[] = [];
  // An Action of this name comes first.
  if (name === "network" && (await parts.toolbox.unknown(name, []))) {
    return { tool: name, ...checkHost(parts.settings, input) };
  }
  if (!labelSchema.array().safeParse(held).success) {
    throw new ReinsError("INVALID_INPUT", `The labels cannot be ${JSON.stringify(held)}.`, {
      hint: 'A label is "untrusted" or "private".',
    });
  }
  if (held.length > 0 && !services.labels) {
    warnings.push({ severity: "warning", message: "The policy has no `labels`, so no call holds any." });
  }
  if (name === "webhook" && services.labels && (await parts.toolbox.unknown(name, []))) {
    return { tool: name, ...(await services.labels.authorizeWebhook({ input, principal, labels: held })) };
  }
  const tool = await findTool(parts, name, principal, warnings);
  const inputError = await inputErrorOf(tool, input);
  if (inputError) throw new ReinsError("INVALID_INPUT", `The arguments for ${name} are invalid. ${inputError}`);

  const envelopes = await services.calls.envelopes(principal);
  const facts = (await tool.inspect?.(input)) ?? {};
  const call: ProposedCall = { runId: "", tool, input, facts, principal, envelopes };
  const reach = await services.workspace.labels?.reachOf(call);
  if (reach) call.labels = reach.privatePaths.length > 0 ? [...new Set([...held, "private" as const])] : held;
  let decision = await services.workspace.authorize(call);
  if (decision.decision !== "deny" && tool.source === "action") {
    const blastRadius = (await tool.blastRadius?.(input)) ?? 0;
    decision = capDenial(envelopes, blastRadius) ?? decision;
  }

  const { network } = parts.settings.config;
  if (network && facts.command !== undefined) warnings.push(...checkUrlsIn(facts.command, network.allow));
  warnings.push(...(await checkRestrictions(parts, { envelopes })));
  return { tool: name, ...decision, ...(warnings.length > 0 && { warnings }) };
}

async function findTool(
  { toolbox }: Parts,
  name: string,
  principal: AgentPrincipal,
  warnings: Problem[],
): Promise<Tool> {
  if (!name.includes("*")) {
    const [tool] = await toolbox.tools({
      caller: { principal },
      names: [name],
      connections: [],
      warn: (message) => warnings.push({ severity: "warning", message }),
    });
    if (tool) return tool;
  }

  const unknown = await toolbox.unknown(name, []);
  // If the name is well formed, the last warning says why its server could not be reached.
  const message = unknown?.message ?? warnings.at(-1)?.message ?? `The host has no tool "${name}".`;
  throw new ReinsError("INVALID_INPUT", message, { hint: unknown?.hint });
}

async function inputErrorOf(tool: Tool, input: Json): Promise<string | undefined> {
  if (!tool.validate) return mismatch(tool.inputSchema, input);
  try {
    await tool.validate(input);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
