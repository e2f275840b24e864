import { builtInTools, type ConnectionBinding, type Expert, matchesWildcard, type Problem } from "@reins/core";
import type { Parts } from "../setup/parts.ts";
import { likelyTool } from "./likely-tool.ts";

/** Warns of each entry of an Expert's `disallowedTools` that matches no tool. No server is started to find out. */
export async function checkDisallowedTools(
  { toolbox, settings }: Pick<Parts, "toolbox" | "settings">,
  { key, disallowedTools = [], skills, delegates }: Expert,
  connections: ConnectionBinding[][],
): Promise<Problem[]> {
  const questions = Object.values(skills).flatMap((skill) => ("tools" in skill ? Object.keys(skill.tools) : []));
  const serverSkills = Object.keys(skills).filter((name) => skills[name]?.type !== "interactiveSkill");

  const problems: Problem[] = [];
  for (const name of disallowedTools) {
    const namesExpertsOwnTool =
      questions.some((question) => matchesWildcard(name, question)) ||
      ["delegate", ...serverSkills].some((prefix) => name.startsWith(`${prefix}__`)) ||
      (delegates.length > 0 && matchesWildcard(name, "delegate__"));
    if (namesExpertsOwnTool || !(await toolbox.unknown(name, connections))) continue;

    const tools = [...builtInTools, ...(await toolbox.actions()).map(({ id }) => id), ...questions];
    const likely = delegates.includes(name)
      ? `delegate__${name}`
      : likelyTool(name, tools, Object.keys(settings.config.connections ?? {}));
    // A skill's tools have bare names, which are known only once its server runs.
    if (!likely && serverSkills.length > 0) continue;

    const message = `The Expert "${key}" disallows "${name}", which matches no tool.`;
    problems.push({ severity: "warning", message, hint: likely && `Did you mean "${likely}"?` });
  }
  return problems;
}
