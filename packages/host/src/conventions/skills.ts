// Agent Skills: folders with a SKILL.md, which the coder reads when a task calls for one.
import { join } from "node:path";
import { type Problem, ReinsError } from "@reins/core";
import { type AgentSkill, parseSkill, readText } from "@reins/formats/conventions";
import type { WorkspaceFiles } from "./files.ts";

export const skillFolders = [".claude/skills", ".agents/skills"];
/** The list is sent with every request. */
const maxListBytes = 32 * 1024;
const minDescriptionLength = 100;
const maxListed = 200;

export interface FoundSkills {
  /** `path` is that of the SKILL.md, from the workspace. */
  skills: (AgentSkill & { path: string })[];
  problems: Problem[];
  /** What only `doctor` reports. */
  remarks: Problem[];
}

/** A skill with a mistake is left out. Of two with one name, the first is used. */
export async function findSkills(files: WorkspaceFiles): Promise<FoundSkills> {
  const found: FoundSkills = { skills: [], problems: [], remarks: [] };
  const seen = new Set<string>();
  const names = new Set<string>();

  function leaveOut(problem: Omit<Problem, "severity">): void {
    found.problems.push({ ...problem, severity: "warning", message: `The skill is left out. ${problem.message}` });
  }

  async function add(folder: string): Promise<void> {
    const fileName = (await listOrReport(folder)).find((name) => name.toLowerCase() === "skill.md");
    if (fileName === undefined) return;
    const path = `${folder}/${fileName}`;
    const file = await files.lookUp(join(files.root, path));
    if (file.status === "refused") leaveOut({ file: path, message: `It ${file.why}.` });
    if (file.status !== "file" || seen.has(file.real)) return;
    seen.add(file.real);

    const { skill, problems, remarks } = await parseSkill(await readText(file.real), path);
    if (!skill) return problems.forEach(leaveOut);
    found.problems.push(...problems);
    found.remarks.push(...remarks);
    if (!names.has(skill.name)) found.skills.push({ ...skill, path });
    else
      found.remarks.push({ severity: "warning", file: path, message: "An earlier skill has this name, and is used." });
    names.add(skill.name);
  }

  async function listOrReport(folder: string): Promise<string[]> {
    const lookup = await files.lookUp(join(files.root, folder));
    if (lookup.status === "refused") leaveOut({ file: folder, message: `It ${lookup.why}.` });
    return files.list(join(files.root, folder));
  }

  for (const parent of skillFolders) {
    for (const name of await listOrReport(parent)) {
      await add(`${parent}/${name}`).catch((error) => {
        const [problem] = ReinsError.is(error) ? error.problems : [];
        leaveOut({ message: "It cannot be read.", ...problem, file: `${parent}/${name}/SKILL.md` });
      });
    }
  }
  return found;
}

/** What the coder is told of the skills. If the list is long, the descriptions are shortened. */
export function describeSkills(skills: FoundSkills["skills"], warn: (message: string) => void): string | undefined {
  const offered = skills.filter(({ isForModel }) => isForModel);
  if (offered.length === 0) return undefined;
  const listed = offered.slice(0, maxListed);
  if (offered.length > maxListed) warn(`The coder is told of only the first ${maxListed} of ${offered.length} skills.`);

  const size = listed.reduce((sum, { description }) => sum + description.length, 0);
  const room = size > maxListBytes ? Math.max(minDescriptionLength, maxListBytes / listed.length) : Infinity;
  const lines = listed.map(({ name, path, description }) => {
    const shown = description.length > room ? `${description.slice(0, room).toWellFormed()}…` : description;
    return `- ${name} (${path}): ${shown}`;
  });
  const introduction =
    "The project has these skills. When one fits the task, read its file first and follow it. " +
    "Paths in a skill, and CLAUDE_SKILL_DIR, start from the skill's folder.";
  return [introduction, ...lines].join("\n");
}
