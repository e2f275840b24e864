import { isBuiltin } from "node:module";

export interface Import {
  name: string;
  /** By `require`, which tries several endings. */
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
    const near = (offset: number): string => tokens[index + offset] ?? "";
    if (token === "import" || token === "export") isTypeOnly = near(1) === "type" && !["from", ","].includes(near(2));
    const name = quotedName.exec(token)?.[2];
    if (name === undefined || isBuiltin(name)) continue;
    const isStatic = near(-1) === "import" || (near(-1) === "from" && !isTypeOnly);
    if (isStatic && !token.startsWith("`")) imports.push({ name, isRequired: false });

    const isWholeArgument = near(-1) === "(" && [")", ","].includes(near(1));
    const isMethod = near(-3) === "." && near(-4) !== "module";
    if (isWholeArgument && !isMethod && ["import", "require"].includes(near(-2))) {
      imports.push({ name, isRequired: near(-2) === "require" });
    }
  }
  return imports;
}

/** Leaves out comments. A string, a regular expression and each piece of a template's text is one token. */
function tokensOf(source: string): string[] {
  const tokens: string[] = [];
  /** For each open brace, whether it is a template's `${`. */
  const braces: boolean[] = [];
  let at = 0;

  function endOf(pattern: RegExp): number | undefined {
    pattern.lastIndex = at;
    return pattern.test(source) ? pattern.lastIndex : undefined;
  }

  /** Nothing if it is not closed on its line, as with an apostrophe in JSX. */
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

/** Whether a slash after this token starts a regular expression, and is no division. */
function expectsValue(token: string): boolean {
  return /^[(,=:[!&|?{};+*%>~^-]$/.test(token) || token.endsWith("${") || wordsBeforeValue.test(token);
}
