import { isJsonObject, type JsonObject, type ToolDefinition } from "@reins/core";

/**
 * A tool as a model can be told of it, or nothing if its input is not an object. Providers refuse, and harnesses quietly
 * drop, a schema that does not say `object` or that has alternatives at its top. Calls are checked against the real one.
 */
export function offerOf({ name, description, inputSchema }: ToolDefinition): ToolDefinition | undefined {
  const { anyOf, oneOf, allOf, ...plain } = inputSchema;
  const forms = [anyOf, oneOf, allOf].flat().filter(isJsonObject);
  const objects = forms.filter(mayBeObject);
  if (!mayBeObject(plain) || (forms.length > 0 && objects.length === 0)) return undefined;
  const further = forms.length > 0 ? `\nThe arguments must also fit: ${JSON.stringify({ anyOf, oneOf, allOf })}` : "";
  return {
    name,
    description: description + further,
    inputSchema: { ...plain, type: "object", properties: propertiesOf([plain, ...objects]) },
  };
}

function mayBeObject({ type = "object" }: JsonObject): boolean {
  return [type].flat().includes("object");
}

/** Every property that any of the forms has. MCP clients take only an object for its schema, never `true` or `false`. */
function propertiesOf(forms: JsonObject[]): JsonObject {
  const found = new Map<string, Map<string, JsonObject>>();
  for (const { properties } of forms) {
    for (const [key, given] of Object.entries(isJsonObject(properties) ? properties : {})) {
      const schema = isJsonObject(given) ? given : {};
      if (given !== false) found.set(key, (found.get(key) ?? new Map()).set(JSON.stringify(schema), schema));
    }
  }
  return Object.fromEntries(
    [...found].map(([key, schemas]) => {
      const [first = {}, ...others] = schemas.values();
      return [key, others.length > 0 ? { anyOf: [first, ...others] } : first];
    }),
  );
}
