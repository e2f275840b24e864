import { hash } from "node:crypto";
import { textMemo } from "@reins/core/internal";
import { plainCopy } from "./plain.ts";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content, "hex");
}

/** 96 bits of the SHA-256 of a value's JSON, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(withSortedKeys(value ?? null))).slice(0, 24);
}

const recurring = textMemo<string>({ size: 100, longest: 1000 });

/** `digestOf` with a small cache, for a value that is likely to come again at the next step. */
export function recurringDigestOf(value: unknown): string {
  return recurring(JSON.stringify(value ?? null), () => digestOf(value));
}

/** A copy, since a replacer would take `JSON.stringify` off its fast path. */
function withSortedKeys(given: unknown): unknown {
  if (typeof given !== "object" || given === null) return given;
  if (Array.isArray(given)) return given.map(withSortedKeys);
  const value = given as Record<string, unknown>;
  if (typeof value.toJSON === "function") return withSortedKeys(plainCopy(value));
  const sorted: Record<string, unknown> = Object.hasOwn(value, "__proto__") ? Object.create(null) : {};
  for (const key of Object.keys(value).sort()) sorted[key] = withSortedKeys(value[key]);
  return sorted;
}
