import {
  didYouMean,
  type Json,
  type JsonObject,
  type Manifest,
  type Problem,
  typeOfValue,
  type Variable,
  type VariableType,
} from "@reins/core";
import { parseExactly } from "./exact-json.ts";
import type { Planner } from "./plan.ts";

export function fitsType(value: Json, type: VariableType): boolean {
  if (value === null) return false;
  return type === "json" ? typeof value === "object" : typeOfValue(value) === type;
}

export function describeType(type: VariableType): string {
  if (type === "json") return "an object or an array";
  return type === "object" || type === "array" ? `an ${type}` : `a ${type}`;
}

export function describeValue(value: Json): string {
  return value === null ? "null" : describeType(typeOfValue(value));
}

/** A value as typed on a command line. Text that does not read as the type stays text, and is refused as such. */
export function parseTyped(text: string, type: VariableType | undefined): Json {
  if (type === undefined || type === "string") return text;
  try {
    const { value } = parseExactly(type === "boolean" ? text.toLowerCase() : text);
    return value === Infinity || value === -Infinity ? text : value;
  } catch {
    return text;
  }
}

/** The variables that a run must be given: read before anything writes them, with no default. */
export function requiredVariables(manifest: Manifest, planner: Planner): Variable[] {
  if (!manifest.variables?.length) return [];
  const { reads, nodes } = planner.block(manifest.steps);
  const unwritten = new Set<string>();
  const written = new Set<string>();
  for (const node of nodes) {
    // A loop may read in one pass what it wrote in the one before.
    const carried = node.step.type === "loop" ? planner.pass(node.step).writes : undefined;
    for (const name of node.reads) {
      if (reads.has(name) && !written.has(name) && !carried?.has(name)) unwritten.add(name);
    }
    for (const name of node.writes) written.add(name);
  }
  return manifest.variables.filter(
    ({ key, value, requiresOverride }) => requiresOverride || (value === undefined && unwritten.has(key.toLowerCase())),
  );
}

function howToPass(key: string): string {
  return `Pass --var ${key}=… or, from code or over HTTP, give it in \`variables\`.`;
}

/** Checks the values given for a run against the manifest's declarations. `hintFor` says how to give a missing one. */
export function checkInputs(manifest: Manifest, planner: Planner, given: JsonObject, hintFor = howToPass): Problem[] {
  const declared = new Map((manifest.variables ?? []).map((variable, index) => [variable.key, { variable, index }]));
  const problems: Problem[] = [];
  const refuse = (key: string, message: string, hint: string): void => {
    const index = declared.get(key)?.index;
    problems.push({
      severity: "error",
      message,
      hint,
      path: index === undefined ? ["variables"] : ["variables", index],
    });
  };
  for (const [key, value] of Object.entries(given)) {
    const type = declared.get(key)?.variable.type;
    if (type === undefined) {
      const hint = didYouMean(key, declared.keys()) ?? "Declare it under `variables`, or leave it out.";
      refuse(key, `A value was given for "${key}", which the manifest does not declare.`, hint);
    } else if (!fitsType(value, type)) {
      const message = `The variable "${key}" must be ${describeType(type)}, but was given ${describeValue(value)}.`;
      refuse(key, message, typeHint(type, value));
    }
  }
  for (const { key } of requiredVariables(manifest, planner)) {
    if (!Object.hasOwn(given, key)) refuse(key, `The variable "${key}" needs a value.`, hintFor(key));
  }
  return problems;
}

function typeHint(type: VariableType, value: Json): string {
  if (type === "string") return "Put the value in quotes.";
  if (type === "number" && /^-?(0\d+|\d{16,})$/.test(String(value))) {
    return "A number cannot keep these digits. Declare the variable with `type: string`.";
  }
  return "Write the value as JSON.";
}

export function defaultsOf(manifest: Manifest): JsonObject {
  return Object.fromEntries(
    (manifest.variables ?? []).flatMap(({ key, value }) => (value === undefined ? [] : [[key, value]])),
  );
}
