import {
  type Condition,
  type ConditionLanguage,
  type ConditionScope,
  type Decision,
  didYouMean,
  type Json,
  matchesWildcard,
  messageOf,
  type Problem,
  type Rule,
  refuseErrors,
} from "@reins/core";
import type { Call } from "./call.ts";
import { deny } from "./verdicts.ts";

const variables = ["input", "principal", "tool", "worktree", "labels"];
const verbs = { allow: "allows", ask: "asks before", deny: "forbids" };

/** Whether a pattern matches a tool's name. `orders.refund` and `orders__refund` count as one name. */
export function namesTool(pattern: string, name: string): boolean {
  const normalise = (text: string): string => text.replaceAll(".", "__");
  return matchesWildcard(normalise(pattern), normalise(name));
}

interface RuleVerdict extends Decision {
  /** The rule's condition reads the command, and not the folder that it runs in. */
  ignoresFolder?: boolean;
}

/**
 * Gives the verdict of each rule that matches a call, or `only` of those that read its labels. Throws `INVALID_INPUT` for
 * a condition that cannot work.
 */
export function compileRules(
  rules: Rule[],
  language: ConditionLanguage,
): (call: Call, only?: "labels") => RuleVerdict[] {
  const problems: Problem[] = [];
  const conditions = rules.map(({ when }, index) => {
    const report = (message: string, hint: string): void => {
      problems.push({ severity: "error", path: ["rules", index, "when"], message, hint });
    };
    return when === undefined ? undefined : compileCondition(when, language, report);
  });
  refuseErrors(problems);

  const readLabels = conditions.map((condition) => condition?.reads.some(([variable]) => variable === "labels"));

  return (call, only) =>
    rules.flatMap(({ tool, when, decision, reason, constraints }, index): RuleVerdict[] => {
      if (only === "labels" && !readLabels[index]) return [];
      // The search stands for the list of tools, which no rule ever withheld. So only a rule that names it applies.
      if (isToolSearch(call) && tool !== call.tool.id) return [];
      // A definition can choose the name that the model sees, through an alias or a skill. So a rule that allows is
      // matched against the tool's id only.
      const names = decision === "allow" ? [call.tool.id] : [call.tool.id, call.tool.name];
      if (!names.some((name) => namesTool(tool, name))) return [];

      const rule = `rules[${index}]`;
      try {
        if (conditions[index] && !conditions[index].test(scopeOf(call))) return [];
      } catch (error) {
        return [deny(rule, `The rule's condition failed on this call (${messageOf(error)}). Check the arguments.`)];
      }
      const stated = reason ?? `The host ${verbs[decision]} ${call.tool.id}${when ? ` when ${when}` : ""}.`;
      const ignoresFolder = readsInput(conditions[index], "command") && !readsInput(conditions[index], "cwd");
      return [{ decision, rule, reason: stated, constraints, ignoresFolder }];
    });
}

function isToolSearch({ tool }: Call): boolean {
  return tool.source === "engine" && tool.realm === "reins:search";
}

function readsInput(condition: Condition | undefined, field: string): boolean {
  return condition?.reads.some(([variable, name]) => variable === "input" && name === field) ?? false;
}

function compileCondition(
  when: string,
  language: ConditionLanguage,
  report: (message: string, hint: string) => void,
): Condition | undefined {
  try {
    const condition = language.compile(when);
    // A misspelt variable would make a denial that never applies.
    for (const [name = ""] of condition.reads) {
      if (variables.includes(name)) continue;
      report(
        `A rule cannot read "${name}".`,
        didYouMean(name, variables) ?? "Use input, principal, tool, worktree or labels.",
      );
    }
    return condition;
  } catch (error) {
    report(messageOf(error), "Correct the condition.");
    return undefined;
  }
}

function scopeOf({ input, principal, tool, worktree = false, labels = [] }: Call): ConditionScope {
  const { id, name, source, realm, kind, risk, irreversible } = tool;
  const values = {
    input,
    principal,
    worktree,
    labels,
    tool: { id, name, source, realm, kind, risk, irreversible },
  } as Json;
  return {
    variable: (variable) => member(values, variable),
    template: (path) => (path.match(/[^.[\]\s]+/g) ?? []).reduce(member, values),
  };
}

function member(value: Json | undefined, key: string): Json | undefined {
  if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
  return (value as Record<string, Json>)[key];
}
