import { type ConditionScope, isJsonObject, type Json, type JsonObject } from "@reins/core";
import { joinLabels, type Labels, through } from "../labels/sets.ts";

/** The variable that describes the pass in progress. After a loop with a goal, it says whether the goal was met. */
export const loopVariable = "loop";

export type Assignment = [name: string, value: Json, labels?: Labels];

/** By the variable's name, as it is spelt in the values that they go with. */
export type VariableLabels = Record<string, Labels>;

interface Variable {
  key: string;
  value: Json;
  labels?: Labels;
}

/** A layer of variables over another. Names that differ only in case are the same variable. */
export class Variables {
  readonly #own = new Map<string, Variable>();
  readonly #parent: Variables | undefined;
  /** The members of `loop` in this pass, and the labels of what earlier passes gave it. */
  readonly #pass: { members: JsonObject; labels?: Labels } | undefined;

  constructor(values: JsonObject = {}, parent?: Variables, pass?: { members: JsonObject; labels?: Labels }) {
    this.#parent = parent;
    this.#pass = pass ?? (parent ? parent.#pass : undefined);
    this.assign(values);
  }

  assign(values: JsonObject, labels?: VariableLabels): void {
    for (const assignment of assignmentsOf(values, labels)) this.set(assignment);
  }

  set([key, value, labels]: Assignment): void {
    this.#own.set(key.toLowerCase(), { key, value, labels });
  }

  /** Only this layer. */
  written(): JsonObject {
    return Object.fromEntries([...this.#own.values()].map(({ key, value }) => [key, value]));
  }

  /** The labels of `written`, if it has any. */
  writtenLabels(): VariableLabels | undefined {
    const labelled = [...this.#own.values()].flatMap(({ key, labels }) => (labels?.length ? [[key, labels]] : []));
    return labelled.length > 0 ? Object.fromEntries(labelled) : undefined;
  }

  /** The labels that reading a path brings. Each part of a variable has those of the whole. */
  labelsOf([name = "", member = ""]: string[]): Labels {
    const found = this.#find(name.toLowerCase());
    const readsPasses = name.toLowerCase() === loopVariable && !/^(index|iteration)$/i.test(member);
    const labels = readsPasses ? joinLabels(found?.labels, this.#pass?.labels) : found?.labels;
    return through(labels, `variable ${found?.key}`);
  }

  /** Every variable but `loop`. */
  all(): JsonObject {
    const merged = new Variables(this.#parent?.all());
    merged.assign(this.written());
    merged.#own.delete(loopVariable);
    return merged.written();
  }

  /** A path such as `review.notes[0]`, in any case. */
  lookup(path: string): Json | undefined {
    const parts = splitPath(path);
    return parts.slice(1).reduce<Json | undefined>(member, this.#find(parts[0]?.toLowerCase() ?? "")?.value);
  }

  get conditionScope(): ConditionScope {
    return {
      variable: (name) => {
        const found = this.#find(name.toLowerCase());
        return found?.key === name ? found.value : undefined;
      },
      template: (path) => this.lookup(path),
    };
  }

  #find(name: string): Variable | undefined {
    let found = this.#own.get(name);
    for (let layer = this.#parent; layer && !found; layer = layer.#parent) found = layer.#own.get(name);
    if (name !== loopVariable || !this.#pass) return found;
    const value = { ...(isJsonObject(found?.value) && found.value), ...this.#pass.members };
    return { key: loopVariable, value, labels: found?.labels };
  }
}

export function assignmentsOf(values: JsonObject, labels: VariableLabels | undefined): Assignment[] {
  const entries = Object.entries(values);
  if (!labels) return entries;
  return entries.map(([name, value]) => [name, value, Object.hasOwn(labels, name) ? labels[name] : undefined]);
}

/** `a.b[0]` is `["a", "b", "0"]`. Braces around the path are optional. */
export function splitPath(path: string): string[] {
  const trimmed = path.trim();
  if (!/[.[{]/.test(trimmed)) return [trimmed];
  const bare = trimmed.startsWith("{{") && trimmed.endsWith("}}") ? trimmed.slice(2, -2) : trimmed;
  return bare
    .replace(/\[(\d+)\]/g, ".$1")
    .split(".")
    .map((part) => part.trim());
}

function member(value: Json | undefined, name: string): Json | undefined {
  if (Array.isArray(value)) return /^\d+$/.test(name) ? value[Number(name)] : undefined;
  if (!isJsonObject(value)) return undefined;
  if (Object.hasOwn(value, name)) return value[name];
  const key = Object.keys(value).find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  return key === undefined ? undefined : value[key];
}
