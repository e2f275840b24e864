// Warns of rules and envelopes that can match no tool, or that read a field which no tool has.
import { namesTool } from "@reins/authority";
import {
  builtInTools,
  type ConditionLanguage,
  didYouMean,
  type Envelope,
  type Policy,
  type Problem,
  type Rule,
  type ToolInfo,
} from "@reins/core";
import { likelyTool } from "./likely-tool.ts";
import { missingField } from "./rule-fields.ts";

/** The tools that a rule could match, as far as they are known without starting a server. */
export interface KnownTools {
  actions: ToolInfo[];
  /** Loads the built-in tools of these names. */
  builtIns(names: string[]): Promise<ToolInfo[]>;
  connections: string[];
  /** What the definition at hand adds: its aliases and skills as prefixes, and its questions as names. */
  definition: { prefixes: string[]; names: string[]; hasServerSkills: boolean };
}

interface ListedServer {
  name: string;
  listed: string[];
  tools: ToolInfo[];
  actions: ToolInfo[];
}

function warning(path: Problem["path"], message: string, hint: string | undefined): Problem {
  return { severity: "warning", path, message, hint };
}

/** Whether a pattern could match some `<prefix>__<tool>`. */
function couldMatchPrefix(pattern: string, prefix: string): boolean {
  const [literalStart = ""] = pattern.replaceAll(".", "__").split("*");
  const start = `${prefix.replaceAll(".", "__")}__`;
  return literalStart.startsWith(start) || (pattern.includes("*") && start.startsWith(literalStart));
}

export function readsLabels({ when }: Rule, conditions: ConditionLanguage): boolean {
  return when !== undefined && conditions.compile(when).reads.some(([variable]) => variable === "labels");
}

/** Where labels are concerned, `webhook` names the steps of that kind. */
function toolsMatching(
  pattern: string,
  { actions, connections, definition }: KnownTools,
  isAboutLabels: boolean,
): { builtIns: string[]; matchedActions: ToolInfo[]; matchesOthers: boolean } {
  const otherNames = ["run_code", "search_tools", ...definition.names, ...(isAboutLabels ? ["webhook"] : [])];
  return {
    builtIns: builtInTools.filter((name) => namesTool(pattern, name)),
    matchedActions: actions.filter(({ id }) => namesTool(pattern, id)),
    matchesOthers:
      [...connections, "delegate", ...definition.prefixes].some((prefix) => couldMatchPrefix(pattern, prefix)) ||
      otherNames.some((name) => namesTool(pattern, name)),
  };
}

/** Undefined if the pattern may yet match: a skill's tools have bare names, which are known only once its server runs. */
function hintForUnmatched(pattern: string, known: KnownTools, matchesBareNames: boolean): string | undefined {
  const { actions, connections, definition } = known;
  const likely = likelyTool(pattern, [...builtInTools, "run_code", ...actions.map(({ id }) => id)], connections);
  if (likely) return `Did you mean "${likely}"?`;
  if (definition.hasServerSkills && matchesBareNames) return undefined;
  return "Name a built-in tool, an Action or `<connection>__<tool>`.";
}

const labelLists = ["untrusted", "private", "outbound"] as const;

/** The paths of these warnings start at the policy. */
export function checkLabelTargets(labels: Policy["labels"], known: KnownTools): Problem[] {
  return labelLists.flatMap((list) =>
    (labels?.[list] ?? []).flatMap((pattern, index) => {
      const { builtIns, matchedActions, matchesOthers } = toolsMatching(pattern, known, true);
      if (builtIns.length > 0 || matchedActions.length > 0 || matchesOthers) return [];
      const hint = hintForUnmatched(pattern, known, true);
      const message = `"${pattern}" in labels.${list} matches no tool of this host.`;
      return hint ? [warning(["labels", list, index], message, hint)] : [];
    }),
  );
}

/** Checks the patterns of `labels` that are written for one connection, once its server has listed its tools. */
export function checkServerLabels(labels: Policy["labels"], server: ListedServer): Problem[] {
  const ids = server.listed.map((tool) => `${server.name}__${tool}`);
  const names = [...ids, ...[...server.tools, ...server.actions].flatMap(({ id, name }) => [id, name])];
  return labelLists.flatMap((list) =>
    (labels?.[list] ?? []).flatMap((pattern) => {
      const [literalStart = ""] = pattern.split("*");
      if (!couldMatchPrefix(literalStart, server.name) || names.some((name) => namesTool(pattern, name))) return [];
      const message = `"${pattern}" in labels.${list} matches no tool of the connection "${server.name}".`;
      return [warning(undefined, message, didYouMean(pattern.replaceAll(".", "__"), ids))];
    }),
  );
}

