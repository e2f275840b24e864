import { formatProblem, type Permission } from "@reins/core";
import { projectInstructions, type Reader } from "./instruction-files.ts";

const maxRulesShown = 40;

/** What the coder is told of the team's set-up: the instruction files with their imports, and the skills. */
export async function coderInstructions(reader: Reader): Promise<string[]> {
  const { describeSkills, findSkills } = await import("./skills.ts");
  const { skills, problems } = await findSkills(reader.files);
  for (const problem of problems) reader.warn(formatProblem(problem));
  const aboutSkills = describeSkills(skills, reader.warn);
  const instructions = await projectInstructions(reader);
  return aboutSkills ? [...instructions, aboutSkills] : instructions;
}

/** Names the rules, so that the model does not find them out by trying. */
export function describePermissions(permissions: Permission[]): string[] {
  const verbs = { deny: "forbid", ask: "need a person's approval for" };
  return Object.entries(verbs).flatMap(([decision, verb]) => {
    const rules = permissions.filter((permission) => permission.decision === decision).map(({ written }) => written);
    if (rules.length === 0) return [];
    const more = rules.length > maxRulesShown ? `, and ${rules.length - maxRulesShown} more` : "";
    return `The project's settings ${verb}: ${rules.slice(0, maxRulesShown).join(", ")}${more}.`;
  });
}
