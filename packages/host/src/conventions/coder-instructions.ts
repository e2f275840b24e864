import { formatProblem } from "@reins/core";
import { projectInstructions, type Reader } from "./instruction-files.ts";

/** What the coder is told of the team's set-up: the instruction files with their imports, and the skills. */
export async function coderInstructions(reader: Reader): Promise<string[]> {
  const { describeSkills, findSkills } = await import("./skills.ts");
  const { skills, problems } = await findSkills(reader.files);
  for (const problem of problems) reader.warn(formatProblem(problem));
  const aboutSkills = describeSkills(skills, reader.warn);
  const instructions = await projectInstructions(reader);
  return aboutSkills ? [...instructions, aboutSkills] : instructions;
}
