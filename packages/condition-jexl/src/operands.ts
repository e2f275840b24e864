import type { ConditionScope, Json } from "@reins/core";

const quoted = /'(?:\\'|[^'])*'|"(?:\\"|[^"])*"/g;
const template = /\{\{([^{}]+)\}\}/g;
const quotedOrTemplate = new RegExp(`${quoted.source}|${template.source}`, "g");
const decimal = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const keywords = new Map<string, Json>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** Maps each name that replaced a `{{ path }}` template to that path. */
export type Operands = ReadonlyMap<string, string>;

/** Swaps each `{{ path }}` outside quotes for a name, so that a value is never parsed as part of the expression. */
export function extractOperands(expression: string): { source: string; operands: Operands } {
  let prefix = "$operand";
  while (expression.includes(prefix)) prefix += "_";
  const operands = new Map<string, string>();
  const source = expression.replace(quotedOrTemplate, (match, path: string | undefined) => {
    if (path === undefined) return match;
    const name = `${prefix}${operands.size}`;
    operands.set(name, path.trim());
    return ` ${name} `;
  });
  return { source, operands };
}

export function withoutStrings(source: string): string {
  return source.replace(quoted, '""');
}

/** The value of a template outside quotes. Text that spells a number, a boolean or null is read as one. */
export function operandValue(value: Json | undefined): Json {
  if (typeof value !== "string") return value ?? null;
  const text = value.trim();
  const keyword = keywords.get(text);
  if (keyword !== undefined) return keyword;
  return decimal.test(text) ? Number(text) : text;
}

export function templatePaths(text: string): string[] {
  return Array.from(text.matchAll(template), ([, path = ""]) => path.trim());
}

/** Inside quotes, a template is filled as text. */
export function fillText(text: string, scope: ConditionScope): string {
  return text.replace(template, (_, path: string) => {
    const value = scope.template(path.trim()) ?? "";
    return typeof value === "string" ? value.trim() : JSON.stringify(value);
  });
}
