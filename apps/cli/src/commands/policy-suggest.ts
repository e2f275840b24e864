import type { Rule } from "@reins/core";
import { reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";

const maxInputShown = 200;

export default async function suggest({ args, flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const suggestion = await host.suggestPolicy(args);
  const { rules, leftOut, runsChecked, warnings } = suggestion;
  reportProblems(warnings);
  await printResult(flags, suggestion, () => (rules.length > 0 ? ["rules:", ...rules.map(yamlOf)].join("\n") : ""));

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

/** A JSON string is also a YAML string, whatever it holds. */
function yamlOf(rule: Rule): string {
  const lines = Object.entries(rule).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return `  - ${lines.join("\n    ")}`;
}
