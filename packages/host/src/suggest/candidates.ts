// Writes the rules that would allow an approved call.
import type { Call } from "@reins/authority";
import { type GrantScope, isJsonObject, type Rule } from "@reins/core";

/** Values that a rule's condition requires, by their path in it. Undefined stands for one that is absent. */
type RequiredValues = Record<string, unknown>;

/** JEXL's escapes are unreliable, `{{` opens a template, a redacted value is not the real one, and the rest is invisible. */
const unquotable = /\\|\{\{|\[redacted\]|(?![\n\t])\p{C}/u;

/** Text as a JEXL expression, or undefined if none gives exactly that text. */
export function literalOf(text: string): string | undefined {
  if (unquotable.test(text)) return undefined;
  if (!text.includes("'")) return `'${text}'`;
  const pieces = text.split(/("+)/).filter((piece) => piece !== "");
  return pieces.map((piece) => (piece.includes('"') ? `'${piece}'` : `"${piece}"`)).join(" + ");
}

/**
 * The rule that covers no more than a grant of `scope` would, or undefined if none can be written. `onlyThisFile` narrows
 * one for `write` or `edit`.
 */
export function candidateFor(call: Call, scope: GrantScope, onlyThisFile: boolean): Rule | undefined {
  const required = { ...requiredOfInput(call, scope, onlyThisFile), ...requiredOfPrincipal(call) };
  const tests: string[] = [];
  for (const [path, value] of Object.entries(required)) {
    const literal = value === undefined ? "null" : literalOf(String(value));
    if (literal === undefined) return undefined;
    tests.push(`${path} == ${literal}`);
  }
  return { tool: call.tool.id, ...(tests.length > 0 && { when: tests.join(" && ") }), decision: "allow" };
}

function requiredOfInput({ input }: Call, scope: GrantScope, onlyThisFile: boolean): RequiredValues {
  const { command, cwd, path, url } = isJsonObject(input) ? input : {};
  if (scope.type === "command") return { "input.command": command, "input.cwd": cwd };
  // A condition cannot take a URL apart, so the rule is for the whole of it.
  if (scope.type === "origin") return { "input.url": url };
  return scope.type === "files" && onlyThisFile ? { "input.path": path } : {};
}

/** The command's own user is the operator, whose rules are for everyone. */
function requiredOfPrincipal({ principal: { id, tenant, actsFor } }: Call): RequiredValues {
  if (id === "local" && tenant === undefined && actsFor === undefined) return {};
  return { "principal.id": id, "principal.tenant": tenant, "principal.actsFor": actsFor };
}
