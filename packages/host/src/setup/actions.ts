import { resolve } from "node:path";
import { actionSchema, builtInTools, type Problem, ReinsError, refuseErrors, type Tool } from "@reins/core";
import { loadModule, parseValue } from "@reins/formats";
import { fromAiSdkTool, isAiSdkTool } from "../agents/ai-sdk-tool.ts";
import type { Settings } from "./settings.ts";

/** The application's Actions as tools, from the module that the configuration names or from the list given in code. */
export async function loadActions({ config, options, baseDir }: Settings): Promise<Tool[]> {
  const file = config.actions === undefined ? undefined : resolve(baseDir, config.actions);
  const given = file === undefined ? options.actions : await loadModule(file);
  if (given === undefined && file === undefined) return [];
  if (!Array.isArray(given)) {
    throw new ReinsError("INVALID_INPUT", `The default export of ${file} must be an array of Actions.`);
  }
  return actionTools(given, "actions", file);
}

/** `setting` and `file` say where the list was given, for its problems. */
export async function actionTools(given: unknown[], setting: string, file?: string): Promise<Tool[]> {
  const { actionTool } = await import("@reins/tools");
  const takenNames = new Set<string>([...builtInTools, "run_code"]);
  const tools: Tool[] = [];
  const problems: Problem[] = [];
  for (const [index, entry] of given.entries()) {
    const action = isAiSdkTool(entry) ? fromAiSdkTool(entry) : (entry as Record<string, unknown>);
    const report = (problem: Problem): void => {
      problems.push({
        ...problem,
        file,
        path: [setting, setting === "tools" ? String(action.name) : index, ...(problem.path ?? [])],
      });
    };

    const parsed = actionSchema.safeParse(action);
    if (!parsed.success) {
      for (const problem of parseValue(actionSchema, withEmptySchemas(action)).problems) report(problem);
      continue;
    }

    const tool = actionTool(parsed.data);
    if (takenNames.has(tool.name) || tool.name.startsWith("delegate__")) {
      report({ severity: "error", path: ["name"], message: `The name "${tool.id}" is already taken.` });
    }
    takenNames.add(tool.name);
    tools.push(tool);
  }
  refuseErrors(problems);
  return tools;
}

/** A copy of an Action for reporting its mistakes. A schema object is left out, as it is large and may be circular. */
function withEmptySchemas(action: Record<string, unknown> | undefined): Record<string, unknown> {
  const copy = { ...action };
  if (copy.input instanceof Object) copy.input = {};
  if (copy.output instanceof Object) copy.output = {};
  return copy;
}
