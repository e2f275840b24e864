import { type Json, ReinsError } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { bytesOf } from "../journal/plain.ts";

/** What a failed step gives under `onError: continue`. */
export function failureOutput({ code, message }: { code: string; message: string }): Json {
  return { error: { code, message } };
}

export function checkSize({ manifest }: Frame, output: Json, what: string): void {
  const limit = manifest.limits?.maxOutputBytes;
  const size = limit === undefined ? 0 : bytesOf(output);
  if (limit === undefined || size <= limit) return;
  throw new ReinsError("LIMIT_EXCEEDED", `${what} is ${size} bytes, and limits.maxOutputBytes is ${limit}.`);
}
