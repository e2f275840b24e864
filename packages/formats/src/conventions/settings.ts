import { isJsonObject, type Json, nearestName, type Permission, type Problem } from "@reins/core";
import { z } from "zod";
import { error, type Path, quote, warning } from "../problems.ts";
import type { Checked } from "../schema.ts";
import { type Loaded, readSource, toLoaded } from "../source.ts";
import { readPermission } from "./permission.ts";

export interface ClaudeSettings {
  permissions: Permission[];
  /** `disableSkillShellExecution`. */
  forbidsShellLines: boolean;
  /** It has `PreToolUse` hooks, which can stop a call in Claude Code. */
  hasGuardHooks: boolean;
  /** The settings and rules that have no effect on the coder. */
  unhonoured: string[];
}

const decisions = ["deny", "ask"] as const;
const honoured = ["$schema", "permissions", "disableSkillShellExecution"];

/** `reins.lock`, in which `reins policy compile` lists what it wrote. */
const compiledSchema = z.object({
  written: z.array(z.object({ path: z.array(z.string()), items: z.array(z.unknown()).optional() })),
});
type Compiled = z.infer<typeof compiledSchema>["written"];

/**
 * Reads a settings file of Claude Code. `name` is what its rules are called after. What `compiledRecord` lists is left
 * out: it restates a policy, and the policy itself decides.
 */
export async function loadClaudeSettings(
  file: string,
  name: string,
  compiledRecord?: string,
): Promise<Loaded<ClaudeSettings>> {
  const source = await readSource(file, { whenEmpty: {}, isAllData: true });
  return toLoaded(source, source.content && readSettings(source.content.data, name, compiledIn(compiledRecord)));
}

/** If the record is damaged, every rule applies. */
function compiledIn(record = ""): Compiled {
  try {
    return compiledSchema.parse(JSON.parse(record)).written;
  } catch {
    return [];
  }
}

function readSettings(data: unknown, name: string, compiled: Compiled): Checked<ClaudeSettings> {
  if (!isJsonObject(data)) return { problems: [error([], "The settings are not an object.")] };
  const given = data.permissions ?? {};
  if (!isJsonObject(given))
    return { problems: [error(["permissions"], "Expected an object with deny and ask lists.")] };

  /** The part of a setting that a person wrote, or undefined if there is none. */
  function ownPart(path: Path, value: Json | undefined): Json | undefined {
    const entries = compiled.filter((entry) => path.every((key, at) => entry.path[at] === key));
    if (!Array.isArray(value)) return entries.length === 0 ? value : undefined;
    const items = value.filter((item) => !entries.some((entry) => entry.items?.includes(item)));
    return items.length > 0 ? items : undefined;
  }

  const otherKeys: Path[] = [
    ...Object.keys(data).flatMap((key) => (honoured.includes(key) ? [] : [[key]])),
    ...Object.keys(given).flatMap((key) => (key === "deny" || key === "ask" ? [] : [["permissions", key]])),
  ];
  const problems: Problem[] = [];
  const unhonoured: string[] = [];
  for (const path of otherKeys) {
    const key = String(path.at(-1));
    const value = ownPart(path, (path.length === 1 ? data : given)[key]);
    if (value === undefined) continue;
    unhonoured.push(path.join("."));
    const meant = nearestName(key, ["permissions", ...decisions]);
    const hint = "Rules go in permissions.deny and permissions.ask.";
    if (meant) problems.push(warning(path, `${quote(key)} is not read here, so its rules stop no call.`, hint));
  }

  const permissions: Permission[] = [];
  for (const decision of decisions) {
    const path = ["permissions", decision];
    const list = given[decision] ?? [];
    if (!Array.isArray(list)) {
      problems.push(error(path, "Expected a list of rules.", 'Write it as ["Bash(git push *)"].'));
      continue;
    }
    for (const [index, written] of list.entries()) {
      if (typeof written !== "string") {
        problems.push(error([...path, index], "A rule must be text.", 'Write it as "Bash(git push *)".'));
      } else if (ownPart(path, [written]) !== undefined) {
        const { permission, doubt, isIdle } = readPermission(written, decision, name);
        if (permission) permissions.push(permission);
        if (doubt) problems.push(warning([...path, index], doubt, "Write it as Tool or Tool(specifier)."));
        if (isIdle) unhonoured.push(`the rule ${quote(written)}, whose tool the coder does not have`);
      }
    }
  }
  const guardHooks = isJsonObject(data.hooks) ? data.hooks.PreToolUse : undefined;
  const hasGuardHooks = Array.isArray(guardHooks) && guardHooks.length > 0;
  const forbidsShellLines = data.disableSkillShellExecution === true;
  return { value: { permissions, forbidsShellLines, hasGuardHooks, unhonoured }, problems };
}
