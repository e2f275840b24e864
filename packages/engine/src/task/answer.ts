import { type Json, type JsonObject, nestsDeeperThan, type PromptStep, ReinsError, type TaskResult } from "@reins/core";
import { needsNewRun } from "../context/hints.ts";
import { mismatch } from "../language/json-schema.ts";

const deepestAnswer = 100;

/** Throws unless the answer is whole, by the step's `completionPolicy`. */
export function refuseIncomplete({ text, finishReason }: TaskResult, policy: PromptStep["completionPolicy"]): void {
  if (finishReason === "length" && policy?.onTruncation !== "accept") {
    throw new ReinsError("OUTPUT_TRUNCATED", "The answer was cut off at the model's token limit.", {
      hint: needsNewRun("Raise the step's `maxOutputTokens`, or set its `completionPolicy.onTruncation: accept`."),
    });
  }
  if (finishReason === "content-filter") {
    throw new ReinsError("CONTENT_FILTERED", "The provider withheld the answer.", {
      hint: "Resume the run to ask again. If it keeps happening, check what the task asks for, and start a new run.",
    });
  }
  if (policy?.requireOutput && text.trim() === "") throw new ReinsError("OUTPUT_EMPTY", "The model gave no answer.");
}

/** Models often put their JSON in a Markdown fence, with words around it. */
function parseAnswer(text: string): { value: Json } | undefined {
  const opens = text.indexOf("```");
  const closes = text.lastIndexOf("```");
  const candidates = [text];
  if (closes > opens) candidates.push(text.slice(opens + 3, closes).replace(/^json/i, ""));
  for (const candidate of candidates) {
    try {
      return { value: JSON.parse(candidate) };
    } catch {
      // The next candidate may parse.
    }
  }
  return undefined;
}

export async function readStructured(text: string, schema: JsonObject): Promise<{ value: Json } | { wrong: string }> {
  const parsed = parseAnswer(text) ?? (schema.type === "string" && text.trim() ? { value: text.trim() } : undefined);
  if (!parsed) return { wrong: text.trim() === "" ? "It is empty." : "It is not valid JSON." };
  if (nestsDeeperThan(deepestAnswer, parsed.value)) {
    return { wrong: `It nests more than ${deepestAnswer} levels deep.` };
  }
  const wrong = await mismatch(schema, parsed.value);
  return wrong === undefined ? parsed : { wrong };
}
