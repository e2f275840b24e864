import { hash } from "node:crypto";
import { isJsonObject } from "@reins/core";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content, "hex");
}

/** 96 bits of the SHA-256 of a value's JSON, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value ?? null, sortKeys)).slice(0, 24);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
