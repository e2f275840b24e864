import type { Expert, JsonObject } from "@reins/core";

/** The most general first. Where two disagree, the host's hold; among the rest, the later and more specific do. */
export function assembleInstructions(parts: {
  outer: string[];
  expert?: Expert;
  step: string[];
  outputSchema?: JsonObject;
}): string {
  const { outer, expert, step, outputSchema } = parts;
  const rules = Object.entries(expert?.skills ?? {}).map(
    ([name, { rule }]) => rule && `When you use the skill "${name}": ${rule}`,
  );
  const format =
    outputSchema && `Give your final answer as JSON alone, fitting this JSON Schema:\n${JSON.stringify(outputSchema)}`;
  return [...outer, expert?.instruction, ...rules, ...step, format].filter((part) => part?.trim()).join("\n\n");
}
