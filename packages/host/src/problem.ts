import { messageOf, type Problem, ReinsError } from "@reins/core";

/** Turns anything that was thrown into a problem, with the hint of a `ReinsError`. */
export function problemOf(error: unknown, severity: Problem["severity"], path?: Problem["path"]): Problem {
  if (!ReinsError.is(error)) return { severity, path, message: messageOf(error) };
  return { severity, path, message: error.message, hint: error.hint };
}
