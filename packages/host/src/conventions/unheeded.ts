// Finds the restrictions that would bind Claude Code where the user stands, and that do not bind the coder.
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Problem } from "@reins/core";
import { placeOf } from "../setup/confinement.ts";
import type { Settings } from "../setup/settings.ts";
import { tryRead } from "../setup/try-read.ts";
import { readTeamSettings, settingsFiles, type TeamSettings } from "./settings.ts";

/** `own` is what the top of the workspace has. */
export async function unheededRestrictions(settings: Settings, own: TeamSettings): Promise<Problem[]> {
  const { workspace } = placeOf(settings);
  const warnings = hookWarnings(own, ".");
  const ownRules = new Set(own.permissions.map(({ decision, written }) => `${decision} ${written}`));
  for (const folder of otherFolders(settings)) {
    const other = await readTeamSettings(folder);
    const missed = other.permissions.filter(({ decision, written }) => !ownRules.has(`${decision} ${written}`));
    for (const file of new Set(missed.map((permission) => permission.file))) {
      warnings.push({
        severity: "warning",
        message: `The deny and ask rules of ${join(folder, file)} stop no call.`,
        hint: `Only those at the top of the workspace hold. Copy them to ${join(workspace, settingsFiles[1] ?? "")}.`,
      });
    }
    warnings.push(...hookWarnings(other, folder));
  }
  return warnings;
}

function hookWarnings({ withGuardHooks }: TeamSettings, folder: string): Problem[] {
  return withGuardHooks.map((file) => ({
    severity: "warning",
    message: `The PreToolUse hooks of ${join(folder, file)} do not run, so they stop no call.`,
    hint: "Write what they forbid as deny rules.",
  }));
}

/** The user's folder, those above it, and their home. An application's host has no user who stands anywhere. */
function otherFolders(settings: Settings): Set<string> {
  if (!settings.opened) return new Set();
  const { workspace, home } = placeOf(settings);
  const folders = new Set<string>();
  const start = tryRead(() => realpathSync(settings.cwd)) ?? workspace;
  for (let folder = start; !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  folders.add(home).delete(workspace);
  return folders;
}
