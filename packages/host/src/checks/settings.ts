// Finds the mistakes in a configuration that its schema cannot. An error here keeps the host from opening.

import { type ConditionLanguage, type HostConfig, messageOf, type Problem, ReinsError } from "@reins/core";
import { adapterChoice } from "../setup/adapter-choice.ts";
import type { Settings } from "../setup/settings.ts";
import { isUrlPattern } from "../setup/webhooks.ts";
import { checkFallbackNames } from "./fallbacks.ts";

const ruleVariables = ["input", "principal", "tool", "worktree", "labels"];
const ruleVariablesHint = "A rule reads `input`, `principal`, `tool`, `worktree` and `labels`.";

export function checkSettings({ config, locate }: Settings, conditions: ConditionLanguage): Problem[] {
  const ruleProblems = (config.rules ?? []).flatMap(({ when }, index) =>
    when === undefined ? [] : checkCondition(when, ["rules", index, "when"], conditions),
  );
  const problems = [...ruleProblems, ...checkWebhooks(config), ...checkConnections(config), ...checkCompute(config)];
  return [...problems, ...checkFallbackNames(config)].map(locate);
}

function checkCondition(source: string, path: Problem["path"], conditions: ConditionLanguage): Problem[] {
  try {
    const { reads = [], warnings = [] } = conditions.compile(source);
    const problems: Problem[] = [];
    for (const [name = ""] of reads) {
      if (ruleVariables.includes(name)) continue;
      problems.push({ severity: "error", path, message: `A rule has no "${name}".`, hint: ruleVariablesHint });
    }
    for (const message of warnings) problems.push({ severity: "warning", path, message });
    return problems;
  } catch (error) {
    // The language's own hint may show a manifest's variables, which a rule does not have.
    const hint = ReinsError.is(error) && error.hint ? `${error.hint} ${ruleVariablesHint}` : ruleVariablesHint;
    return [{ severity: "error", path, message: messageOf(error), hint }];
  }
}

function checkWebhooks({ webhooks }: HostConfig): Problem[] {
  return (webhooks?.allow ?? []).flatMap((pattern, index): Problem[] => {
    if (isUrlPattern(pattern)) return [];
    const hint = "Write it like https://hooks.example.com/*";
    return [{ severity: "error", path: ["webhooks", "allow", index], message: "This is not a URL pattern.", hint }];
  });
}

function checkConnections({ connections }: HostConfig): Problem[] {
  return Object.entries(connections ?? {}).flatMap(([name, { command, url, file }]): Problem[] => {
    if ([command, url, file].filter(Boolean).length === 1) return [];
    return [{ severity: "error", path: ["connections", name], message: "Give exactly one of command, url and file." }];
  });
}

function checkCompute({ compute }: HostConfig): Problem[] {
  const { type, options } = adapterChoice(compute, "inline");
  if (type !== "inline" || Object.keys(options).length === 0) return [];
  return [{ severity: "error", path: ["compute"], message: 'The compute "inline" takes no options.' }];
}
