import { type Json, messageOf } from "@reins/core";
import { badInput, reportProblems } from "../errors.ts";
import { printResult } from "../output.ts";
import type { Invocation } from "../table.ts";

export default async function check({ args: [tool = "", json = "{}"], flags, host }: Invocation): Promise<void> {
  const input = parseArguments(json);
  const decided = await (await host()).checkPolicy(tool, input);
  reportProblems(decided.warnings ?? []);
  const { decision, rule, reason, constraints } = decided;
  const within = constraints ? `\nconstraints: ${JSON.stringify(constraints)}` : "";
  await printResult(flags, decided, () => `${decision}: ${reason}\nrule: ${rule}${within}`);
}

function parseArguments(json: string): Json {
  try {
    return JSON.parse(json);
  } catch (error) {
    const example = `For example: reins policy check shell '{"command": "git push"}'`;
    throw badInput(`The call's arguments are not JSON: ${messageOf(error)}.`, example);
  }
}
