import { isJsonObject, type Json, type JsonObject } from "@reins/core";

/**
 * How well an output schema suits providers' own schema field: `strict` suits every provider's strict mode, `loose`
 * suits them outside that mode, and `none` is likely to be refused.
 */
export type SchemaFit = "strict" | "loose" | "none";

const strictKeywords = new Set([
  "$schema",
  "title",
  "description",
  "type",
  "enum",
  "items",
  "properties",
  "required",
  "additionalProperties",
]);
const looseKeywords = new Set([
  "anyOf",
  "const",
  "default",
  "format",
  "pattern",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
]);
const maxDepth = 5;
const maxLength = 8000;

export function schemaFit(schema: JsonObject): SchemaFit {
  if (schema.type !== "object" || schema.anyOf || JSON.stringify(schema).length > maxLength) return "none";
  return fitOf(schema, 0);
}

function fitOf(node: Json | undefined, depth: number): SchemaFit {
  if (!isJsonObject(node) || depth > maxDepth) return "none";
  const types = [node.type].flat();
  const fits = Object.keys(node).map(keywordFit);
  if (typeof node.type !== "string") fits.push(node.type || node.anyOf ? "loose" : "none");
  if (Array.isArray(node.anyOf)) fits.push(...node.anyOf.map((choice) => fitOf(choice, depth + 1)));
  if (types.includes("array")) fits.push(fitOf(node.items, depth + 1));
  if (types.includes("object")) fits.push(...objectFits(node, depth));

  if (fits.includes("none")) return "none";
  return fits.includes("loose") ? "loose" : "strict";
}

function keywordFit(keyword: string): SchemaFit {
  if (strictKeywords.has(keyword)) return "strict";
  return looseKeywords.has(keyword) ? "loose" : "none";
}

function objectFits({ properties, required, additionalProperties }: JsonObject, depth: number): SchemaFit[] {
  const fields = isJsonObject(properties) ? properties : {};
  const names = Object.keys(fields);
  const needed = Array.isArray(required) ? required : [];
  const described = names.length > 0 && needed.every((name) => Object.hasOwn(fields, String(name)));
  if (!described || isJsonObject(additionalProperties)) return ["none"];
  const closed = additionalProperties === false && names.every((name) => needed.includes(name));
  return [closed ? "strict" : "loose", ...Object.values(fields).map((field) => fitOf(field, depth + 1))];
}
