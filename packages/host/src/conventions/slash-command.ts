import { existsSync } from "node:fs";
import { type Problem, ReinsError } from "@reins/core";
import type { ExpandedCommand } from "@reins/engine";
import { confinementOf, placeOf } from "../setup/confinement.ts";
import type { Parts } from "../setup/parts.ts";
import { commandFileOf, expandCommand, findCommands, unknownCommand } from "./commands.ts";
import { workspaceFiles } from "./files.ts";
import { readTeamSettings, type TeamSettings } from "./settings.ts";

/** The command that a request such as `/review 12` names. There is none if it starts with a path, as `/tmp is full` does. */
export async function commandIn(
  { settings, storage }: Parts,
  { permissions, shellLinesForbiddenBy }: TeamSettings,
  request: string,
): Promise<{ command?: Omit<ExpandedCommand, "question">; warnings: Problem[] }> {
  const [, name, typed = ""] = /^\/(\S+)(.*)$/s.exec(request) ?? [];
  if (name === undefined) return { warnings: [] };
  if (settings.config.conventions === false) {
    const message = `With conventions: false no command is read, so /${name} is sent as plain text.`;
    return { warnings: [{ severity: "warning", message }] };
  }

  const confinement = await confinementOf(settings, storage.paths);
  const files = workspaceFiles(confinement, permissions);
  const commands = await findCommands(files);
  const file = commandFileOf(commands, name);
  if (file === undefined) {
    if (!/^[\p{L}\p{N}_:-]+$/u.test(name) || existsSync(`/${name}`)) return { warnings: [] };
    throw unknownCommand(commands, name);
  }

  const expanded = await expandCommand(files, file, typed.trim());
  const runsShell = expanded.command.parts.some((part) => typeof part !== "string" && part.tool === "shell");
  if (runsShell && shellLinesForbiddenBy) {
    throw new ReinsError("INVALID_INPUT", `${file} has ! lines, and ${shellLinesForbiddenBy} forbids those.`, {
      hint: "Remove the lines, or disableSkillShellExecution.",
    });
  }
  return expanded;
}

export async function listCommands({ settings, storage }: Parts): Promise<{ name: string; file: string }[]> {
  if (settings.config.conventions === false) return [];
  const { permissions } = await readTeamSettings(placeOf(settings).workspace);
  const files = workspaceFiles(await confinementOf(settings, storage.paths), permissions);
  return Array.from(await findCommands(files), ([name, file]) => ({ name, file }));
}
