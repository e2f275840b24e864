import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatProblem, type Permission, type Problem, refuseErrors } from "@reins/core";

export const settingsFiles = [".claude/settings.json", ".claude/settings.local.json"];
/** Lists what `policy compile` wrote into the first of them. */
export const compiledRecord = ".claude/reins.lock";

export interface TeamSettings {
  permissions: Permission[];
  /** The file that sets `disableSkillShellExecution`. */
  shellLinesForbiddenBy?: string;
  /** The files that have `PreToolUse` hooks. */
  withGuardHooks: string[];
  /** By file. */
  unhonoured: Map<string, string[]>;
  /** An error means that some rules are unknown, so the coder must not run. */
  problems: Problem[];
}

/** Reads Claude Code's project settings. A worktree goes by those of the user's own folder, which also has the local ones. */
export async function readTeamSettings(workspace: string): Promise<TeamSettings> {
  const settings: TeamSettings = { permissions: [], withGuardHooks: [], unhonoured: new Map(), problems: [] };
  for (const name of settingsFiles.filter((file) => existsSync(join(workspace, file)))) {
    const { loadClaudeSettings, readText } = await import("@reins/formats/conventions");
    const isCompiledTo = name === settingsFiles[0];
    const record = isCompiledTo ? await readText(join(workspace, compiledRecord)).catch(() => "") : "";
    const { value, problems } = await loadClaudeSettings(join(workspace, name), name, record);
    settings.problems.push(...problems.map((problem) => ({ ...problem, file: name })));
    if (!value) continue;
    settings.permissions.push(...value.permissions);
    settings.unhonoured.set(name, value.unhonoured);
    if (value.hasGuardHooks) settings.withGuardHooks.push(name);
    if (value.forbidsShellLines) settings.shellLinesForbiddenBy = name;
  }
  return settings;
}

export async function readPermissions(workspace: string, warn: (message: string) => void): Promise<Permission[]> {
  const { permissions, problems } = await readTeamSettings(workspace);
  refuseErrors(problems);
  for (const problem of problems) warn(formatProblem(problem));
  return permissions;
}
