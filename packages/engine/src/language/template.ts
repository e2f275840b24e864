import { isJsonObject, type Json } from "@reins/core";
import type { Variables } from "./variables.ts";

const placeholder = /\{\{([^{}]*)\}\}/g;
const wholePlaceholder = /^\{\{([^{}]*)\}\}$/;

/** Each `{{ path }}` in a text, with where it starts and ends. */
export function placeholdersIn(text: string): { path: string; start: number; end: number }[] {
  const found = [];
  // `matchAll` would copy the expression for each text.
  for (let match = placeholder.exec(text); match; match = placeholder.exec(text)) {
    found.push({ path: match[1]?.trim() ?? "", start: match.index, end: placeholder.lastIndex });
  }
  return found;
}

export function isWholePlaceholder(text: string): boolean {
  return wholePlaceholder.test(text);
}

export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** One pass: what a value holds is never read as a template. `protect` makes a value safe for its place. */
export function fill(text: string, variables: Variables, protect?: (value: string, start: number) => string): string {
  return text.replace(placeholder, (_whole, path: string, start: number) => {
    const value = asText(variables.lookup(path));
    return protect ? protect(value, start) : value;
  });
}

/** Fills every string in a value. A string that is one placeholder and nothing else keeps its value's type. */
export function fillValue(value: Json, variables: Variables): Json {
  if (typeof value === "string") {
    return isWholePlaceholder(value) ? (variables.lookup(value) ?? null) : fill(value, variables);
  }
  if (Array.isArray(value)) return value.map((item) => fillValue(item, variables));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fillValue(item, variables)]));
}
