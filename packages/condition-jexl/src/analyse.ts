import type { Condition } from "@reins/core";
import { absentNames } from "./evaluate.ts";
import { type Operands, templatePaths, withoutStrings } from "./operands.ts";
import type { Node } from "./parser.ts";

const maxNesting = 32;
const lengthWarning = "In JEXL, .length on a list reads its first item, not its size. Write list|length.";
const precedenceWarning = "In JEXL, && and || have equal precedence and apply left to right. Add brackets.";

/** Checks the brackets, which the syntax tree does not keep, and returns warnings. jexl would accept an unclosed one. */
export function checkBrackets(source: string): string[] {
  const warnings = new Set<string>();
  // The last && or || inside the current brackets, and the same for each enclosing pair.
  const outer: (string | undefined)[] = [];
  let operator: string | undefined;
  for (const [token] of withoutStrings(source).matchAll(/&&|\|\||[()[\]{},?:]/g)) {
    if (token === "&&" || token === "||") {
      if (operator && operator !== token) warnings.add(precedenceWarning);
      operator = token;
    } else if (")]}".includes(token)) {
      operator = outer.pop();
    } else {
      if ("([{".includes(token)) outer.push(operator);
      if (outer.length > maxNesting) throw new Error(`brackets nest more than ${maxNesting} deep`);
      operator = undefined;
    }
  }
  if (outer.length > 0) throw new Error("a bracket is never closed");
  return [...warnings];
}

/** Lists the variable paths that a condition reads. Throws on what jexl parses but could not evaluate. */
export function analyse(root: Node, operands: Operands): Pick<Condition, "reads" | "warnings"> {
  const reads = new Map<string, string[]>();
  const warnings = new Set<string>();

  function read(path: string[]): void {
    reads.set(JSON.stringify(path), path);
  }

  /** `suffix` is the path that is then read from this node's value, such as `b.c` for the `a` of `a.b.c`. */
  function visit(node: Node | null | undefined, suffix: string[] = []): void {
    if (!node) throw new Error("an operand is missing");
    switch (node.type) {
      case "Literal":
        for (const path of templatePaths(String(node.value))) read(splitPath(path));
        break;
      case "Identifier": {
        const path = operands.get(node.value);
        if (path !== undefined && (node.from || node.relative)) throw new Error("a template cannot follow a dot");
        if (node.from) {
          if (node.value === "length") warnings.add(lengthWarning);
          visit(node.from, [node.value, ...suffix]);
        } else if (path !== undefined) {
          read([...splitPath(path), ...suffix]);
        } else if (!node.relative && !absentNames.has(node.value)) {
          read([node.value, ...suffix]);
        }
        break;
      }
      case "FilterExpression": {
        const key = literalKey(node.expr);
        visit(node.subject, key === undefined ? [] : [key, ...suffix]);
        visit(node.expr);
        break;
      }
      default:
        for (const child of childrenOf(node)) visit(child);
    }
  }

  visit(root);
  return { reads: [...reads.values()], warnings: [...warnings] };
}

function childrenOf(node: Exclude<Node, { type: "Literal" | "Identifier" | "FilterExpression" }>): Node[] {
  switch (node.type) {
    case "UnaryExpression":
      return [node.right];
    case "BinaryExpression":
      return [node.left, node.right];
    case "ConditionalExpression":
      return [node.test, node.consequent ?? [], node.alternate].flat();
    case "ArrayLiteral":
    case "ObjectLiteral":
      return Object.values(node.value);
    case "FunctionCall":
      if (node.pool === "transforms" && node.name === "length" && node.args.length === 1) return node.args;
      throw new Error(`"${node.name}" cannot be called; the only transform is value|length`);
  }
}

function literalKey(node: Node | null): string | undefined {
  if (node?.type !== "Literal" || typeof node.value === "boolean") return undefined;
  const key = String(node.value);
  return templatePaths(key).length === 0 ? key : undefined;
}

function splitPath(path: string): string[] {
  return path.split(/[.[\]]/).filter(Boolean);
}
