import { type Condition, isJsonObject, type Json } from "@reins/core";
import { placeholdersIn } from "./template.ts";
import { splitPath } from "./variables.ts";

export type FieldPath = (string | number)[];

/** One place where a step reads a variable. */
export interface Reference {
  /** The variable, then its members. */
  parts: string[];
  /** From the step. */
  field: FieldPath;
  via: "template" | "condition" | "mapping";
}

export function conditionReferences(condition: Condition, field: FieldPath): Reference[] {
  return condition.reads.map((parts) => ({ parts, field, via: "condition" }));
}

export function templateReferences(value: Json | undefined, field: FieldPath): Reference[] {
  if (typeof value === "string") {
    return placeholdersIn(value).map(({ path }) => ({ parts: splitPath(path), field, via: "template" }));
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => templateReferences(item, [...field, index]));
  if (!isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => templateReferences(item, [...field, key]));
}
