import { unescape as percentDecode } from "node:querystring";
import { isJsonObject, type Json, type JsonObject } from "@reins/core";
import { isIdentifier } from "./sdk-tree.ts";

/** The named types of one file. */
export type Aliases = Map<string, string>;

interface TypeContext {
  indent: string;
  depth: number;
  /** Inside an object or an array, where TypeScript lets a type refer to itself. */
  nested: boolean;
}

/** A type's text, and the operator at its top, if any. */
interface Type {
  text: string;
  operator?: "|" | "&";
}

const maxDepth = 40;
const unknown: Type = { text: "unknown" };

/** The TypeScript type of a JSON Schema. What it cannot express is `unknown`. Each `$ref` is added to `aliases`. */
export function schemaType(root: JsonObject, title: string, indent: string, aliases: Aliases): string {
  const names = new Map<string, string>();
  const states = new Map<string, "open" | "done">();

  function nameOf(pointer: string): string {
    const known = names.get(pointer);
    if (known) return known;
    // The title ends in "input" or "output", so the name cannot be that of a global type.
    const words = `${title} ${pointer.split("/").slice(1).at(-1) ?? ""}`.match(/[A-Za-z0-9]+/g) ?? [];
    const stem = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
    const base = isIdentifier(stem) ? stem : `_${stem}`;
    let name = base;
    for (let count = aliases.size; aliases.has(name); count++) name = `${base}${count}`;
    names.set(pointer, name);
    aliases.set(name, "unknown");
    return name;
  }

  function define(pointer: string, depth: number): void {
    if (states.has(pointer)) return;
    states.set(pointer, "open");
    aliases.set(nameOf(pointer), typeOf(resolvePointer(root, pointer), { indent: "", depth, nested: false }).text);
    states.set(pointer, "done");
  }

  function reference(pointer: string, context: TypeContext): Type {
    if (resolvePointer(root, pointer) === undefined) return unknown;
    if (!context.nested) {
      // TypeScript refuses an alias that refers directly to itself.
      if (states.get(pointer) === "open") return unknown;
      define(pointer, context.depth);
    }
    return { text: nameOf(pointer) };
  }

  function typeOf(schema: Json | undefined, outer: TypeContext): Type {
    if (schema === false) return { text: "never" };
    if (!isJsonObject(schema) || outer.depth > maxDepth) return unknown;
    const context = { ...outer, depth: outer.depth + 1 };
    const each = (schemas: Json | undefined): Type[] => listOf(schemas).map((part) => typeOf(part, context));
    const parts = [ownType(schema, context), ...each(schema.allOf)];
    if (typeof schema.$ref === "string") parts.push(reference(schema.$ref, context));
    for (const options of [schema.anyOf, schema.oneOf]) {
      if (Array.isArray(options)) parts.push(union(each(options)));
    }
    const type = intersection(parts);
    return schema.nullable === true ? union([type, { text: "null" }]) : type;
  }

  function ownType(schema: JsonObject, context: TypeContext): Type {
    if (schema.const !== undefined) return { text: literal(schema.const) };
    if (Array.isArray(schema.enum)) return union(schema.enum.map((value) => ({ text: literal(value) })));
    const kind = schema.type ?? impliedType(schema);
    const inner = { ...context, nested: true };
    return union(
      [...new Set([kind].flat())].map((name) => {
        if (name === "object") return { text: objectType(schema, inner) };
        if (name === "array") return { text: arrayType(schema, inner) };
        if (name === "integer" || name === "number") return { text: "number" };
        return name === "string" || name === "boolean" || name === "null" ? { text: name } : unknown;
      }),
    );
  }

  function arrayType(schema: JsonObject, context: TypeContext): string {
    // Before draft 2020-12, a tuple was a list under `items`.
    const isOldTuple = Array.isArray(schema.items);
    const head = listOf(isOldTuple ? schema.items : schema.prefixItems);
    const tail = isOldTuple ? schema.additionalItems : schema.items;
    const rest = `${parenthesized(typeOf(tail, context))}[]`;
    if (head.length === 0) return rest;
    const minItems = typeof schema.minItems === "number" ? schema.minItems : 0;
    const items = head.map((item, at) => `${parenthesized(typeOf(item, context))}${at < minItems ? "" : "?"}`);
    const closed = tail === false || schema.maxItems === head.length;
    if (!closed) items.push(`...${rest}`);
    return `[${items.join(", ")}]`;
  }

  function objectType(schema: JsonObject, outer: TypeContext): string {
    const context = { ...outer, indent: `${outer.indent}  ` };
    const required = new Set(listOf(schema.required).filter((key) => typeof key === "string"));
    const properties = new Map(Object.entries(isJsonObject(schema.properties) ? schema.properties : {}));
    for (const key of required) if (!properties.has(key)) properties.set(key, true);
    const members = [...properties].map(([key, property]) => ({
      comment: docComment(propertyDoc(property), context.indent),
      text: `${memberName(key)}${required.has(key) ? "" : "?"}: ${typeOf(property, context).text}`,
    }));
    // Listed properties close the type unless the schema opens it, so that a misspelt key is an error.
    const others = schema.patternProperties ? true : schema.additionalProperties;
    if (members.length === 0) members.push({ comment: "", text: `[key: string]: ${typeOf(others, context).text}` });
    else if (others) members.push({ comment: "", text: "[key: string]: unknown" });

    const short = members.every(({ comment, text }) => comment === "" && text.length <= 60 && !text.includes("\n"));
    if (short && members.length <= 4) return `{ ${members.map(({ text }) => text).join("; ")} }`;
    const lines = members.map(({ comment, text }) => `${comment}${context.indent}${text};\n`);
    return `{\n${lines.join("")}${outer.indent}}`;
  }

  const { text } = typeOf(root, { indent, depth: 0, nested: true });
  // Defining one alias may add more to `names`. A map's iterator visits those too.
  for (const pointer of names.keys()) define(pointer, 0);
  return text;
}