export async function checkRuleTargets(
  rules: Rule[],
  known: KnownTools,
  conditions: ConditionLanguage,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [index, rule] of rules.entries()) {
    const { builtIns, matchedActions, matchesOthers } = toolsMatching(rule.tool, known, readsLabels(rule, conditions));

    if (builtIns.length > 0 || matchedActions.length > 0 || matchesOthers) {
      const needsTools = !matchesOthers && (rule.when !== undefined || rule.constraints?.sandbox !== undefined);
      const tools = needsTools ? [...(await known.builtIns(builtIns)), ...matchedActions] : undefined;
      problems.push(...checkRuleDetails(rule, index, tools, conditions));
      continue;
    }

    const hint = hintForUnmatched(rule.tool, known, rule.decision !== "allow");
    if (!hint) continue;
    problems.push(warning(["rules", index, "tool"], `The rule for "${rule.tool}" matches no tool of this host.`, hint));
  }
  return problems;
}

/** Checks the rules that are written for one connection, once its server has listed its tools. */
export function checkServerRules(rules: Rule[], server: ListedServer, conditions: ConditionLanguage): Problem[] {
  const ids = server.listed.map((tool) => `${server.name}__${tool}`);
  return rules.flatMap((rule, index) => {
    const [literalStart = ""] = rule.tool.split("*");
    if (!couldMatchPrefix(literalStart, server.name)) return [];

    const tools = [...server.tools, ...server.actions].filter(({ id, name }) =>
      [id, name].some((each) => namesTool(rule.tool, each)),
    );
    if (tools.length > 0 || ids.some((id) => namesTool(rule.tool, id))) {
      return checkRuleDetails(rule, index, tools, conditions, "input");
    }

    const message = `The rule for "${rule.tool}" matches no tool of the connection "${server.name}".`;
    return [warning(["rules", index, "tool"], message, didYouMean(rule.tool.replaceAll(".", "__"), ids))];
  });
}

/**
 * Warns of a condition or a constraint that can have no effect. `tools` are all the tools that the rule matches, if
 * those are known. With `onlyVariable`, only what the condition reads from that variable is checked.
 */
function checkRuleDetails(
  { tool, when, constraints }: Rule,
  index: number,
  tools: ToolInfo[] | undefined,
  conditions: ConditionLanguage,
  onlyVariable?: string,
): Problem[] {
  const reads = when === undefined ? [] : conditions.compile(when).reads;
  const problems = reads
    .filter(([variable]) => onlyVariable === undefined || variable === onlyVariable)
    .flatMap((read) => missingField(read, tools) ?? [])
    .map(({ name, hint }) =>
      warning(["rules", index, "when"], `The rule for "${tool}" reads ${name}, which does not exist.`, hint),
    );

  if (constraints?.sandbox && tools?.length && tools.every(({ source }) => source !== "builtin")) {
    const message = `The rule for "${tool}" has sandbox constraints, which hold only for built-in tools.`;
    const hint = "Deny the call instead, or confine a server with `sandbox: true` on its connection.";
    problems.push(warning(["rules", index, "constraints", "sandbox"], message, hint));
  }
  return problems;
}

/** `at` is the path of the envelope, for locating the warnings. */
export function checkEnvelope(envelope: Envelope, actions: ToolInfo[], at: string[]): Problem[] {
  const onlyActions = "An envelope bounds only Actions. Bound other tools with `rules` or the policy.";
  if (actions.length === 0) {
    // An empty list is meant to match nothing.
    const bounds = Object.values(envelope).some((value) => !Array.isArray(value) || value.length > 0);
    return bounds ? [warning(at, "The envelope bounds nothing, as the host has no Actions.", onlyActions)] : [];
  }

  const ids = actions.map(({ id }) => id);
  const realms = [...new Set(actions.map(({ realm }) => realm))];
  const problems: Problem[] = [];
  for (const [index, pattern] of (envelope.actions ?? []).entries()) {
    if (ids.some((id) => namesTool(pattern, id))) continue;
    const likely = likelyTool(pattern, ids, []);
    const hint = likely && ids.some((id) => namesTool(likely, id)) ? `Did you mean "${likely}"?` : onlyActions;
    problems.push(warning([...at, "actions", index], `The envelope's "${pattern}" matches no Action.`, hint));
  }
  for (const [index, realm] of (envelope.realms ?? []).entries()) {
    if (realms.includes(realm)) continue;
    const hint = didYouMean(realm, realms) ?? `The realms are: ${realms.join(", ")}.`;
    problems.push(warning([...at, "realms", index], `No Action is in the envelope's realm "${realm}".`, hint));
  }
  return problems;
}
