import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject, nestsDeeperThan, ReinsError, type ToolOutput } from "@reins/core";
import { readBlock } from "./content.ts";
import { isSafeToParse, maxValueDepth } from "./limits.ts";
import { type Server, withoutSecrets } from "./setup.ts";

/** The value is the structured result if there is one, and otherwise the text. A model is shown both. */
export function toolOutput(server: Server, tool: string, result: JsonObject): ToolOutput {
  if (nestsDeeperThan(maxValueDepth, result)) {
    const message = `${tool} of the MCP server "${server.name}" ran, but its result nests more than ${maxValueDepth} levels deep.`;
    throw new ReinsError("LIMIT_EXCEEDED", message, { hint: "Have the server give a flatter value, or text." });
  }

  const blocks = [result.content ?? []].flat().map(readBlock);
  const texts = blocks.filter((block) => typeof block === "string");
  const media = blocks.filter((block) => typeof block !== "string");
  const structured = result.structuredContent ?? undefined;
  const extraTexts = structured === undefined ? texts : withoutRepeats(structured, texts);
  const whole = (structured === undefined ? texts : [...extraTexts, JSON.stringify(structured)]).join("\n");

  if (result.isError) {
    const reason = withoutSecrets(server, whole || "it gave no reason");
    throw new ReinsError("TOOL_FAILED", `${tool} of the MCP server "${server.name}" failed: ${reason}`);
  }
  const output: ToolOutput = { output: structured ?? whole };
  if (structured !== undefined && extraTexts.length > 0) output.shown = whole;
  if (media.length > 0) output.media = media;
  return output;
}

/** The texts that do not just repeat the structured result. Servers send it again as JSON, for older clients. */
function withoutRepeats(structured: Json, texts: string[]): string[] {
  if (!isSafeToParse(texts.join("\n"))) return texts;
  // A value that is not an object travels wrapped, as in `{ result: value }`.
  const fields = isJsonObject(structured) ? Object.values(structured) : [];
  const forms = fields.length === 1 ? [structured, ...fields] : [structured];
  const isRepeat = (value: unknown): boolean => forms.some((form) => isDeepStrictEqual(form, value));
  // A list may be sent again as one text for each item.
  if (isRepeat(texts) || isRepeat(texts.map(parseIfJson))) return [];
  return texts.filter((text) => text.trim() !== "" && !isRepeat(text) && !isRepeat(parseIfJson(text)));
}

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
