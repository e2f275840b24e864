import { type Json, nestsDeeperThan, ReinsError } from "@reins/core";

/** Well below the depth at which copying or printing a value overflows the stack. */
const deepestRecord = 500;

/** What `JSON.parse(JSON.stringify(value))` would give, but with the same strings instead of copies of them. */
export function plainCopy(value: unknown, levels = deepestRecord): Json | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === undefined || value === null) return value;
  // JSON has no negative zero.
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : null;
  if (typeof value !== "object" || !isOrdinary(value)) {
    const json: string | undefined = JSON.stringify(value);
    const parsed: Json | undefined = json === undefined ? undefined : JSON.parse(json);
    if (nestsDeeperThan(levels, parsed)) throw tooDeep();
    return parsed;
  }
  if (levels === 0) throw tooDeep();
  if (Array.isArray(value)) {
    const items: Json[] = [];
    for (let index = 0; index < value.length; index++) items.push(plainCopy(value[index], levels - 1) ?? null);
    return items;
  }
  const copy: Record<string, Json> = {};
  for (const key of Object.keys(value)) {
    const given = (value as Record<string, unknown>)[key];
    const member = typeof given === "string" || given === undefined ? given : plainCopy(given, levels - 1);
    if (member === undefined) continue;
    if (key === "__proto__") Object.defineProperty(copy, key, { ...ownMember, value: member });
    else copy[key] = member;
  }
  return copy;
}

const ownMember = { enumerable: true, writable: true, configurable: true };

function isOrdinary(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  const isPlain = prototype === Object.prototype || prototype === Array.prototype || prototype === null;
  return isPlain && typeof (value as { toJSON?: unknown }).toJSON !== "function";
}

function tooDeep(): ReinsError {
  return new ReinsError("LIMIT_EXCEEDED", `A result nests more than ${deepestRecord} levels deep.`, {
    hint: "Have its source give a flatter value, or text.",
  });
}

/** The size of a value as JSON. */
export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