export function memberName(key: string): string {
  // Unquoted, `new` would declare a constructor.
  return isIdentifier(key) && key !== "new" ? key : literal(key);
}

/** A doc comment that ends in a line break, or "" for empty text. */
export function docComment(text: string, indent: string): string {
  const lines = text
    .trim()
    .replaceAll("*/", "*\\/")
    .split(/\r\n|[\r\n\u2028\u2029]/)
    .map((line) => line.replace(/\p{Cc}/gu, " "));
  if (lines.length === 1) return lines[0] ? `${indent}/** ${lines[0]} */\n` : "";
  const body = lines.map((line) => `${indent} * ${line}`.trimEnd());
  return `${indent}/**\n${body.join("\n")}\n${indent} */\n`;
}

/** The type that the keywords of a schema without `type` point to. */
function impliedType(schema: JsonObject): "object" | "array" | null {
  if (schema.properties ?? schema.additionalProperties ?? schema.required) return "object";
  return (schema.items ?? schema.prefixItems) ? "array" : null;
}

function propertyDoc(schema: Json): string {
  if (!isJsonObject(schema)) return "";
  const tags = ["default", "format", "pattern", "minimum", "maximum"]
    // zod bounds every integer by the safe range, which tells a reader nothing.
    .filter((tag) => schema[tag] !== undefined && Math.abs(Number(schema[tag])) !== Number.MAX_SAFE_INTEGER)
    .map((tag) => `@${tag} ${JSON.stringify(schema[tag])}`);
  return [typeof schema.description === "string" ? schema.description : "", ...tags].join(" ");
}

function literal(value: Json): string {
  return JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function parenthesized({ text, operator }: Type): string {
  return operator ? `(${text})` : text;
}

function union(types: Type[]): Type {
  if (types.some(({ text }) => text === unknown.text)) return unknown;
  const texts = [...new Set(types.map(({ text }) => text))];
  return texts.length > 1 ? { text: texts.join(" | "), operator: "|" } : (types[0] ?? { text: "never" });
}

function intersection(types: Type[]): Type {
  const known = types.filter(({ text }) => text !== unknown.text);
  // A bare `type: "object"` beside a union or a reference would only let misspelt keys through.
  const specific = known.filter(({ text }) => text !== "{ [key: string]: unknown }");
  if (specific.length > 1) return { text: specific.map(parenthesized).join(" & "), operator: "&" };
  return specific[0] ?? known[0] ?? unknown;
}

/** Follows a JSON Pointer within the schema. Nothing outside it is ever fetched. */
function resolvePointer(root: JsonObject, pointer: string): Json | undefined {
  if (pointer !== "#" && !pointer.startsWith("#/")) return undefined;
  let found: Json | undefined = root;
  for (const part of pointer.split("/").slice(1)) {
    const key = percentDecode(part).replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof found !== "object" || found === null || !Object.hasOwn(found, key)) return undefined;
    found = Reflect.get(found, key);
  }
  return found;
}
