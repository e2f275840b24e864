import { didYouMean, isJsonObject, type Json, principalSchema, type ToolInfo } from "@reins/core";

const fixedFields: Record<string, string[]> = {
  principal: Object.keys(principalSchema.shape),
  tool: ["id", "name", "source", "realm", "kind", "risk", "irreversible"],
};
/** With one of these, a schema may have fields that its `properties` do not show. */
const widening = ["$ref", "anyOf", "oneOf", "allOf", "then", "patternProperties"];

export interface MissingField {
  /** As far as the first part that does not exist, such as `input.amont`. */
  name: string;
  hint: string;
}

/** Whether a condition reads a field that nothing has. `tools` are all that its rule matches, if those are known. */
export function missingField(read: string[], tools: ToolInfo[] | undefined): MissingField | undefined {
  const [variable = "", ...path] = read;
  const fixed = fixedFields[variable];
  if (fixed) return path[0] === undefined || fixed.includes(path[0]) ? undefined : missing(read.slice(0, 2), fixed);
  if (!tools?.length) return undefined;
  let schemas: Json[] = tools.map(({ inputSchema }) => inputSchema);
  for (const [depth, key] of path.entries()) {
    // A condition reads a list's field from its items.
    schemas = schemas.map((schema) => (isJsonObject(schema) && schema.items) || schema);
    if (/^\d+$/.test(key)) continue;
    const fields = schemas.map(fieldsOf);
    if (fields.includes(undefined)) return undefined;
    schemas = fields.flatMap((each) => each?.get(key) ?? []);
    if (schemas.length > 0) continue;
    return missing(read.slice(0, depth + 2), [...new Set(fields.flatMap((each) => [...(each?.keys() ?? [])]))]);
  }
  return undefined;
}

/** Nothing if the schema does not say which fields there are. */
function fieldsOf(schema: Json): Map<string, Json> | undefined {
  if (!isJsonObject(schema) || !isJsonObject(schema.properties)) return undefined;
  if (schema.additionalProperties || widening.some((keyword) => keyword in schema)) return undefined;
  const fields = new Map(Object.entries(schema.properties));
  return fields.size > 0 || schema.additionalProperties === false ? fields : undefined;
}

function missing(path: string[], fields: string[]): MissingField {
  const hint = didYouMean(path.at(-1) ?? "", fields) ?? `The fields there are: ${fields.join(", ") || "none"}.`;
  return { name: path.join("."), hint };
}
