import type { Json, JsonObject } from "@reins/core";
import { applySchema } from "./apply-schema.ts";

const maxReported = 8;
/** These only say that something below them failed, and that is reported too. */
const summaries = new Set(["properties", "items", "prefixItems", "allOf", "$ref", "false"]);

/** How a value breaks a JSON Schema, in words that a model can act on, or nothing if it fits. */
export async function mismatch(schema: JsonObject, value: Json): Promise<string | undefined> {
  const { valid, errors } = await applySchema(schema, value);
  if (valid) return undefined;
  const telling = errors.filter(({ keyword }) => !summaries.has(keyword));
  // The library also counts a declared property that fails its own schema as an additional one.
  const wrong = new Set(telling.map(({ instanceLocation }) => instanceLocation));
  const shown = telling.filter(({ keyword, instanceLocation, error }) => {
    return keyword !== "additionalProperties" || !wrong.has(`${instanceLocation}/${/"(.*)"/.exec(error)?.[1]}`);
  });
  return (shown.length > 0 ? shown : errors)
    .slice(0, maxReported)
    .map(({ instanceLocation, error }) => (instanceLocation === "#" ? error : `${instanceLocation.slice(2)}: ${error}`))
    .join(" ");
}
