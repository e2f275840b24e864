import type { Decision, Envelope } from "@reins/core";
import type { Call } from "./call.ts";
import { namesTool } from "./host-rules.ts";
import { ask, deny } from "./verdicts.ts";

const riskOrder = { low: 0, medium: 1, high: 2 };

/** The denial of an Action that some envelope leaves out. */
export function outsideEnvelope(call: Call): Decision | undefined {
  const { tool } = call;
  for (const { actions, realms } of envelopesOf(call)) {
    if (actions && !actions.some((pattern) => namesTool(pattern, tool.id))) {
      return deny("envelope.actions", `${tool.id} is not among the Actions granted to this agent (${list(actions)}).`);
    }
    if (realms && !realms.includes(tool.realm)) {
      const granted = `the realms granted to this agent (${list(realms)})`;
      return deny("envelope.realms", `${tool.id} is in the realm ${tool.realm}, which is not among ${granted}.`);
    }
  }
  return undefined;
}

export function aboveMaxRisk(call: Call): Decision | undefined {
  const { id, risk } = call.tool;
  const exceeded = envelopesOf(call)
    .map(({ maxRisk = "medium" }) => maxRisk)
    .find((maxRisk) => riskOrder[risk] > riskOrder[maxRisk]);
  return exceeded && ask("envelope.maxRisk", `${id} has ${risk} risk, and anything above ${exceeded} needs approval.`);
}

/**
 * The envelopes that apply to a call. If the call has none, an empty one stands in, so that the principal's envelope
 * cannot raise the default `maxRisk`.
 */
function envelopesOf({ tool, envelopes, principal }: Call): Envelope[] {
  if (tool.source !== "action") return [];

  const applying: Envelope[] = envelopes.length > 0 ? [...envelopes] : [{}];
  const own = principal.envelope;
  // A principal's envelope only narrows. If it names no risk, it adds no limit to the host's.
  if (own) applying.push({ ...own, maxRisk: own.maxRisk ?? "high" });
  return applying;
}

function list(names: string[]): string {
  return names.join(", ") || "none";
}
