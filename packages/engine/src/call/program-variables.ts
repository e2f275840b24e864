import type { JsonObject } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { hold } from "../context/labels.ts";
import type { Variables } from "../language/variables.ts";

/** The variables that a program names as `vars.name`. Undefined if it uses `vars` in any other way. */
export function variablesNamedBy(code: string, exists: (name: string) => boolean): string[] | undefined {
  const names = [...code.matchAll(/\bvars\b(?:\??\.([\w$]+))?/g)].map(([, name]) => name);
  return names.every((name): name is string => name !== undefined && exists(name)) ? names : undefined;
}

/**
 * Gives the variables for some code, whose step or call then holds their labels. A labelled variable that is not in
 * `wanted` is left out, so that code cannot reach it in some way that was not foreseen.
 */
export function takeVariables(frame: Frame, variables: Variables, wanted: string[] | undefined): JsonObject {
  const values = variables.all();
  if (!frame.labels) return values;
  for (const name of Object.keys(values)) {
    const labels = variables.labelsOf([name]);
    if (wanted === undefined || wanted.includes(name)) hold(frame, labels);
    else if (labels.length > 0) delete values[name];
  }
  return values;
}

export function variablesOfProgram(frame: Frame, variables: Variables, code: string): JsonObject {
  const exists = (name: string): boolean => variables.lookup(name) !== undefined;
  return takeVariables(frame, variables, frame.labels && variablesNamedBy(code, exists));
}
