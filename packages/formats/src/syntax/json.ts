import type { Problem, ReinsError } from "@reins/core";
import { limits } from "../limits.ts";
import { type Path, quote } from "../problems.ts";
import { positionsIn, unreadable } from "../text.ts";
import { type OffsetTree, type Parsed, type RespelledNumber, repeatedKey, tooDeep, valueCounter } from "./parsed.ts";

/** An object or array whose closing bracket has not been reached. */
interface OpenContainer {
  isArray: boolean;
  path: Path;
  offsets: OffsetTree;
  entries: [string | number, unknown][];
  /** The key whose value comes next. */
  key?: { name: string; offset: number };
}

const syntaxHint = "Check the commas, brackets and double quotes.";
const stringHint = "Close it on the same line, and write \\\\, \\n and \\t for those characters.";
const stringErrors = new Set(["UnexpectedEndOfString", "InvalidUnicode", "InvalidEscapeCharacter", "InvalidCharacter"]);
/** Such as the no-break spaces that indent text pasted from a page. The library allows only ordinary ones. */
const unusualSpaces = /[^\S \t\n]/g;

/**
 * JSON with comments and trailing commas. The value is built from the library's events, since its own `parse` hides
 * repeated keys and cannot be stopped at a limit.
 */
export async function parseJson(text: string): Promise<Parsed> {
  // Only Node can load its main file, and only a bundler can load its ES modules.
  const { visit, printParseErrorCode } = await import("jsonc-parser").catch(
    () => import("jsonc-parser/lib/esm/main.js") as never,
  );
  const positionOf = positionsIn(text);
  const countValue = valueCounter();
  const problems: Problem[] = [];
  const numbers: RespelledNumber[] = [];
  const open: OpenContainer[] = [];
  const rootOffsets: OffsetTree = { offset: 0 };
  let root: unknown;

  function syntaxError(expected: string, offset: number, hint = syntaxHint): ReinsError {
    const [start = ""] = text.slice(offset, offset + 20).split("\n");
    const found = offset < text.length ? quote(start) : "the end";
    return unreadable(`Invalid JSON: expected ${expected}, but found ${found}.`, hint, positionOf(offset));
  }

  /** Reads from the original text, where a string still has its unusual spaces. */
  function stringAt(offset: number, length: number): string {
    try {
      return JSON.parse(text.slice(offset, offset + length));
    } catch {
      throw syntaxError("a valid string", offset, stringHint);
    }
  }

  function nextPath(): Path {
    const parent = open.at(-1);
    return parent ? [...parent.path, nextKey(parent)] : [];
  }

  /** Checks the limits, and records where the value is. */
  function startValue(offset: number): OffsetTree {
    countValue();
    if (open.length > limits.nesting) throw tooDeep(positionOf(offset));
    const parent = open.at(-1);
    if (!parent) {
      rootOffsets.offset = offset;
      return rootOffsets;
    }

    const key = nextKey(parent);
    const offsets = { offset: parent.key?.offset ?? offset };
    parent.offsets.children ??= new Map();
    const first = parent.offsets.children.get(key);
    if (first) problems.push(repeatedKey(nextPath(), positionOf(first.offset), positionOf(offsets.offset)));
    parent.offsets.children.set(key, offsets);
    return offsets;
  }

  function finishValue(value: unknown): void {
    const parent = open.at(-1);
    if (!parent) {
      root = value;
      return;
    }
    parent.entries.push([nextKey(parent), value]);
    parent.key = undefined;
  }

  function openContainer(offset: number, isArray: boolean): void {
    open.push({ isArray, path: nextPath(), offsets: startValue(offset), entries: [] });
  }

  function closeContainer(): void {
    const { isArray, entries = [] } = open.pop() ?? {};
    finishValue(isArray ? entries.map(([, value]) => value) : Object.fromEntries(entries));
  }

  visit(
    text.replace(unusualSpaces, " "),
    {
      onObjectBegin: (offset) => openContainer(offset, false),
      onArrayBegin: (offset) => openContainer(offset, true),
      onObjectEnd: closeContainer,
      onArrayEnd: closeContainer,
      onObjectProperty(_name, offset, length) {
        const parent = open.at(-1);
        if (parent) parent.key = { name: stringAt(offset, length), offset };
      },
      onLiteralValue(value, offset, length) {
        startValue(offset);
        const written = text.slice(offset, offset + length);
        if (typeof value === "number" && written !== String(value)) {
          numbers.push({ path: nextPath(), written, value, position: positionOf(offset) });
        }
        finishValue(typeof value === "string" ? stringAt(offset, length) : value);
      },
      onError(code, offset) {
        const name = printParseErrorCode(code);
        if (stringErrors.has(name)) throw syntaxError("a valid string", offset, stringHint);
        throw syntaxError(expectedAt(name, open.at(-1)), offset);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return { value: root, offsets: rootOffsets, problems, numbers };
}

function nextKey({ key, entries }: OpenContainer): string | number {
  return key?.name ?? entries.length;
}

function expectedAt(errorName: string, parent: OpenContainer | undefined): string {
  switch (errorName) {
    case "ColonExpected":
      return '":"';
    case "CommaExpected":
      return parent?.isArray ? '"," or "]"' : '"," or "}"';
    case "CloseBraceExpected":
      return '"," or "}"';
    case "CloseBracketExpected":
      return '"," or "]"';
    case "EndOfFileExpected":
      return "the end";
    case "UnexpectedEndOfComment":
      return 'a comment that ends with "*/"';
    default:
      return parent && !parent.isArray && !parent.key ? "a key in double quotes" : "a value";
  }
}
