// Turns the pattern of a `grep` call into regular expressions.
import { posixClasses } from "@reins/authority";
import { messageOf, ReinsError } from "@reins/core";

const escapeOrClass = /\\.|\[(?:\[:\w+:\]|\\.|[^\]\\])*\]/gs;

export function compilePattern(pattern: string): RegExp {
  const ignoresCase = pattern.startsWith("(?i)");
  const source = (ignoresCase ? pattern.slice(4) : pattern).replace(escapeOrClass, expandPosixClasses);
  try {
    return new RegExp(source, ignoresCase ? "i" : "");
  } catch (error) {
    throw new ReinsError("INVALID_ARGUMENTS", `${messageOf(error)}.`, {
      hint: "To match punctuation such as ( or [ literally, put a backslash before it.",
    });
  }
}

/** JavaScript has no `[[:digit:]]`, and would take it for other characters without a word. */
function expandPosixClasses(token: string): string {
  return token.replace(/(?<!^)\[:\w+:\]/g, (name) => {
    const members = posixClasses[name];
    if (members !== undefined) return members;
    throw new ReinsError("INVALID_ARGUMENTS", `There is no character class ${name}.`, {
      hint: `Use one of ${Object.keys(posixClasses).join(" ")}.`,
    });
  });
}

/**
 * An expression that matches a whole text if `expression` matches any line of it. Most files hold no match, and this
 * spares splitting them. Undefined where a whole text would change the result, as for a lookahead, or where a
 * repetition could run on over many lines and take quadratic time.
 */
export function wholeTextFilter({ source, flags }: RegExp): RegExp | undefined {
  const looksAround = /\(\?[^:]/.test(source);
  const mayMatchNewline = /\[\^|\\[^wdbBsS\W]|\p{Cc}/u.test(source);
  const repeatsSpaceWithMore = source.includes("\\s") && /\[|\)[*+{]/.test(source);
  return looksAround || mayMatchNewline || repeatsSpaceWithMore ? undefined : new RegExp(source, `${flags}m`);
}
