import type { Rule } from "@reins/core";
import { reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatCount } from "../text.ts";

const maxInputShown = 200;

export default async function suggest({ args, flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const suggestion = await host.suggestPolicy(args);
  const { rules, refusedHosts = [], leftOut, runsChecked, warnings } = suggestion;
  reportProblems(warnings);
  const ruleLines = rules.length > 0 ? ["rules:", ...rules.map(yamlOf)] : [];
  await printResult(flags, suggestion, () => [...ruleLines, ...hostLines(refusedHosts)].join("\n"));

  const notes = leftOut.map(
    ({ tool, input, reason }) => `No rule for ${tool} ${JSON.stringify(input).slice(0, maxInputShown)}: ${reason}`,
  );
  for (const note of new Set(notes)) printStderr(note);
  if (rules.length === 0) return printStderr("No rule to suggest.");
  const runs = runsChecked === 1 ? "the one run" : `the ${runsChecked} runs`;
  printStderr(
    `These let through nothing that was refused in ${runs} checked. Add those you want to your configuration.`,
  );
}

/** As comments, so that pasting the output allows none of them. */
function hostLines(hosts: { host: string; calls: number }[]): string[] {
  if (hosts.length === 0) return [];
  const entries = hosts.map(({ host, calls }) => `#   - ${JSON.stringify(host)}    # ${formatCount(calls, "call")}`);
  return [
    "# These hosts were refused, and nobody approved them. Add those that you trust to network.allow:",
    ...entries,
  ];
}

/** A JSON string is also a YAML string, whatever it holds. */
function yamlOf(rule: Rule): string {
  const lines = Object.entries(rule).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return `  - ${lines.join("\n    ")}`;
}
