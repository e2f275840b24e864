import { unescape as percentDecoded } from "node:querystring";
import { isJsonObject, type Json, type JsonObject } from "@reins/core";

const deepest = 100;
const types = new Set<Json>(["object", "array", "string", "number", "integer", "boolean", "null"]);

const holdOneSchema = new Set([
  "items",
  "additionalItems",
  "unevaluatedItems",
  "contains",
  "additionalProperties",
  "unevaluatedProperties",
  "propertyNames",
  "not",
  "if",
  "then",
  "else",
]);
const holdSchemaList = new Set(["allOf", "anyOf", "oneOf", "prefixItems"]);
const holdSchemaMap = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);
const holdNumber = /^((min|max)(imum|Length|Items|Properties|Contains)|exclusiveM(in|ax)imum|multipleOf)$/;

/**
 * A server's JSON Schema without its invalid parts, which are listed by their paths. A validator throws on such a
 * part, and a provider may refuse a whole request over it. The server still checks its own arguments.
 */
export function usableSchema(root: JsonObject): { schema: JsonObject; dropped: string[] } {
  const dropped: string[] = [];
  const isDraft4 = String(JSON.stringify(root.$schema)).includes("draft-04");

  function isValid(keyword: string, value: Json): boolean {
    if (keyword === "$ref") return leadsToSchema(root, value);
    if (keyword === "type") return isFilledList([value].flat()) && [value].flat().every((type) => types.has(type));
    if (keyword === "required") return Array.isArray(value) && value.every((name) => typeof name === "string");
    if (keyword === "pattern") return isPattern(value);
    if (keyword === "enum" || holdSchemaList.has(keyword)) return isFilledList(value);
    if (["title", "description", "format", "$schema"].includes(keyword)) return typeof value === "string";
    if (keyword.startsWith("exclusiveM") && isDraft4) return typeof value === "boolean";
    if (holdNumber.test(keyword)) return typeof value === "number";
    if (keyword === "patternProperties") return isJsonObject(value) && Object.keys(value).every(isPattern);
    if (holdSchemaMap.has(keyword)) return isJsonObject(value);
    if (keyword === "items" && Array.isArray(value)) return true;
    return !holdOneSchema.has(keyword) || isSchema(value);
  }

  function cleanChild(value: Json, path: string[]): Json {
    if (typeof value === "boolean") return value;
    if (isJsonObject(value) && path.length < deepest) return clean(value, path);
    dropped.push(path.join("/"));
    return {};
  }

  function cleanValue(keyword: string, value: Json, path: string[]): Json {
    if (holdSchemaMap.has(keyword) && isJsonObject(value)) {
      const children = Object.entries(value).map(([name, child]) => [name, cleanChild(child, [...path, name])]);
      return Object.fromEntries(children);
    }
    if (!holdOneSchema.has(keyword) && !holdSchemaList.has(keyword)) return value;
    if (Array.isArray(value)) return value.map((child, index) => cleanChild(child, [...path, String(index)]));
    return cleanChild(value, path);
  }

  function clean(schema: JsonObject, path: string[]): JsonObject {
    const kept = new Map<string, Json>();
    const damaged = new Set<string>();
    for (const [keyword, value] of Object.entries(schema)) {
      const place = [...path, keyword];
      const before = dropped.length;
      if (isValid(keyword, value)) kept.set(keyword, cleanValue(keyword, value, place));
      // Many serializers write null for a field that is not set.
      else if (value !== null) dropped.push(place.join("/"));
      if (dropped.length > before) damaged.add(keyword);
    }
    loosenAround(damaged, kept);
    return Object.fromEntries(kept);
  }

  return { schema: clean(root, []), dropped };
}

/** Under these keywords, a part that is missing would make the schema refuse more values, not fewer. */
function loosenAround(damaged: Set<string>, kept: Map<string, Json>): void {
  for (const keyword of ["not", "if"]) if (damaged.has(keyword)) kept.delete(keyword);
  const lostNames = ["properties", "patternProperties"].some((keyword) => damaged.has(keyword) && !kept.has(keyword));
  if (lostNames) kept.delete("additionalProperties");
  const alternatives = kept.get("oneOf");
  if (alternatives !== undefined && damaged.has("oneOf")) {
    kept.delete("oneOf");
    if (!kept.has("anyOf")) kept.set("anyOf", alternatives);
  }
}

function isSchema(value: Json | undefined): boolean {
  return typeof value === "boolean" || isJsonObject(value);
}

function isFilledList(value: Json): boolean {
  return Array.isArray(value) && value.length > 0;
}

function isPattern(value: Json): boolean {
  try {
    return typeof value === "string" && Boolean(new RegExp(value, "u"));
  } catch {
    return false;
  }
}

/** Only a pointer into the same schema counts, since nothing is fetched. One that leads back to itself does not. */
function leadsToSchema(root: JsonObject, first: Json): boolean {
  const followed = new Set<Json>();
  let reference: Json | undefined = first;
  while (reference !== undefined) {
    if (typeof reference !== "string" || followed.has(reference)) return false;
    followed.add(reference);
    const target = valueAt(root, reference);
    if (!isSchema(target)) return false;
    reference = isJsonObject(target) ? target.$ref : undefined;
  }
  return true;
}

function valueAt(root: JsonObject, reference: string): Json | undefined {
  const [start, ...steps] = reference.split("/");
  if (start !== "#") return undefined;
  let value: Json | undefined = root;
  for (const step of steps) {
    const key = percentDecoded(step).replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}
