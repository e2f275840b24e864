import { unescape as percentDecode } from "node:querystring";
import { isJsonObject, type Json, type JsonObject } from "@reins/core";

const maxDepth = 100;
const types = new Set<Json>(["object", "array", "string", "number", "integer", "boolean", "null"]);

const schemaKeywords = new Set([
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
const schemaListKeywords = new Set(["allOf", "anyOf", "oneOf", "prefixItems"]);
const schemaMapKeywords = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);
const numberKeyword = /^((min|max)(imum|Length|Items|Properties|Contains)|exclusiveM(in|ax)imum|multipleOf)$/;

/**
 * A server's JSON Schema without its invalid parts, which are listed by their paths. A validator throws on such a
 * part, and a provider may refuse a whole request over it. The server still checks its own arguments.
 */
export function usableSchema(root: JsonObject): { schema: JsonObject; dropped: string[] } {
  const dropped: string[] = [];
  const isDraft4 = String(JSON.stringify(root.$schema)).includes("draft-04");

  function isValid(keyword: string, value: Json): boolean {
    if (keyword === "$ref") return leadsToSchema(root, value);
    if (keyword === "type") return isNonEmptyList([value].flat()) && [value].flat().every((type) => types.has(type));
    if (keyword === "required") return Array.isArray(value) && value.every((name) => typeof name === "string");
    if (keyword === "pattern") return isPattern(value);
    if (keyword === "enum" || schemaListKeywords.has(keyword)) return isNonEmptyList(value);
    if (["title", "description", "format", "$schema"].includes(keyword)) return typeof value === "string";
    if (keyword.startsWith("exclusiveM") && isDraft4) return typeof value === "boolean";
    if (numberKeyword.test(keyword)) return typeof value === "number";
    if (keyword === "patternProperties") return isJsonObject(value) && Object.keys(value).every(isPattern);
    if (schemaMapKeywords.has(keyword)) return isJsonObject(value);
    if (keyword === "items" && Array.isArray(value)) return true;
    return !schemaKeywords.has(keyword) || isSchema(value);
  }

  function cleanChild(value: Json, path: string[]): Json {
    if (typeof value === "boolean") return value;
    if (isJsonObject(value) && path.length < maxDepth) return clean(value, path);
    dropped.push(path.join("/"));
    return {};
  }

  function cleanValue(keyword: string, value: Json, path: string[]): Json {
    if (schemaMapKeywords.has(keyword) && isJsonObject(value)) {
      const children = Object.entries(value).map(([name, child]) => [name, cleanChild(child, [...path, name])]);
      return Object.fromEntries(children);
    }
    if (!schemaKeywords.has(keyword) && !schemaListKeywords.has(keyword)) return value;
    if (Array.isArray(value)) return value.map((child, index) => cleanChild(child, [...path, String(index)]));
    return cleanChild(value, path);
  }

  function clean(schema: JsonObject, path: string[]): JsonObject {
    const cleaned = new Map<string, Json>();
    const damaged = new Set<string>();
    for (const [keyword, value] of Object.entries(schema)) {
      const place = [...path, keyword];
      const before = dropped.length;
      if (isValid(keyword, value)) cleaned.set(keyword, cleanValue(keyword, value, place));
      // Many serializers write null for a field that is not set.
      else if (value !== null) dropped.push(place.join("/"));
      if (dropped.length > before) damaged.add(keyword);
    }
    loosenAround(damaged, cleaned);
    return Object.fromEntries(cleaned);
  }

  return { schema: clean(root, []), dropped };
}

/** Dropping a part should only make a schema accept more. Under these keywords it would accept less, so they go too. */
function loosenAround(damaged: Set<string>, cleaned: Map<string, Json>): void {
  for (const keyword of ["not", "if"]) {
    if (damaged.has(keyword)) cleaned.delete(keyword);
  }
  const lostNames = ["properties", "patternProperties"].some(
    (keyword) => damaged.has(keyword) && !cleaned.has(keyword),
  );
  if (lostNames) cleaned.delete("additionalProperties");
  const alternatives = cleaned.get("oneOf");
  if (alternatives !== undefined && damaged.has("oneOf")) {
    cleaned.delete("oneOf");
    if (!cleaned.has("anyOf")) cleaned.set("anyOf", alternatives);
  }
}

function isSchema(value: Json | undefined): boolean {
  return typeof value === "boolean" || isJsonObject(value);
}

function isNonEmptyList(value: Json): boolean {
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
    const key = percentDecode(step).replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}
