// A configuration written in code may hold adapter objects and callbacks, which the schema cannot check.
import { isJsonObject } from "@reins/core";

const callbackOptions = ["authorize", "redactResult", "onEvent", "credentials", "envelope", "instructions", "quotas"];

/** For each option that may be an adapter object, a method by which to recognize one. */
const adapterMethods = new Map([
  ["store", "append"],
  ["sandbox", "exec"],
  ["compute", "dispatch"],
  ["codeMode", "start"],
  ["conditions", "compile"],
  ["clock", "at"],
  ["telemetry", "observe"],
]);

export function hasMethod<Name extends string>(
  value: unknown,
  name: Name,
): value is Record<Name, (...args: never[]) => unknown> {
  return typeof value === "object" && value !== null && typeof (value as Record<string, unknown>)[name] === "function";
}

export function isModelObject(value: unknown): boolean {
  return hasMethod(value, "doStream") || hasMethod(value, "doGenerate") || hasMethod(value, "call");
}

/** The options with their objects and callbacks taken out, which leaves the data for the schema to check. */
export function dataOf(options: unknown): unknown {
  if (!isJsonObject(options)) return options;
  const entries = Object.entries(options as Record<string, unknown>)
    .filter(([key, value]) => value !== undefined && !isCode(key, value))
    .map(([key, value]) => [key, withoutNestedCode(key, value)]);
  return Object.fromEntries(entries);
}

function isCode(key: string, value: unknown): boolean {
  if (callbackOptions.includes(key)) return typeof value === "function";
  if (key === "actions") return Array.isArray(value);
  const method = adapterMethods.get(key);
  return method !== undefined && hasMethod(value, method);
}

function withoutNestedCode(key: string, value: unknown): unknown {
  if (key === "experts" && Array.isArray(value)) return value.filter((source) => !isJsonObject(source));
  if (key === "runtimes") return mapValues(value, (runtime) => (hasMethod(runtime, "run") ? {} : runtime));
  if (key === "models") return mapValues(value, profileOf);
  return value;
}

/** A model that is given as an object gets a profile whose id is the profile's own name. */
function profileOf(model: unknown, name: string): unknown {
  if (isModelObject(model)) return { id: name };
  if (!isJsonObject(model) || !isModelObject(model.model)) return model;
  const { model: _object, ...profile } = model;
  return { ...profile, id: name };
}

function mapValues(record: unknown, map: (value: unknown, name: string) => unknown): unknown {
  if (!isJsonObject(record)) return record;
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value, name)]));
}
