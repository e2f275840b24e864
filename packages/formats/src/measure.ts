import type { Problem } from "@reins/core";
import { limits } from "./limits.ts";
import { error, type Path } from "./problems.ts";

export interface Size {
  values: number;
  characters: number;
}

export function checkSize({ values, characters }: Size, path: Path): Problem | undefined {
  if (values <= limits.values && characters <= limits.characters) return undefined;
  const limit = values > limits.values ? `${limits.values} values` : `${limits.characters} characters`;
  return error(path, `This expands to more than ${limit}.`, "Use fewer aliases or sub-runs, or split it up.");
}

/** The size of a value with every alias expanded. `problem` is set if it is not safe to run a schema over it. */
export function measure(root: unknown): Size & { isJson: boolean; problem?: Problem } {
  let isJson = true;
  const size: Size = { values: 0, characters: 0 };
  const ancestors = new Set<unknown>();
  const path: Path = [];

  function visit(value: unknown): Problem | undefined {
    size.values++;
    if (typeof value === "string") size.characters += value.length;
    const tooLarge = checkSize(size, []);
    if (tooLarge) return tooLarge;
    if (!isContainer(value)) {
      isJson &&= isJsonScalar(value);
      return undefined;
    }
    if (ancestors.has(value)) return error(path, "This value contains itself.", "Remove the circular reference.");
    if (path.length >= limits.nesting) {
      return error(path.slice(0, 6), `Values nest more than ${limits.nesting} levels deep.`, "Flatten the structure.");
    }

    ancestors.add(value);
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      if (key === "__proto__") return error(path, 'The key "__proto__" is reserved.', "Choose another name.");
      if (typeof key === "string") size.characters += key.length;
      const problem = visit((value as Record<typeof key, unknown>)[key]);
      if (problem) return problem;
      path.pop();
    }
    ancestors.delete(value);
    return undefined;
  }

  const problem = visit(root);
  return { ...size, isJson, problem };
}

function isJsonScalar(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  return value === null || typeof value === "string" || typeof value === "boolean";
}

function isContainer(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  return Array.isArray(value) || (Object.getPrototypeOf(value) ?? Object.prototype) === Object.prototype;
}
