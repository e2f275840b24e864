import { resolve } from "node:path";
import type { AgentPrincipal, Envelope, Problem } from "@reins/core";
import type { Definition } from "@reins/engine";
import { stepsOf } from "@reins/engine";
import { placeOf } from "../setup/confinement.ts";
import type { Parts } from "../setup/parts.ts";
import { chosenPolicy, type Settings } from "../setup/settings.ts";
import { checkPatterns } from "./policy-patterns.ts";
import type { KnownTools } from "./rules.ts";

interface Subject {
  definition?: Pick<Definition, "manifest" | "experts">;
  /** The host's and then the principal's own, as `CallServices.envelopes` gives them. By default, the configuration's. */
  envelopes?: Envelope[];
}

/** Warnings about the host's restrictions that can match nothing. It starts no server. */
export async function checkRestrictions(parts: Parts, subject: Subject = {}): Promise<Problem[]> {
  const { settings, services, toolbox } = parts;
  const { rules = [], connections = {}, envelope } = settings.config;
  const [hostEnvelope = {}, ownEnvelope] = subject.envelopes ?? [envelope];
  const patterns = checkPolicyPatterns(settings);
  if (rules.length === 0 && Object.keys(hostEnvelope).length === 0 && !ownEnvelope) return patterns;
  // Actions that cannot be loaded are reported by whatever needs them.
  const actions = await toolbox.actions().catch(() => undefined);
  if (!actions) return patterns;

  const { checkEnvelope, checkRuleTargets } = await import("./rules.ts");
  const principal: AgentPrincipal = { id: "local" };
  const known: KnownTools = {
    actions,
    builtIns: (names) => toolbox.tools({ caller: { principal }, names, connections: [], warn() {} }).catch(() => []),
    connections: Object.keys(connections),
    definition: namesAddedBy(subject.definition),
  };
  const inConfig = [
    ...(await checkRuleTargets(rules, known, services.conditions)),
    ...checkEnvelope(hostEnvelope, actions, ["envelope"]),
  ];
  const inPrincipal = ownEnvelope ? checkEnvelope(ownEnvelope, actions, ["principal", "envelope"]) : [];
  return [...patterns, ...inConfig.map(settings.locate), ...inPrincipal];
}

function checkPolicyPatterns(settings: Settings): Problem[] {
  const { config, baseDir, policy, locate } = settings;
  const named = typeof config.policy === "string" ? resolve(baseDir, config.policy) : undefined;
  const file = chosenPolicy(settings) ?? named;
  return checkPatterns(policy, placeOf(settings)).map((problem) =>
    file ? { ...problem, file } : locate({ ...problem, path: ["policy", ...(problem.path ?? [])] }),
  );
}

function namesAddedBy(definition: Subject["definition"]): KnownTools["definition"] {
  const added: KnownTools["definition"] = { prefixes: [], names: [], hasServerSkills: false };
  if (!definition) return added;
  for (const { manifest } of stepsOf(definition.manifest))
    added.prefixes.push(...(manifest.connections ?? []).flatMap(({ alias }) => alias ?? []));
  for (const [name, skill] of Object.values(definition.experts).flatMap(({ skills }) => Object.entries(skills))) {
    if (skill.type === "interactiveSkill") added.names.push(...Object.keys(skill.tools));
    else {
      added.prefixes.push(name);
      added.hasServerSkills = true;
    }
  }
  return added;
}
