import { hasCode, type Json, messageOf, ReinsError, type ToolInfo } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { mismatch } from "../language/json-schema.ts";
import { hasLongInteger, longIntegerWarning } from "../language/long-numbers.ts";

/** How arguments break a tool's input schema. If an MCP server's schema cannot be applied, the server judges them. */
export async function inputMismatch(frame: Frame, tool: ToolInfo, input: Json): Promise<string | undefined> {
  try {
    return await mismatch(tool.inputSchema, input);
  } catch (error) {
    // Arguments that stall the check here would probably stall the server too.
    if (tool.source !== "mcp" || hasCode(error, "SCHEMA_TOO_SLOW")) throw error;
    warn(frame, `Only its server checks the arguments of ${tool.id}. ${unusable(error)}`);
    return undefined;
  }
}

/** An Action's result must fit its schema. A server's is passed on with a warning: the operator cannot mend it. */
export async function checkOutput(frame: Frame, tool: ToolInfo, name: string, output: Json): Promise<void> {
  if (tool.source === "mcp" && hasLongInteger(output)) warn(frame, longIntegerWarning(`the result of ${name}`));
  if (!tool.outputSchema) return;
  const misfit = `${name} ran, but its result does not fit its output schema.`;
  if (tool.source === "action") {
    const wrong = await mismatch(tool.outputSchema, output).catch((error) => {
      if (!ReinsError.is(error)) throw error;
      // Whoever reads this must not take the call for one that never ran.
      throw new ReinsError(error.code, `${name} ran. ${error.message}`, { hint: error.hint });
    });
    if (wrong) throw new ReinsError("INVALID_OUTPUT", `${misfit} ${wrong}`);
  } else if (tool.source === "mcp") {
    const wrong = await mismatch(tool.outputSchema, output).catch(unusable);
    // The details quote the result, which the host's hook has not seen yet.
    const details = frame.run.services.calls.redactResult ? "" : ` ${wrong}`;
    if (wrong) warn(frame, `${misfit} It is used as it is.${details}`);
  }
}

export function asJson(name: string, value: unknown): Json {
  try {
    return typeof value === "string" ? value : JSON.parse(JSON.stringify(value) ?? "null");
  } catch (error) {
    throw new ReinsError("INVALID_OUTPUT", `${name} ran, but its result is not JSON: ${messageOf(error)}`);
  }
}

function unusable(error: unknown): string {
  return `The schema cannot be applied: ${messageOf(error).split("\n")[0]}`;
}

function warn({ scope }: Frame, message: string): void {
  scope.note({ type: "notice", level: "warning", message });
}
