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
  /**
   * The host's and then the principal's own, as `CallServices.envelopes` gives them. By default, the configuration's.
   */
  envelopes?: Envelope[];
}

/**
 * Warns of each policy pattern, rule and envelope that can match nothing. A misspelt restriction would otherwise allow
 * silently what it was meant to forbid. No server is started.
 */
export async function checkRestrictions(parts: Parts, subject: Subject = {}): Promise<Problem[]> {
  const { settings, services, toolbox } = parts;
  const { rules = [], connections = {}, envelope } = settings.config;
  const [hostEnvelope = {}, principalEnvelope] = subject.envelopes ?? [envelope];
  const patternProblems = locateInPolicy(settings, checkPatterns(settings.policy, placeOf(settings)));
  const { labels } = settings.policy;
  const hasEnvelope = Object.keys(hostEnvelope).length > 0 || principalEnvelope !== undefined;
  if (rules.length === 0 && !hasEnvelope && !labels) return patternProblems;

  // Actions that cannot be loaded are reported by whatever needs them.
  const actions = await Promise.all([toolbox.actions(), parts.agents.knownTools(subject.definition?.experts)]).then(
    (lists) => lists.flat(),
    () => undefined,
  );
  if (!actions) return patternProblems;

  const { checkEnvelope, checkLabelTargets, checkRuleTargets, readsLabels } = await import("./rules.ts");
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
  for (const [index, rule] of rules.entries()) {
    if (labels || !readsLabels(rule, services.conditions)) continue;
    const message = `The rule for "${rule.tool}" reads labels, but the policy has no \`labels\`, so no call holds any.`;
    inConfig.push({
      severity: "warning",
      path: ["rules", index, "when"],
      message,
      hint: "Add `labels` to the policy.",
    });
  }
  const inPolicy = locateInPolicy(settings, checkLabelTargets(labels, known));
  const inPrincipal = principalEnvelope ? checkEnvelope(principalEnvelope, actions, ["principal", "envelope"]) : [];
  return [...patternProblems, ...inPolicy, ...inConfig.map(settings.locate), ...inPrincipal];
}

function locateInPolicy(settings: Settings, problems: Problem[]): Problem[] {
  const { config, baseDir, locate } = settings;
  const named = typeof config.policy === "string" ? resolve(baseDir, config.policy) : undefined;
  const file = chosenPolicy(settings) ?? named;
  return problems.map((problem) =>
    file ? { ...problem, file } : locate({ ...problem, path: ["policy", ...(problem.path ?? [])] }),
  );
}

/** The tool names and prefixes that a definition adds to the host's own. */
function namesAddedBy(definition: Subject["definition"]): KnownTools["definition"] {
  const added: KnownTools["definition"] = { prefixes: [], names: [], hasServerSkills: false };
  if (!definition) return added;

  for (const { manifest } of stepsOf(definition.manifest)) {
    const aliases = (manifest.connections ?? []).flatMap(({ alias }) => alias ?? []);
    added.prefixes.push(...aliases);
  }

  const skills = Object.values(definition.experts).flatMap((expert) => Object.entries(expert.skills));
  for (const [name, skill] of skills) {
    if (skill.type === "interactiveSkill") {
      added.names.push(...Object.keys(skill.tools));
    } else {
      added.prefixes.push(name);
      added.hasServerSkills = true;
    }
  }
  return added;
}
