import type { Json } from "@reins/core";

/** Whether a value holds a whole number too long for JSON's numbers to keep exactly, as a 19-digit id is. */
export function hasLongInteger(value: Json): boolean {
  // From 1e21 a number is written with an exponent, and is no id.
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21;
  return typeof value === "object" && value !== null && Object.values(value).some(hasLongInteger);
}

export function longIntegerWarning(place: string): string {
  return `A whole number in ${place} has more than 15 digits, and its last ones may have been rounded. Have it given as a string.`;
}
