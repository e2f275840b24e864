// Finds the imports of a JavaScript or TypeScript file with a small tokenizer, since a parser would add to the install.
import { isBuiltin } from "node:module";

interface Import {
  name: string;
  /** Imported with `require`, which tries several file extensions. */
  isRequired: boolean;
}

const spaceOrComment = /\s+|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|^#!.*/y;
const word = /[\w$#\u0080-\uffff]+|\.\.\.|\+\+|--/y;
const wordsBeforeValue = /^(return|typeof|case|in|of|void|delete|throw|else|do|yield|await|default)$/;
const quotedName = /^(["'`])([^"'`\n]{1,500})\1$/;

/** What a module imports, read from its text, so that an import which has not run yet counts too. */
export function importsIn(source: string): Import[] {
  const tokens = tokensOf(source);
  const imports: Import[] = [];
  let isTypeOnly = false;
  for (const [index, token] of tokens.entries()) {
    const tokenAt = (offset: number): string => tokens[index + offset] ?? "";
    if (token === "import" || token === "export")
      isTypeOnly = tokenAt(1) === "type" && !["from", ","].includes(tokenAt(2));

    const name = quotedName.exec(token)?.[2];
    if (name === undefined || isBuiltin(name)) continue;

    const isStatic = tokenAt(-1) === "import" || (tokenAt(-1) === "from" && !isTypeOnly);
    if (isStatic && !token.startsWith("`")) imports.push({ name, isRequired: false });

    const isWholeArgument = tokenAt(-1) === "(" && [")", ","].includes(tokenAt(1));
    const isMethod = tokenAt(-3) === "." && tokenAt(-4) !== "module";
    if (isWholeArgument && !isMethod && ["import", "require"].includes(tokenAt(-2))) {
      imports.push({ name, isRequired: tokenAt(-2) === "require" });
    }
  }
  return imports;
}

/**
 * Splits source into tokens, without comments. A string, a regular expression and each piece of a template's text is
 * one token.
 */
function tokensOf(source: string): string[] {
  const tokens: string[] = [];
  /** For each open brace, whether it is a template's `${`. */
  const braces: boolean[] = [];
  let at = 0;

  function endOf(pattern: RegExp): number | undefined {
    pattern.lastIndex = at;
    return pattern.test(source) ? pattern.lastIndex : undefined;
  }

  /**
   * The end of a string or regular expression. `undefined` if it is not closed on its line, like an apostrophe in JSX.
   */
  function endOfLiteral(closing: string): number | undefined {
    let inClass = false;
    for (let index = at + 1; index < source.length && source[index] !== "\n"; index++) {
      const character = source[index];
      if (character === "\\") index++;
      else if (character === closing && !inClass) return index + 1;
      else if (closing === "/" && (character === "[" || character === "]")) inClass = character === "[";
    }
    return undefined;
  }

  /** A piece of template text ends at the closing backtick or at the next `${`. */
  function endOfTemplateText(): number {
    for (let index = at + 1; index < source.length; index++) {
      if (source[index] === "\\") index++;
      else if (source[index] === "`") return index + 1;
      else if (source.startsWith("${", index)) {
        braces.push(true);
        return index + 2;
      }
    }
    return source.length;
  }

  function endOfToken(): number | undefined {
    const character = source[at];
    if (character === "{") braces.push(false);
    if (character === "`" || (character === "}" && braces.pop())) return endOfTemplateText();
    if (character === '"' || character === "'") return endOfLiteral(character);
    if (character === "/" && expectsValue(tokens.at(-1) ?? ";")) return endOfLiteral("/");
    return endOf(word);
  }

  while (at < source.length) {
    const skipped = endOf(spaceOrComment);
    const end = skipped ?? endOfToken() ?? at + 1;
    if (skipped === undefined) tokens.push(source.slice(at, end));
    at = end;
  }
  return tokens;
}

/** Whether a slash after this token starts a regular expression instead of a division. */
function expectsValue(token: string): boolean {
  return /^[(,=:[!&|?{};+*%>~^-]$/.test(token) || token.endsWith("${") || wordsBeforeValue.test(token);
}
