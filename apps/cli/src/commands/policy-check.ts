import { type Json, messageOf } from "@reins/core";
import { badInput, reportProblems } from "../errors.ts";
import { parseLabel } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";

export default async function check({ args: [tool = "", json = "{}"], flags, openHost }: Invocation): Promise<void> {
  const input = parseArguments(json);
  const labels = flags.label?.map(parseLabel);
  const host = await openHost();
  const result = await host.checkPolicy(tool, input, undefined, labels);
  reportProblems(result.warnings ?? []);

  const { decision, rule, reason, constraints } = result;
  const constraintsLine = constraints ? `\nconstraints: ${JSON.stringify(constraints)}` : "";
  await printResult(flags, result, () => `${decision}: ${reason}\nrule: ${rule}${constraintsLine}`);
}

function parseArguments(json: string): Json {
  try {
    return JSON.parse(json);
  } catch (error) {
    const example = `For example: reins policy check shell '{"command": "git push"}'`;
    throw badInput(`The call's arguments are not JSON: ${messageOf(error)}.`, example);
  }
}
