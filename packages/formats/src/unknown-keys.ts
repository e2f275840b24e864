import { isJsonObject, nearestName, type Problem } from "@reins/core";
import type { ZodType } from "zod";
import { error, type Path, quote, valueAt, warning } from "./problems.ts";
import { type Checked, check } from "./schema.ts";

const restrictive =
  /allow|deny|denied|block|forbid|restrict|permi|exclu|omit|pick|only|tool|sandbox|disable|protect|approv|limit|^max|whitelist|blacklist/i;
const subtractive = /disallow|deny|denied|block|forbid|exclu|disable|blacklist/i;

/**
 * Other tools ignore the keys that they do not know, so their files carry many. Such a key is a warning here, unless
 * it looks like a restriction or a misspelling: ignoring that could widen access.
 */
export function checkUnknownKeys(data: unknown, known: string[], path: Path): Problem[] {
  const unknown = Object.keys(isJsonObject(data) ? data : {}).filter((key) => !known.includes(key));
  return unknown.map((key) => {
    const at = [...path, key];
    const nearest = nearestName(key, known);
    if (!restrictive.test(key)) {
      if (nearest) return error(at, `Unknown key ${quote(key)}.`, `Did you mean "${nearest}"?`);
      return warning(at, `Unknown key ${quote(key)} has no effect.`, "Remove it.");
    }
    const meant = intendedList(key, known) ?? nearest;
    const message = `Unknown key ${quote(key)} looks like a restriction, which would not be applied.`;
    const hint = meant ? `Did you mean "${meant}"?` : "Remove it, and set the limit in the host's policy.";
    return error(at, message, hint);
  });
}

/** Checks the keys that the schema knows, and passes the others to `checkUnknownKeys`. */
export function checkLoosely<T>(schema: ZodType<T> & { shape: object }, data: unknown): Checked<T> {
  const { value, problems } = check(schema, data);
  const known = Object.keys(schema.shape);
  const unknown = checkUnknownKeys(data, known, []);
  // A misspelt key is one mistake, not an unknown key and a missing one.
  const meant = new Set(unknown.map(({ path = [] }) => nearestName(String(path[0]), known)));
  const isMisspelt = ({ path = [] }: Problem): boolean =>
    path.length === 1 && meant.has(String(path[0])) && valueAt(data, path) === undefined;
  return { value, problems: [...problems.filter((problem) => !isMisspelt(problem)), ...unknown] };
}

/** Warns of each key that is set, and says what takes its place. */
export function warnUnused(data: object, advice: Record<string, string>): Problem[] {
  return Object.entries(advice)
    .filter(([key]) => valueAt(data, [key]) !== undefined)
    .map(([key, hint]) => warning([key], `"${key}" has no effect in Reins.`, hint));
}

/**
 * The known list of tools that an unknown key stands for. It goes by meaning, since by spelling `allowed-tools` is
 * nearest to its opposite, `disallowedTools`.
 */
function intendedList(key: string, known: string[]): string | undefined {
  if (!/tool|^(allow|deny)(ed|list)?$/i.test(key) || /^provider/i.test(key)) return undefined;
  const candidates = subtractive.test(key) ? ["disallowedTools", "omit"] : ["tools", "pick"];
  return candidates.find((name) => known.includes(name));
}
