// Whether each trigger could start its run, found without starting one.
import { type JsonObject, type Problem, ReinsError, type VariableType } from "@reins/core";
import { prepareExamined } from "../definitions/prepare.ts";
import { problemOf } from "../problem.ts";
import type { Parts } from "../setup/parts.ts";
import { requireValues } from "../setup/values.ts";
import { signingKeyOf } from "./signatures.ts";
import { examineTrigger, runOptionsOf } from "./start.ts";
import type { Trigger } from "./state.ts";

const sampleBodies: Partial<Record<VariableType, JsonObject[string]>> = { object: {}, json: {}, array: [], string: "" };

/** `lacking` is how serious an unset secret is. */
export async function checkTriggers(
  parts: Parts,
  triggers: Trigger[],
  lacking: Problem["severity"],
): Promise<Problem[]> {
  const { locate } = parts.settings;
  const problems: Problem[] = [];
  for (const trigger of triggers) {
    const path = ["triggers", trigger.name];
    const found = await checkRun(parts, trigger).catch((error) =>
      ReinsError.is(error) && error.problems.length > 0 ? error.problems : [problemOf(error, "error")],
    );
    for (const problem of found) {
      // One with no line, such as a missing file, is shown at the trigger.
      const { severity, message, hint, file, line } = problem;
      if (line === undefined)
        problems.push(locate({ severity, message: file ? `${file}: ${message}` : message, hint, path }));
      else problems.push({ ...problem, message: `Trigger "${trigger.name}": ${message}` });
    }
    try {
      if (trigger.webhook) signingKeyOf(trigger.name, trigger.webhook);
    } catch (error) {
      problems.push(locate(problemOf(error, lacking, [...path, "webhook", "secretEnv"])));
    }
  }
  return problems;
}

async function checkRun(parts: Parts, trigger: Trigger): Promise<Problem[]> {
  requireValues(parts.services.store, "triggers");
  const examined = await examineTrigger(parts, trigger);
  const options = runOptionsOf(trigger);
  const type = trigger.webhook && examined.manifest?.variables?.find(({ key }) => key === "event")?.type;
  if (type) options.variables = { ...options.variables, event: sampleBodies[type] ?? {} };
  return (await prepareExamined(parts, examined, options)).warnings;
}
