import { isJsonObject, type Json, type ScriptStep, type ToolStep } from "@reins/core";
import { governedCall } from "../call/governed.ts";
import { codeTool } from "../call/program.ts";
import { type Toolset, toolsetOf } from "../call/toolset.ts";
import { fillCommand } from "../language/shell-template.ts";
import { fillValue, isWholePlaceholder } from "../language/template.ts";
import type { Variables } from "../language/variables.ts";
import { type Frame, within } from "../run/frame.ts";
import { errorFrom } from "../run/halt.ts";
import { hostTools } from "../task/tools.ts";

export async function runTool(frame: Frame, step: ToolStep, variables: Variables): Promise<Json> {
  const input = fillValue(step.input ?? {}, variables);
  const command = step.tool === "shell" && isJsonObject(step.input) ? step.input.command : undefined;
  if (typeof command === "string" && !isWholePlaceholder(command) && isJsonObject(input)) {
    input.command = fillCommand(command, variables);
  }
  // A call that has its result needs no tool, so a server that has since gone away does not matter.
  const tools = frame.scope.peek("call") ? [] : await hostTools(frame, [step.tool]);
  return callOnce(frame, toolsetOf(frame, tools), step.tool, input);
}

export async function runScript(frame: Frame, step: ScriptStep, variables: Variables): Promise<Json> {
  const inner = toolsetOf(frame, await hostTools(frame, step.tools ?? []));
  const tool = await codeTool(frame, inner, variables.all());
  return callOnce(frame, toolsetOf(frame, [tool]), tool.name, { code: step.code });
}

async function callOnce(frame: Frame, toolset: Toolset, name: string, input: Json): Promise<Json> {
  const scope = frame.scope.child("call");
  const { output = null, error } = await governedCall(within(frame, scope), toolset, { id: scope.path, name, input });
  if (error) throw errorFrom(error);
  return output;
}
