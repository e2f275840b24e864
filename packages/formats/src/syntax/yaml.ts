import type { Problem } from "@reins/core";
import type { CST, Document, ParsedNode, YAMLError, YAMLMap } from "yaml";
import { limits } from "../limits.ts";
import { error, type Path, quote } from "../problems.ts";
import { positionsIn, unreadable } from "../text.ts";
import { type OffsetTree, type Parsed, type RespelledNumber, repeatedKey, tooDeep } from "./parsed.ts";
import { keepFirstErrors, refuseTooManyValues } from "./yaml-size.ts";

type Library = typeof import("yaml");

const templateHint = 'Put the whole value in quotes: "{{ name }}".';
const colonHint = 'Check the indentation, and put a value that contains ": " in quotes.';
const tagHint = 'Put a value that starts with "!" in quotes.';
const hints: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BLOCK_AS_IMPLICIT_KEY: colonHint,
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that each key is followed by ": ".',
  BAD_DQ_ESCAPE: "Double each backslash, or use single quotes.",
  TAG_RESOLVE_FAILED: tagHint,
};

export async function parseYaml(text: string): Promise<Parsed> {
  const yaml = await import("yaml");
  refuseTooManyValues(yaml, text);
  // The library's own check for repeated keys, and its alias look-up, take quadratic time.
  const composer = new yaml.Composer({ uniqueKeys: false, schema: "core", resolveKnownTags: false });
  keepFirstErrors(composer);

  let found: Document.Parsed | undefined;
  for (const document of composer.compose(tokensOf(yaml, text))) {
    refuseSyntaxErrors(document, text);
    if (!document.contents || document.contents.range[0] === document.contents.range[1]) continue;
    if (found) {
      const position = positionsIn(text)(document.range[0]);
      throw unreadable("The file holds more than one YAML document.", "Give each its own file.", position);
    }
    found = document;
  }
  if (!found?.contents) return { value: undefined, offsets: { offset: 0 }, problems: [] };
  return convert(yaml, found.contents, text);
}

/** Drives the library's parser by hand, to stop at the first error or at the nesting limit. */
function* tokensOf(yaml: Library, text: string): Generator<CST.Token> {
  const parser = new yaml.Parser();
  for (const lexeme of new yaml.Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    if (parser.stack.length > limits.nesting + 2) throw tooDeep(positionsIn(text)(parser.offset));
  }
  yield* parser.end();
}

/** Reports only the first error, since the rest mostly follow from it. */
function refuseSyntaxErrors(document: Document.Parsed, text: string): void {
  // The library only warns of an unknown tag, and drops its text.
  const unknownTags = document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED");
  const [first] = [...document.errors, ...unknownTags].sort((a, b) => a.pos[0] - b.pos[0]);
  if (!first) return;
  const position = positionsIn(text)(first.pos[0]);
  const line = text.split("\n", position.line).at(-1) ?? "";
  const valueStartsWithTemplate = /^[^"']*[:-] +\{\{/.test(line);
  const templateInFlowMap = /[{,] *\w+: [^"',]*\{\{/.test(line.slice(0, 1000));
  if (valueStartsWithTemplate || templateInFlowMap) {
    throw unreadable("YAML reads an unquoted {{ as the start of a map.", templateHint, position);
  }
  const code = /^ *\t/.test(line) ? "TAB_AS_INDENT" : first.code;
  const reason = code === "TAB_AS_INDENT" ? "a tab is used for indentation" : first.message.slice(0, 200);
  throw unreadable(`Invalid YAML: ${reason}.`, hints[code] ?? "Check the indentation and quotes here.", position);
}

/** Turns the library's nodes into plain data and offsets, with aliases and merges expanded. */
function convert(yaml: Library, root: ParsedNode, text: string): Parsed {
  const positionOf = positionsIn(text);
  const problems: Problem[] = [];
  const anchors = new Map<string, { value: unknown; offsets: OffsetTree }>();
  const numbers: RespelledNumber[] = [];
  let mergedValues = 0;

  function read(node: ParsedNode | null, offsets: OffsetTree, path: Path): unknown {
    if (!node) return null;
    if (yaml.isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) {
        const message = `The alias ${quote(`*${node.source}`)} has no finished anchor before it.`;
        throw unreadable(message, 'Put a value that starts with "*" in quotes.', positionOf(node.range[0]));
      }
      offsets.children = target.offsets.children;
      return target.value;
    }
    if (node.tag === "!") {
      // Left alone, `when: ! done` would read as `done`.
      throw unreadable('YAML drops an unquoted "!".', tagHint, positionOf(node.range[0]));
    }
    const value = readContent(node, offsets, path);
    if (typeof value === "number" && yaml.isScalar(node) && node.source !== String(value)) {
      numbers.push({ path, written: node.source, value, position: positionOf(node.range[0]) });
    }
    if (node.anchor) anchors.set(node.anchor, { value, offsets });
    return value;
  }

  function readContent(node: ParsedNode, offsets: OffsetTree, path: Path): unknown {
    if (yaml.isMap(node)) return readMap(node, offsets, path);
    if (!yaml.isSeq(node)) return yaml.isScalar(node) ? node.value : null;
    offsets.children = new Map();
    return node.items.map((item, index) => {
      const child = { offset: (item.range ?? node.range)[0] };
      offsets.children?.set(index, child);
      return read(item, child, [...path, index]);
    });
  }

  function readMap(node: YAMLMap.Parsed, offsets: OffsetTree, path: Path): unknown {
    const children = new Map<string | number, OffsetTree>();
    const own: [string, unknown][] = [];
    const inherited: [string, unknown][][] = [];
    offsets.children = children;
    for (const { key, value } of node.items) {
      const child = { offset: (key?.range ?? node.range ?? [offsets.offset])[0] };
      if (!yaml.isScalar(key)) {
        const problem = text.startsWith("{{", child.offset - 1)
          ? error(path, "YAML reads an unquoted {{ as the start of a map.", templateHint)
          : error(path, "A key must be plain text.", "Put it in quotes.");
        problems.push({ ...problem, ...positionOf(node.range?.[0] ?? child.offset) });
        // A placeholder, so that the schema does not report the same mistake as a wrong type.
        return "unquoted";
      }
      const name = typeof key.value === "string" ? key.value : key.source;
      if (name === "<<" && key.type === "PLAIN") {
        for (const base of [read(value, child, path)].flat()) inherited.push(entriesToMerge(base, child));
        continue;
      }
      const first = children.get(name);
      if (first) problems.push(repeatedKey([...path, name], positionOf(first.offset), positionOf(child.offset)));
      children.set(name, child);
      own.push([name, read(value, child, [...path, name])]);
    }
    return Object.fromEntries([...inherited.reverse().flat(), ...own]);
  }

  function entriesToMerge(base: unknown, { offset }: OffsetTree): [string, unknown][] {
    if (typeof base !== "object" || base === null || Array.isArray(base)) {
      throw unreadable("Only a map can be merged with <<.", "Give it the alias of a map.", positionOf(offset));
    }
    const entries = Object.entries(base);
    mergedValues += entries.length + 1;
    if (mergedValues <= limits.values) return entries;
    throw unreadable(`Merges expand to more than ${limits.values} values.`, "Use fewer aliases.", positionOf(offset));
  }

  const offsets = { offset: root.range[0] };
  return { value: read(root, offsets, []), offsets, problems, numbers };
}
