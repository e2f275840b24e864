import { isJsonObject, type Json, type JsonObject } from "@reins/core";

/** Enough numbers could spell out any text. */
const maxValues = 64;
/** With one of these, a validator may ignore the keywords beside it, or accept members that they do not list. */
const openingKeywords = ["$ref", "$recursiveRef", "$dynamicRef", "patternProperties", "prefixItems"];

/** Whether a JSON Schema admits only a bounded number of enums, booleans and numbers, and so no free text. */
export function isClosedSchema(schema: Json | undefined): boolean {
  return valuesIn(schema) <= maxValues;
}

/** The most values that an instance can have. Infinity if it can hold free text, or if that cannot be ruled out. */
function valuesIn(schema: Json | undefined): number {
  if (!isJsonObject(schema) || openingKeywords.some((keyword) => keyword in schema)) return Infinity;
  if (Array.isArray(schema.enum) || "const" in schema) return 1;

  // An instance must fit every keyword, so the one that admits least decides.
  const inWidest = (choices: Json | undefined): number =>
    Array.isArray(choices) ? Math.max(1, ...choices.map(valuesIn)) : Infinity;
  const types = [schema.type ?? "any"].flat();
  return Math.min(
    Math.max(1, ...types.map((type) => valuesOfType(schema, type))),
    inWidest(schema.anyOf),
    inWidest(schema.oneOf),
    ...(Array.isArray(schema.allOf) ? schema.allOf.map(valuesIn) : []),
  );
}

function valuesOfType(schema: JsonObject, type: Json): number {
  if (type === "boolean" || type === "number" || type === "integer" || type === "null") return 1;
  if (type === "array" && typeof schema.maxItems === "number") {
    return Math.max(1, schema.maxItems) * valuesIn(schema.items);
  }
  if (type !== "object" || schema.additionalProperties !== false) return Infinity;
  const properties = isJsonObject(schema.properties) ? Object.values(schema.properties) : [];
  return properties.reduce((sum: number, property) => sum + valuesIn(property), 0);
}
