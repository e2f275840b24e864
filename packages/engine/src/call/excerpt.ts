import { isJsonObject, type Json, nestsDeeperThan, type ToolResult } from "@reins/core";
import { saveArtifact } from "../context/artifacts.ts";
import type { Frame } from "../context/frame.ts";
import { cutResultsFolder } from "../journal/keys.ts";
import { bytesOf } from "../journal/plain.ts";
import type { BodyOf } from "../journal/record.ts";
import { redactText } from "./redaction.ts";
import type { AnyTool, CallOutcome } from "./toolset.ts";

/** The start and the end of a text, in about `maxBytes`, with the cut marked. */
export function clip(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= maxBytes) return text;
  const room = Math.max(0, maxBytes - 40);
  const head = Math.ceil(room * 0.7);
  const tail = Math.floor(room * 0.3);
  const cut = `\n[… ${bytes.length - head - tail} bytes cut …]\n`;
  return `${bytes.toString("utf8", 0, head)}${cut}${bytes.toString("utf8", bytes.length - tail)}`;
}

/** Keeps the line breaks of fields such as `stdout`, so that the text can be paged by line. */
export function readable(output: Json): string {
  if (typeof output === "string") return output;
  // Indentation multiplies a value's size by its depth.
  const indent = nestsDeeperThan(20, output) ? 0 : 1;
  if (!isJsonObject(output)) return JSON.stringify(output, null, indent);
  return Object.entries(output)
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value, null, indent)}`)
    .join("\n");
}

/** Adds the tool's own text for a result, if it has one, and bounds what the model is shown. */
export function shapeForModel(
  frame: Frame,
  tool: AnyTool | undefined,
  outcome: CallOutcome,
  maxBytes: number,
): CallOutcome {
  const result = outcome.shown ?? outcome.output;
  const text = tool && "run" in tool && result !== undefined ? tool.toText?.(result) : undefined;
  if (text === undefined) return boundForModel(frame, outcome, maxBytes);
  if (bytesOf(text) <= maxBytes) return { ...outcome, shown: text };
  // The artifact keeps the whole text, so the journal does not keep the whole value too.
  return boundForModel(frame, { ...outcome, output: text, shown: undefined }, maxBytes);
}

/** The whole of a result that is cut goes to an artifact, which `read` can page. */
function boundForModel(frame: Frame, outcome: CallOutcome, maxBytes: number): CallOutcome {
  const { error } = outcome;
  const field = outcome.shown === undefined ? "output" : "shown";
  const output = outcome[field];
  if (error) return { ...outcome, error: { ...error, message: clip(redactText(frame.run, error.message), maxBytes) } };
  if (output === undefined || bytesOf(output) <= maxBytes) return outcome;
  const whole = redactText(frame.run, readable(output));
  const { id, size } = saveArtifact(
    frame,
    `${cutResultsFolder}${frame.scope.path}.txt`,
    "text/plain",
    Buffer.from(whole),
  );
  const more = `[This result was cut. Page all ${size} bytes with read {"path": "artifact:${id}"}.]`;
  return { ...outcome, [field]: `${clip(whole, Math.floor(maxBytes * 0.8) - more.length)}\n${more}` };
}

export function wasCut({ output }: ToolResult): boolean {
  return typeof output === "string" && /\n\[This result was cut\. [^\n]*\]$/.test(output.slice(-200));
}

/** A recorded call as a model sees it. */
export function toolResult(callId: string, completed: BodyOf<"tool.completed">): ToolResult {
  const { tool, output = null, shown = output, error, media, logs } = completed;
  const printed = logs?.length ? clip(logs.join("\n"), 8000) : undefined;
  if (error) {
    const message = [error.message, error.hint, printed && `Console:\n${printed}`].filter(Boolean).join("\n");
    return { callId, name: tool, error: { code: error.code, message } };
  }
  const seen = printed === undefined ? shown : { result: shown, console: printed };
  return { callId, name: tool, output: withInstructions(seen, completed.instructions), ...(media && { media }) };
}

function withInstructions(result: Json, instructions: string | undefined): Json {
  if (instructions === undefined) return result;
  if (typeof result !== "string") return { result, instructions };
  return `${result}\n\n[The result ends here.]\n\n${instructions}`;
}
