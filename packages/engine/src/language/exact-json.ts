import type { Json } from "@reins/core";

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export interface ExactJson {
  value: Json;
  /** Whether a number was kept as text. */
  kept: boolean;
}

export const keptAsText = "a whole number too long for JavaScript to hold. It is kept as text, with all its digits.";

/** `JSON.parse`, except that a whole number that it would round, such as a 64-bit id, is kept as text. */
export function parseExactly(text: string): ExactJson {
  const value: Json = JSON.parse(text);
  if (!/\d{16}/.test(text)) return { value, kept: false };
  const quoted = text.replace(stringOrNumber, (token) => (isRounded(token) ? `"${token}"` : token));
  return quoted === text ? { value, kept: false } : { value: JSON.parse(quoted), kept: true };
}

function isRounded(token: string): boolean {
  return /^-?\d{16,}$/.test(token) && String(Number(token)) !== token;
}
