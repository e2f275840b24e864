import type { Json } from "../schemas/json.ts";

/** How a condition reads variables. Each gives `undefined` for what is missing. */
export interface ConditionScope {
  /** A variable, by its exact name. */
  variable(name: string): Json | undefined;
  /** What `{{ path }}` stands for. */
  template(path: string): Json | undefined;
}

export interface Condition {
  /** Each path that it reads, as far as that is written out: `["review", "approved"]`. */
  reads: string[][];
  /** Where it is valid but unlikely to mean what its author thinks. */
  warnings: string[];
  test(scope: ConditionScope): boolean;
}

/** A language for `when`, `condition` and `goal`. */
export interface ConditionLanguage {
  /** Throws `INVALID_CONDITION`. An empty expression is true. */
  compile(expression: string): Condition;
}
