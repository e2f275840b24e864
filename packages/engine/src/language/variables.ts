import { type ConditionScope, isJsonObject, type Json, type JsonObject } from "@reins/core";

/** The variable that describes the pass in progress. After a loop with a goal, it says whether the goal was met. */
export const loopVariable = "loop";

export type Assignment = [name: string, value: Json];

/** A layer of variables over another. Names that differ only in case are the same variable. */
export class Variables {
  readonly #own = new Map<string, { key: string; value: Json }>();
  readonly #parent: Variables | undefined;
  readonly #pass: JsonObject | undefined;

  constructor(values: JsonObject = {}, parent?: Variables, pass?: JsonObject) {
    this.#parent = parent;
    this.#pass = pass ?? (parent ? parent.#pass : undefined);
    this.assign(values);
  }

  assign(values: JsonObject): void {
    for (const assignment of Object.entries(values)) this.set(assignment);
  }

  set([key, value]: Assignment): void {
    this.#own.set(key.toLowerCase(), { key, value });
  }

  /** Only this layer. */
  written(): JsonObject {
    return Object.fromEntries([...this.#own.values()].map(({ key, value }) => [key, value]));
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

  #find(name: string): { key: string; value: Json } | undefined {
    let found = this.#own.get(name);
    for (let layer = this.#parent; layer && !found; layer = layer.#parent) found = layer.#own.get(name);
    if (name !== loopVariable || !this.#pass) return found;
    return { key: loopVariable, value: { ...(isJsonObject(found?.value) && found.value), ...this.#pass } };
  }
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
