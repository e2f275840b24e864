// Steps and programs use a tool's result as data (`context.exact`), so they get the whole, true value or an error.
// A model may be shown a part instead. These are the limits and errors that the tools share for that rule.
import { ReinsError } from "@reins/core";

/** The most text that one call gives a step or a program. */
export const maxValueBytes = 32 * 1024 * 1024;
/** The most paths or matches that one call gives a step or a program. */
export const maxValueItems = 100_000;
/** How much text on each side of a page or excerpt is given to redaction, to catch a secret that the cut splits. */
export const secretContextLength = 8192;

export const notUtf8Note = "is not UTF-8. Bytes that could not be read are shown as \uFFFD, so do not copy them.";

export function notUtf8(subject: string): ReinsError {
  return new ReinsError("NOT_UTF8", `${subject} is not UTF-8 text, and Reins does not guess an encoding.`, {
    hint: "Convert it with a command that names its encoding, such as `iconv -f latin1 -t utf-8`.",
  });
}

export function tooLargeForValue(message: string, hint: string): ReinsError {
  return new ReinsError("OUTPUT_TOO_LARGE", `${message} A step or a program is never given part of a value.`, { hint });
}
