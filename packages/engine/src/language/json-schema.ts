import type { Schema, SchemaDraft, Validator } from "@cfworker/json-schema";
import type { Json, JsonObject } from "@reins/core";

const validators = new WeakMap<JsonObject, Validator>();
const mostReported = 8;
/** These only say that something below them failed, and that is reported too. */
const summaries = new Set(["properties", "items", "prefixItems", "allOf", "$ref", "false"]);

function draftOf({ $schema }: JsonObject): SchemaDraft {
  if (String($schema).includes("draft-04")) return "4";
  return /draft-0[67]/.test(String($schema)) ? "7" : "2020-12";
}

/** How a value breaks a JSON Schema, in words that a model can act on, or nothing if it fits. */
export async function mismatch(schema: JsonObject, value: Json): Promise<string | undefined> {
  let validator = validators.get(schema);
  if (!validator) {
    const { Validator } = await import("@cfworker/json-schema");
    // The library annotates the schema that it is given.
    validator = new Validator(structuredClone(schema) as Schema, draftOf(schema), false);
    validators.set(schema, validator);
  }
  const { valid, errors } = validator.validate(value);
  if (valid) return undefined;
  const telling = errors.filter(({ keyword }) => !summaries.has(keyword));
  // The library also counts a declared property that fails its own schema as an additional one.
  const wrong = new Set(telling.map(({ instanceLocation }) => instanceLocation));
  const shown = telling.filter(({ keyword, instanceLocation, error }) => {
    return keyword !== "additionalProperties" || !wrong.has(`${instanceLocation}/${/"(.*)"/.exec(error)?.[1]}`);
  });
  return (shown.length > 0 ? shown : errors)
    .slice(0, mostReported)
    .map(({ instanceLocation, error }) => (instanceLocation === "#" ? error : `${instanceLocation.slice(2)}: ${error}`))
    .join(" ");
}
