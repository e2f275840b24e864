import { isJsonObject, type Json, type ScriptStep, type ToolStep } from "@reins/core";
import { governedCall } from "../call/governed.ts";
import { codeTool } from "../call/program.ts";
import { type Toolset, toolsetOf } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { errorFrom } from "../context/halt.ts";
import type { Scope } from "../journal/scope.ts";
import type { Entry } from "../journal/tree.ts";
import { commandTemplateOf } from "../language/kinds.ts";
import { fillCommand } from "../language/shell-template.ts";
import { fillValue } from "../language/template.ts";
import type { Variables } from "../language/variables.ts";
import { underPermissions } from "../task/permissions.ts";
import { hostTools } from "../task/tools.ts";

/** Errors after which the call may still have taken effect, since the tool itself did not report a failure. */
const inconclusive = new Set(["TOOL_TIMEOUT", "CONNECTION_FAILED", "INVALID_OUTPUT", "OUTPUT_TOO_LARGE", "NOT_UTF8"]);

/** The intent of a failed try's call, if the call succeeded or may have. */
function inDoubtIntentOf(failed: Scope | undefined): Entry | undefined {
  const { intent, result } = failed?.slot.children?.get("call") ?? {};
  const error = result?.body.type === "tool.completed" ? result.body.error : undefined;
  return !error || inconclusive.has(error.code) ? intent : undefined;
}

export async function runTool(outer: Frame, step: ToolStep, variables: Variables, failed?: Scope): Promise<Json> {
  // A comparison's check runs code that the coder wrote, so it must not be a way around the coder's rules.
  const frame = outer.run.definition.comparison ? await underPermissions(outer) : outer;
  const input = fillValue(step.input ?? {}, variables);
  const command = commandTemplateOf(step);
  if (command !== undefined && isJsonObject(input)) {
    input.command = fillCommand(command, variables);
  }
  // A call that has its result needs no tool, so a server that has since gone away does not matter.
  const tools = frame.scope.peek("call") ? [] : await hostTools(frame, [step.tool]);
  return callOnce(frame, toolsetOf(frame, tools), step.tool, input, inDoubtIntentOf(failed));
}

export async function runScript(frame: Frame, step: ScriptStep, variables: Variables): Promise<Json> {
  const inner = toolsetOf(frame, await hostTools(frame, step.tools ?? []));
  const tool = await codeTool(frame, inner, variables);
  return callOnce(frame, toolsetOf(frame, [tool]), tool.name, { code: step.code });
}

async function callOnce(frame: Frame, toolset: Toolset, name: string, input: Json, repeats?: Entry): Promise<Json> {
  const scope = frame.scope.child("call");
  const call = { id: scope.path, name, input };
  const { output = null, error } = await governedCall(within(frame, scope), toolset, call, { caller: "step", repeats });
  if (error) throw errorFrom(error);
  return output;
}
