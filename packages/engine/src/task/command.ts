import { ReinsError, type ToolResult } from "@reins/core";
import { createSequencer } from "../call/sequencer.ts";
import type { Toolset } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { noticeOnce } from "../context/notices.ts";
import { keys } from "../journal/keys.ts";
import type { ExpandedCommand } from "../journal/record.ts";

/** Makes a command file's calls, one after another, and gives its prompt with their results in their places. */
export async function promptOfCommand(frame: Frame, toolset: Toolset, { parts }: ExpandedCommand): Promise<string> {
  const submit = createSequencer(toolset, frame.run.services.limits.maxToolOutputBytes);
  let prompt = "";
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string") {
      prompt += part;
      continue;
    }
    const scope = frame.scope.child(keys.command).child(`command[${index}]`);
    const result = await submit(within(frame, scope), { id: scope.path, name: part.tool, input: part.input });
    const { error } = result;
    if (error && part.tool === "shell") {
      throw new ReinsError(error.code, `${part.origin}: ${error.message}`, {
        hint: "The prompt needs this line's output, so no model was called. Allow the line or remove it, and ask again.",
      });
    }
    if (error) noticeOnce(frame, "warning", `${part.origin}: ${error.message}`);
    prompt += textOfResult(result);
  }
  return prompt;
}

function textOfResult({ output, error }: ToolResult): string {
  if (error) return `[${error.message}]`;
  return typeof output === "string" ? output : JSON.stringify(output);
}
