// What `doctor` says of the team's set-up.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatProblem, type Problem } from "@reins/core";
import { parseCommand, readText } from "@reins/formats/conventions";
import { confinementOf } from "../setup/confinement.ts";
import type { Parts } from "../setup/parts.ts";
import { findCommands } from "./commands.ts";
import { type WorkspaceFiles, workspaceFiles } from "./files.ts";
import { projectInstructions } from "./instruction-files.ts";
import { readTeamSettings } from "./settings.ts";
import { findSkills } from "./skills.ts";
import { unheededRestrictions } from "./unheeded.ts";

const maxPlaces = 3;

export async function checkConventions(parts: Parts): Promise<{ detail: string; problems: Problem[] }> {
  const { settings, storage, services } = parts;
  const confinement = await confinementOf(settings, storage.paths);
  const team = await readTeamSettings(confinement.workspace);
  const { permissions, unhonoured, problems } = team;
  problems.push(...(await unheededRestrictions(settings, team)));
  const warn = (message: string): void => void problems.push({ severity: "warning", message });
  for (const [file, names] of unhonoured) {
    if (names.length > 0) warn(`Not honoured in ${file}: ${names.join(", ")}.`);
  }

  const counts = new Map([["deny or ask rule", permissions.length]]);
  if (settings.config.conventions !== false) {
    const files = workspaceFiles(confinement, permissions);
    const instructions = await projectInstructions({ files, secrets: services.secrets, warn });
    const { skills, ...aboutSkills } = await findSkills(files);
    const commands = [...(await findCommands(files)).values()].filter((file) => file.startsWith(".claude/commands/"));
    problems.push(...aboutSkills.problems, ...aboutSkills.remarks);
    for (const file of commands) problems.push(...(await checkCommand(files, file)));
    if (existsSync(join(files.root, ".claude/rules"))) warn(".claude/rules is read only where an import names a file.");
    counts.set("instruction file", instructions.length).set("skill", skills.length).set("command", commands.length);
  }

  const found = [...counts].filter(([, count]) => count > 0);
  const listed = found.map(([noun, count]) => `${count} ${noun}${count === 1 ? "" : "s"}`).join(", ");
  const others = "Other runs get no skills, commands, imports, nested instruction files or deny and ask rules.";
  let detail = found.length > 0 ? `The coder gets ${listed}. ${others}` : "none found";
  if (settings.config.conventions === false) {
    detail = `With conventions: false, no instruction file, skill or command is read.${listed && ` ${detail}`}`;
  }
  if (problems.length === 0) return { detail, problems };
  const summary: Problem[] = found.length > 0 ? [{ severity: "warning", message: detail }] : [];
  return { detail, problems: [...summary, ...grouped(problems)] };
}

async function checkCommand(files: WorkspaceFiles, file: string): Promise<Problem[]> {
  const found = await files.lookUp(join(files.root, file));
  const text = found.status === "file" ? await readText(found.real).catch(() => undefined) : undefined;
  if (text === undefined) return [{ severity: "warning", file, message: "It cannot be read as text." }];
  // A broken command stops only a run of that command.
  return (await parseCommand(text, file)).problems.map((problem) => ({ ...problem, severity: "warning" }));
}

/** Says each thing once, with the first few places that it is about. */
function grouped(problems: Problem[]): Problem[] {
  return [...Map.groupBy(problems, ({ message }) => message).values()].flatMap((same) => {
    const [first] = same;
    if (!first) return [];
    const places = same.slice(0, maxPlaces).map(({ file, line }) => [file, line].filter(Boolean).join(":"));
    const more = same.length > maxPlaces ? ` and ${same.length - maxPlaces} more` : "";
    const { severity, message, hint } = first;
    return { severity, hint, message: formatProblem({ severity, message, file: places.join(", ") + more }) };
  });
}
