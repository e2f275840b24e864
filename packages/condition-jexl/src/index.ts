import { type Condition, type ConditionLanguage, messageOf, ReinsError } from "@reins/core";
import { analyse, checkBrackets } from "./analyse.ts";
import { evaluate } from "./evaluate.ts";
import { extractOperands, withoutStrings } from "./operands.ts";
import { parse } from "./parser.ts";

const maxLength = 4096;
const commonMistakes: [RegExp, string][] = [
  [/[=!]==/, "Compare with == or !=."],
  [/(?<![=!<>])=(?!=)/, "Compare with ==."],
  [/\b(and|or|not)\b/i, "Write &&, || and ! for and, or and not."],
  [/\.(includes|contains)\(/, 'Write "part" in value.'],
  [/[“”‘’]/, "Use straight quotes."],
];

export const jexlConditions: ConditionLanguage = { compile };

function compile(expression: string): Condition {
  if (expression.trim() === "") return { reads: [], warnings: [], test: () => true };
  if (expression.length > maxLength) {
    throw new ReinsError("INVALID_CONDITION", `The condition is longer than ${maxLength} characters.`, {
      hint: "In a manifest, move long lists into variables. In a rule, divide the alternatives among several rules.",
    });
  }

  const { source, operands } = extractOperands(expression);
  const shown = JSON.stringify(expression.length > 120 ? `${expression.slice(0, 120)}…` : expression);
  try {
    const bracketWarnings = checkBrackets(source);
    const tree = parse(source);
    const { reads, warnings } = analyse(tree, operands);
    return {
      reads,
      warnings: [...warnings, ...bracketWarnings],
      test(scope) {
        try {
          return Boolean(evaluate(tree, operands, scope));
        } catch (cause) {
          if (ReinsError.is(cause)) throw cause;
          throw new ReinsError("INVALID_CONDITION", `The condition ${shown} failed: ${messageOf(cause)}.`, {
            hint: "Compare single values, and avoid filters within filters.",
            cause,
          });
        }
      },
    };
  } catch (cause) {
    const mistake = commonMistakes.find(([pattern]) => pattern.test(withoutStrings(source)));
    throw new ReinsError("INVALID_CONDITION", `The condition ${shown} is not valid: ${reasonOf(cause)}.`, {
      hint: mistake?.[1] ?? 'A condition reads like: score >= 8 && status == "ready".',
      cause,
    });
  }
}

/** jexl's messages quote the rewritten expression, which its author never saw. */
function reasonOf(error: unknown): string {
  if (error instanceof TypeError) return "an operand is missing";
  if (error instanceof RangeError) return "it nests too deeply";
  const message = messageOf(error);
  if (message.startsWith("Unexpected end")) return "it ends too early";
  const token = /^Token (.*?) \(\w+\) unexpected|^Invalid expression token: (.*)/s.exec(message);
  if (!token) return message;
  const text = (token[1] ?? token[2] ?? "").trim();
  if (text.startsWith("$operand")) return "a template is unexpected";
  return `${JSON.stringify(text.slice(0, 40))} is unexpected`;
}
