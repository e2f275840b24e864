import { didYouMean, isJsonObject, type Problem, type VariableType } from "@reins/core";
import { type Path, quote, warning } from "./problems.ts";

export const declarationKeys = ["type", "value", "requiresOverride", "description", "metadata"];
const types: VariableType[] = ["string", "number", "boolean", "object", "array", "json"];

/**
 * In a map of variables, an entry without a valid `type` is a default value. This warns of one that looks like a
 * declaration, such as `{ type: integer, value: 3 }`. `path` leads to the map.
 */
export function warnOfMistypedDeclarations(variables: unknown, path: Path): Problem[] {
  if (!isJsonObject(variables)) return [];
  return Object.entries(variables).flatMap(([name, entry]) => {
    if (!isJsonObject(entry) || types.some((type) => type === entry.type)) return [];
    if (!Object.keys(entry).every((key) => declarationKeys.includes(key))) return [];

    const suggestion = typeof entry.type === "string" ? didYouMean(entry.type, types) : undefined;
    if (!suggestion && !("value" in entry) && !("requiresOverride" in entry)) return [];

    const message = `${quote(name)} has no valid type, so this whole object is read as its default.`;
    const toDeclare = suggestion ?? `The types are ${types.join(", ")}.`;
    return [warning([...path, name], message, `${toDeclare} To keep the object, write { type: object, value: … }.`)];
  });
}
