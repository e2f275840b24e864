import { isJsonObject, type Json } from "@reins/core";
import type { Call } from "./call.ts";

/**
 * The inputs for which a call must pass. There is one, except for a list of edits: each is judged as if it came alone,
 * so that a check of `old` or `new` cannot be avoided with a list. The list stays readable as `edits`.
 */
export function inputsToJudge({ tool, input }: Pick<Call, "tool" | "input">): Json[] {
  if (tool.source !== "builtin" || tool.id !== "edit" || !isJsonObject(input)) return [input];
  const edits = Array.isArray(input.edits) ? input.edits.filter(isJsonObject) : [];
  return edits.length > 0 ? edits.map((edit) => ({ ...input, ...edit })) : [input];
}
