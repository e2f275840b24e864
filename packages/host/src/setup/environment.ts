import { unsetVariable } from "@reins/core";

export const vendorKeys = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  google: "GOOGLE_GENERATIVE_AI_API_KEY",
} as const;

const reference = /\$\{(\w+)(?::-([^}]*))?\}/g;

/** Throws if the variable is unset or blank. `usedBy` names the setting that needs it, for the error message. */
export function readVariable(name: string, usedBy: string): string {
  const value = process.env[name]?.trim();
  if (value) return value;
  throw unsetVariable(name, usedBy);
}

/** Fills in `${NAME}` and `${NAME:-default}` in every string of a value. `standIns` outrank the environment. */
export function expand<Value>(value: Value, usedBy: string, standIns?: Map<string, string>): Value {
  const fill = (_whole: string, name: string, fallback?: string): string =>
    standIns?.get(name) ?? (fallback === undefined ? readVariable(name, usedBy) : process.env[name] || fallback);
  return JSON.parse(JSON.stringify(value), (_key, item) =>
    typeof item === "string" ? item.replace(reference, fill) : item,
  );
}

/** The names of the variables that a text refers to. */
export function variablesIn(text: string): string[] {
  return Array.from(text.matchAll(reference), ([, name = ""]) => name);
}
