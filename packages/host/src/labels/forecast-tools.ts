// What the tools that a step asks for could do with labels, as far as that is known without starting a server.

import { labelRules, namesTool } from "@reins/authority";
import { builtInTools, type Expert, type Label, type Manifest, type Step } from "@reins/core";
import { isNamed, toolsNamedBy } from "@reins/engine";
import type { Parts } from "../setup/parts.ts";
import { isUnconfined } from "../setup/sandbox.ts";
import { writingTools } from "../tool-names.ts";

export interface PossibleTool {
  /** For a server's tools, this may be a pattern. */
  id: string;
  result: Label[];
  /** Those of its result that it holds before it has ended. */
  whileRunning?: Label[];
  sends: boolean;
  readsFiles: boolean;
  writesFiles: boolean;
}

const fileReaders = ["read", "glob", "grep", "edit", "shell"];

/** Whether some name matches both patterns. */
function overlap(one: string, other: string): boolean {
  if (!one.includes("*") || !other.includes("*")) return namesTool(one, other) || namesTool(other, one);
  const first = fixedEnds(one);
  const second = fixedEnds(other);
  const startsAgree = first.start.startsWith(second.start) || second.start.startsWith(first.start);
  const endsAgree = first.end.endsWith(second.end) || second.end.endsWith(first.end);
  return startsAgree && endsAgree;
}

/** What a pattern has before its first `*`, and after its last. */
function fixedEnds(pattern: string): { start: string; end: string } {
  const parts = pattern.replaceAll(".", "__").split("*");
  return { start: parts[0] ?? "", end: parts.at(-1) ?? "" };
}

/** The servers of an Expert's skills, and of its delegates'. A delegate has no other tool that its parent lacks. */
function skillServersOf(first: Expert, experts: Record<string, Expert>): string[] {
  const team = new Set([first]);
  for (const { delegates } of team) {
    for (const name of delegates) if (experts[name]) team.add(experts[name]);
  }
  const skills = [...team].flatMap((expert) => Object.entries(expert.skills));
  return skills.filter(([, { type }]) => type !== "interactiveSkill").map(([name]) => `${name}__*`);
}

export async function possibleToolsFinder(
  { settings, toolbox }: Parts,
  experts: Record<string, Expert>,
): Promise<(step: Step, manifest: Manifest) => PossibleTool[]> {
  const { policy, config } = settings;
  const rules = labelRules(policy, isUnconfined(settings));
  const granted = builtInTools.filter((id) => policy.runtime.tools.includes(id));
  // Actions that cannot be loaded are reported by whatever needs them.
  const local = [
    ...granted.map((id) => ({ id, name: id, source: "builtin" as const })),
    ...(await toolbox.actions().catch(() => [])),
  ];

  function serverTool(id: string): PossibleTool {
    const isIn = (list: Label | "outbound"): boolean =>
      policy.labels?.[list]?.some((each) => overlap(each, id)) ?? false;
    const result = (["untrusted", "private"] as const).filter(isIn);
    return { id, result, sends: isIn("outbound"), readsFiles: false, writesFiles: false };
  }

  /** A manifest may write an alias where the tool's id has its connection's name. */
  function serverIdsOf(pattern: string, { connections = [] }: Manifest): string[] {
    return Object.keys(config.connections ?? {}).flatMap((name) => {
      const prefix = `${connections.find(({ ref }) => ref === name)?.alias ?? name}__`;
      if (pattern.startsWith(prefix)) return `${name}__${pattern.slice(prefix.length)}`;
      return overlap(pattern, `${prefix}*`) ? `${name}__*` : [];
    });
  }

  return (step, manifest) => {
    const expert = step.type === "prompt" && step.expert !== undefined ? experts[step.expert] : undefined;
    const wanted = [...toolsNamedBy(step).map(({ name }) => name), ...(expert?.tools ?? [])];
    const isIn = (patterns: string[], tool: (typeof local)[number]): boolean =>
      patterns.some((pattern) => isNamed(pattern, tool));
    const own = local
      .filter((tool) => isIn(wanted, tool) && !isIn(expert?.disallowedTools ?? [], tool))
      .map((tool) => ({
        id: tool.id,
        result: rules.resultOf(tool),
        whileRunning: rules.heldWhileRunning(tool),
        sends: rules.sends(tool),
        readsFiles: tool.source === "builtin" && fileReaders.includes(tool.id),
        writesFiles: tool.source === "builtin" && writingTools.includes(tool.id),
      }));
    const onServers = wanted.flatMap((pattern) => serverIdsOf(pattern, manifest));
    return [...own, ...[...onServers, ...(expert ? skillServersOf(expert, experts) : [])].map(serverTool)];
  };
}
