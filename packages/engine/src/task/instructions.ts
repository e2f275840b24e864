import type { Expert, JsonObject } from "@reins/core";

/** The most general first. Where two disagree, the host's hold; among the rest, the later and more specific do. */
export function assembleInstructions(parts: {
  outer: string[];
  expert?: Expert;
  /** The facts of the workspace. They come late, since they differ more often from task to task than what is before. */
  place?: string;
  step: string[];
  outputSchema?: JsonObject;
}): string {
  const { outer, expert, place, step, outputSchema } = parts;
  const rules = Object.entries(expert?.skills ?? {}).map(
    ([name, { rule }]) => rule && `When you use the skill "${name}": ${rule}`,
  );
  const format =
    outputSchema && `Give your final answer as JSON alone, fitting this JSON Schema:\n${JSON.stringify(outputSchema)}`;
  return [...outer, expert?.instruction, ...rules, place, ...step, format].filter((part) => part?.trim()).join("\n\n");
}
