import { limits } from "../limits.ts";
import type { Path } from "../problems.ts";
import { positionsIn, unreadable } from "../text.ts";
import { type OffsetTree, type Parsed, type RespelledNumber, tooDeep, valueCounter } from "./parsed.ts";

/** A comment, a string of any of the four kinds, a bare key, `[[`, or any other character. */
const tokens = /#.*|"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w-]+|\[\[|[^ \t]/g;
/** The same, but with a number or a date as one token. */
const valueTokens = new RegExp(`[-+]?\\d[\\w.:+-]*|${tokens.source}`, "g");

export async function parseToml(text: string): Promise<Parsed> {
  const { parse, TomlError } = await import("smol-toml");
  const offsets = findKeys(text);
  try {
    const value = parse(text, { maxDepth: limits.nesting });
    const numbers = findNumbers(text, offsets);
    return { value: Object.keys(value).length > 0 ? value : undefined, offsets, problems: [], numbers };
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const reason = cause.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const position = { line: cause.line, column: cause.column };
    throw unreadable(`Invalid TOML: ${reason}.`, "Check the quotes, brackets and keys here.", position);
  }
}

/**
 * Finds the offsets of the headers and keys, which the library does not keep. It runs before the library, which limits
 * neither the number of values nor the parts of a dotted key.
 */
function findKeys(text: string): OffsetTree {
  const root: OffsetTree = { offset: 0 };
  let table = root;
  let current = root;
  let state: "key" | "header" | "list header" | "value" = "key";
  let depth = 0;
  let dots = 0;
  let previous = "";
  const countValue = valueCounter();

  function childOf(parent: OffsetTree, key: string | number, offset: number): OffsetTree {
    const known = parent.children?.get(key);
    if (known) return known;
    countValue();
    const child = { offset };
    parent.children ??= new Map();
    parent.children.set(key, child);
    return child;
  }

  for (const { 0: token, index } of text.matchAll(tokens)) {
    // The parser stops at a string that never closes, and to scan on from one could take quadratic time.
    if (token === '"' || token === "'" || (token === '""' && text[index + 2] === '"')) break;
    // Each dot in a key of an inline table makes a table.
    if (token === "=" && state === "value") countValue(dots);
    if (token === ".") dots++;
    else if (previous !== ".") dots = 0;
    if (dots > limits.nesting) throw tooDeep(positionsIn(text)(index));
    previous = token;

    if (token === "\n" && depth === 0) {
      state = "key";
      current = table;
    } else if (state === "value") {
      if (token === "[" || token === "[[" || token === "{") depth += token.length;
      else if (token === "]" || token === "}") depth = Math.max(0, depth - 1);
      else if (token === ",") countValue();
    } else if (token === "[" || token === "[[") {
      state = token === "[" ? "header" : "list header";
      current = root;
    } else if (token === "]") {
      table = state === "list header" ? childOf(current, current.children?.size ?? 0, index) : current;
      state = "value";
    } else if (token === "=") {
      state = "value";
    } else if (token !== "." && !token.startsWith("#")) {
      // Under an array of tables, a key belongs to the last table.
      const lastItem = current.children?.get(current.children.size - 1);
      current = childOf(lastItem ?? current, token.replace(/^["']|["']$/g, ""), index);
    }
  }
  return root;
}

/** A number in an array or an inline table gets the path of the key of that array or table. */
function findNumbers(text: string, root: OffsetTree): RespelledNumber[] {
  const positionOf = positionsIn(text);
  const keys = keysUnder(root, []).sort((a, b) => a.offset - b.offset);
  const numbers: RespelledNumber[] = [];
  let keyIndex = 0;
  for (const { 0: written, index } of text.matchAll(valueTokens)) {
    const value = /^[-+]?\d/.test(written) ? Number(written.replaceAll("_", "")) : Number.NaN;
    if (Number.isNaN(value) || written === String(value)) continue;
    while ((keys[keyIndex + 1]?.offset ?? Infinity) <= index) keyIndex++;
    const { path = [], offset } = keys[keyIndex] ?? {};
    // A key can be made of digits too.
    if (offset !== index) numbers.push({ path, written, value, position: positionOf(index) });
  }
  return numbers;
}

function keysUnder({ children = new Map() }: OffsetTree, parentPath: Path): { path: Path; offset: number }[] {
  return [...children].flatMap(([key, child]) => {
    const path = [...parentPath, key];
    return [{ path, offset: child.offset }, ...keysUnder(child, path)];
  });
}
