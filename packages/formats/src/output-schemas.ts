import { isJsonObject, isStandardSchema, requireJsonSchema } from "@reins/core";

/** Deeper than any manifest may be, so one that holds itself is left for the check that refuses it. */
const maxDepth = 200;

/** A manifest written in code, with each `outputSchema` that is a Standard Schema turned into JSON Schema. */
export function withJsonSchemas(manifest: unknown, seen = new Map<unknown, unknown>(), depth = 0): unknown {
  if (!isJsonObject(manifest) || depth > maxDepth) return manifest;
  if (seen.has(manifest)) return seen.get(manifest);
  seen.set(manifest, manifest);

  const { id, outputSchema, steps, manifest: inner } = manifest as Record<string, unknown>;
  const convert = (part: unknown): unknown => withJsonSchemas(part, seen, depth + 1);
  const changes: Record<string, unknown> = {};
  if (isStandardSchema(outputSchema)) {
    changes.outputSchema = requireJsonSchema(outputSchema, `The outputSchema of the step "${id}"`);
  }
  if (Array.isArray(steps) && steps.some((step) => convert(step) !== step)) changes.steps = steps.map(convert);
  if (convert(inner) !== inner) changes.manifest = convert(inner);

  const converted = Object.keys(changes).length > 0 ? { ...manifest, ...changes } : manifest;
  seen.set(manifest, converted);
  return converted;
}

/** The same shape, where a step's `outputSchema` may also be a Standard Schema. */
export type WithStandardSchemas<Part> = Part extends (infer Item)[]
  ? WithStandardSchemas<Item>[]
  : {
      [Key in keyof Part]: Key extends "outputSchema"
        ? Part[Key] | { readonly "~standard": unknown }
        : Key extends "steps" | "manifest"
          ? WithStandardSchemas<Part[Key]>
          : Part[Key];
    };
