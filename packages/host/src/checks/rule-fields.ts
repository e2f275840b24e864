import { didYouMean, isJsonObject, type Json, principalSchema, type ToolInfo } from "@reins/core";

const fixedFields: Record<string, string[]> = {
  principal: Object.keys(principalSchema.shape),
  tool: ["id", "name", "source", "realm", "kind", "risk", "irreversible"],
  worktree: [],
};
/** With one of these, a schema may have fields that its `properties` do not show. */
const openEndedKeywords = ["$ref", "anyOf", "oneOf", "allOf", "then", "patternProperties"];

interface MissingField {
  /** The path that was read, up to its first part that does not exist, such as `input.amont`. */
  name: string;
  hint: string;
}

/**
 * Checks one path that a rule's condition reads, such as `["input", "amount"]`. Gives nothing if the field exists or
 * might exist. `tools` are all the tools that the rule matches, if those are known.
 */
export function missingField(read: string[], tools: ToolInfo[] | undefined): MissingField | undefined {
  const [variable = "", ...path] = read;
  if (variable === "labels") return undefined;
  const fixed = fixedFields[variable];
  if (fixed) {
    const [field] = path;
    if (field === undefined || fixed.includes(field)) return undefined;
    return describeMissing(read.slice(0, 2), fixed);
  }

  // The variable is `input`, so walk down the tools' input schemas.
  if (!tools?.length) return undefined;
  let schemas: Json[] = tools.map(({ inputSchema }) => inputSchema);
  for (const [depth, key] of path.entries()) {
    // In a condition, a field of a list means that field of its items.
    schemas = schemas.map((schema) => (isJsonObject(schema) && schema.items) || schema);
    if (/^\d+$/.test(key)) continue;

    const fields = schemas.map(fieldsOf);
    if (fields.includes(undefined)) return undefined;
    schemas = fields.flatMap((each) => each?.get(key) ?? []);
    if (schemas.length > 0) continue;

    const existing = new Set(fields.flatMap((each) => [...(each?.keys() ?? [])]));
    return describeMissing(read.slice(0, depth + 2), [...existing]);
  }
  return undefined;
}

/** The fields of an object schema. `undefined` if the schema allows fields that it does not list. */
function fieldsOf(schema: Json): Map<string, Json> | undefined {
  if (!isJsonObject(schema) || !isJsonObject(schema.properties)) return undefined;
  if (schema.additionalProperties || openEndedKeywords.some((keyword) => keyword in schema)) return undefined;
  const fields = new Map(Object.entries(schema.properties));
  return fields.size > 0 || schema.additionalProperties === false ? fields : undefined;
}

function describeMissing(path: string[], fields: string[]): MissingField {
  // The nearest name may be the wrong one: `cmd` is nearer to `cwd` than to `command`.
  const all = `The fields there are: ${fields.join(", ") || "none"}.`;
  const guess = didYouMean(path.at(-1) ?? "", fields);
  const hint = guess ? `${guess} ${all}` : all;
  return { name: path.join("."), hint };
}
