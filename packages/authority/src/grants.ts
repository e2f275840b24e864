// Grants: a person's standing answer to an `ask`. This file says which calls a grant covers. The host stores them.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Decision, type Grant, type GrantScope, isJsonObject, ReinsError } from "@reins/core";
import type { Call } from "./call.ts";
import { flowRule } from "./labels.ts";
import { ruleOf } from "./permissions.ts";
import { plainWords } from "./shell/plain-words.ts";
import { quote } from "./verdicts.ts";

/** The rules whose asks must be answered each time. */
const alwaysAsking = ["resume.repeated-write", flowRule];

/**
 * What an answer of "always" to this decision would grant, or undefined if no grant can lift it. Folders are relative
 * to `workspace`, so that a grant holds in a worktree too.
 */
export function grantableScope(call: Call, decision: Decision, workspace: string): GrantScope | undefined {
  const { rule } = decision;
  if (decision.decision !== "ask" || call.tool.irreversible || alwaysAsking.includes(rule)) return undefined;
  if (call.facts.needsApproval) return undefined;
  const scope = scopeOf(call, workspace);
  // Otherwise the first "always" for any edit would end a team's `Edit(migrations/**)` unseen.
  const isAskedByProject = call.permissions?.some((permission) => ruleOf(permission) === rule);
  return scope && isAskedByProject ? { ...scope, despite: rule } : scope;
}

function scopeOf(call: Call, workspace: string): GrantScope | undefined {
  const { tool, facts } = call;
  if (facts.command !== undefined)
    return { type: "command", command: facts.command, folder: folderOf(call, workspace) };

  if (tool.source === "builtin") {
    if (tool.id === "shell") return undefined;
    if (tool.id === "write" || tool.id === "edit") return { type: "files" };
    if (tool.id === "web_fetch") {
      const url = URL.parse(facts.network ?? "");
      return url ? { type: "origin", origin: url.origin } : undefined;
    }
  }
  return { type: "tool", tool: tool.id, source: tool.source };
}

/** The resolved path is preferred, since an agent can point a link at another folder after the grant was given. */
function folderOf({ facts, input }: Call, workspace: string): string {
  const named = isJsonObject(input) && typeof input.cwd === "string" ? input.cwd : ".";
  const folder = facts.paths?.[0]?.real ?? posix.resolve(workspace, named);
  return posix.relative(workspace, folder) || ".";
}

/** Widens a command's scope to the commands that start with the same words. Throws `INVALID_INPUT` if it cannot. */
export function widenToPrefix(scope: GrantScope, prefix: string): GrantScope {
  if (scope.type !== "command") {
    throw new ReinsError("INVALID_INPUT", "Only a command's grant can be widened to a prefix.", {
      hint: "Leave the prefix out.",
    });
  }
  const commandWords = plainWords(scope.command);
  if (!commandWords) {
    throw new ReinsError("INVALID_INPUT", `No prefix covers ${quote(scope.command)}.`, {
      hint:
        "A prefix covers one program with plain arguments: no list, pipe, redirection, variable or substitution, " +
        "and no wrapper such as env or sh -c. Leave the prefix out to grant this exact command.",
    });
  }
  const words = plainWords(prefix);
  if (!words) {
    throw new ReinsError("INVALID_INPUT", `${quote(prefix)} cannot be a prefix.`, {
      hint: "Give the command's first words, up to and including the program or script that it runs.",
    });
  }
  if (!startsWith(commandWords, words)) {
    throw new ReinsError("INVALID_INPUT", `${quote(scope.command)} does not start with the words ${quote(prefix)}.`, {
      hint: "Give the command's first words, each of them whole.",
    });
  }
  const { folder, despite } = scope;
  return { type: "prefix", words, folder, ...(despite !== undefined && { despite }) };
}

/** The grant, if any, that covers a principal's call. `wanted` is the call's `grantableScope`. */
export function findGrant(grants: Grant[], principal: Grant["principal"], wanted: GrantScope): Grant | undefined {
  const words = wanted.type === "command" ? plainWords(wanted.command) : undefined;
  return grants.find(({ principal: holder, scope }) => {
    const isHolder =
      holder.id === principal.id && holder.tenant === principal.tenant && holder.actsFor === principal.actsFor;
    if (!isHolder) return false;
    if (wanted.despite !== undefined && wanted.despite !== scope.despite) return false;
    if (scope.type !== "prefix" || wanted.type !== "command") {
      return isDeepStrictEqual(scope, { ...wanted, ...(scope.despite !== undefined && { despite: scope.despite }) });
    }
    return scope.folder === wanted.folder && words !== undefined && startsWith(words, scope.words);
  });
}

/** The decision that takes the place of an `ask`. The constraints of the rules still hold. */
export function allowedBy({ id, by, grantedAt, description }: Grant, asked: Decision): Decision {
  const reason = `${by ?? "The operator"} granted ${description}, at ${grantedAt}.`;
  return { ...asked, decision: "allow", rule: `grants[${JSON.stringify(id)}]`, reason };
}

/** Completes "This grants …". */
export function describeScope(scope: GrantScope): string {
  const calls = describeCalls(scope);
  return scope.despite === undefined ? calls : `${calls}, even where ${scope.despite} asks`;
}

function describeCalls(scope: GrantScope): string {
  switch (scope.type) {
    case "command":
      return `the command ${quote(scope.command)} ${describeFolder(scope.folder)}`;
    case "prefix":
      return `commands that start with ${quote(scope.words.join(" "))} ${describeFolder(scope.folder)}`;
    case "files":
      return "writing and editing the workspace's files";
    case "origin":
      return `fetching from ${scope.origin}`;
    case "tool":
      return `every call of ${scope.tool}, whatever its arguments`;
  }
}

function describeFolder(folder: string): string {
  return folder === "." ? "at the top of the workspace" : `in the folder ${quote(folder)}`;
}

function startsWith(words: string[], prefix: string[]): boolean {
  return prefix.every((word, index) => word === words[index]);
}
