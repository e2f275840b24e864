// Judges a call by the `deny` and `ask` rules of a project's `.claude/settings.json`.
import { type Confinement, type Decision, matchesWildcard, type Permission } from "@reins/core";
import type { Call } from "./call.ts";
import { narrow } from "./narrow.ts";
import { pathRules } from "./path-rules.ts";
import { analyse } from "./shell/analyse.ts";
import { findCommand, matchesCommand } from "./shell/ask-list.ts";
import { ask, deny, quote } from "./verdicts.ts";

/** The strictest verdict of the call's permissions, or undefined if none is about it. */
export function byPermissions(call: Call, confinement: Confinement): Decision | undefined {
  const { tool, facts, permissions = [] } = call;
  const id = tool.source === "mcp" ? `mcp__${tool.id}` : tool.id;
  const relevant = permissions.filter(({ tools }) => tools.some((pattern) => matchesWildcard(pattern, id)));
  const judgeCommand = relevant.some(({ command }) => command) ? commandJudge(facts.command ?? "") : undefined;

  const verdicts = relevant.flatMap((permission) => {
    const { command, paths, domain } = permission;
    if (command !== undefined) return judgeCommand?.(permission, command) ?? [];
    if (paths && !touches(call, paths, confinement)) return [];
    if (domain !== undefined && !reaches(call, domain)) return [];
    return verdictOf(permission);
  });
  return verdicts.length > 0 ? verdicts.reduce(narrow) : undefined;
}

export function ruleOf({ file, written }: Permission): string {
  return `${file}[${JSON.stringify(written)}]`;
}

function verdictOf(permission: Permission): Decision {
  const rule = ruleOf(permission);
  if (permission.decision === "deny") return deny(rule, "The project's settings forbid this call. Go on without it.");
  return ask(rule, "The project's settings ask for approval of this call.");
}

function commandJudge(line: string): (permission: Permission, pattern: string) => Decision | undefined {
  const { commands, unclear } = analyse(line);
  // A pattern such as `curl * | sh` is about the whole line.
  const wholeLine = line.trim().replace(/\s+/g, " ");
  return (permission, pattern) => {
    if (matchesCommand(pattern, wholeLine) || findCommand(commands, pattern, "certain")) return verdictOf(permission);
    if (unclear === undefined && !findCommand(commands, pattern, "possible")) return undefined;
    return ask(ruleOf(permission), `Part of the command is computed as it runs, and could match ${quote(pattern)}.`);
  };
}

function touches({ facts }: Call, patterns: string[], confinement: Confinement): boolean {
  const { protectedBy } = pathRules({ ...confinement, protectedPaths: patterns, hiddenPaths: [] });
  return (facts.paths ?? []).some(({ path, real }) => protectedBy(path) ?? protectedBy(real));
}

/** A leading `*.` stands for any subdomain. Elsewhere, `*` stays between two dots. */
function reaches({ facts }: Call, domain: string): boolean {
  if (domain === "*") return true;
  const labels = new URL(facts.network ?? "").hostname.replace(/\.$/, "").split(".");
  const wanted = domain.split(".");
  const extra = labels.length - wanted.length;
  if (extra < 0 || (extra > 0 && wanted[0] !== "*")) return false;
  return wanted.every((pattern, at) => matchesWildcard(pattern, labels[at + extra] ?? ""));
}
