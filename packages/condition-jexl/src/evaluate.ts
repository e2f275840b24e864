import { type ConditionScope, isJsonObject, withinTime } from "@reins/core";
import { fillText, type Operands, operandValue } from "./operands.ts";
import { applyOperator, type Node } from "./parser.ts";

/** Filters within filters multiply, so a short condition could otherwise run for hours. */
const maxOperations = 5_000_000;
/** One operation, such as `in`, may itself go through a long value, so the count alone does not bound a filter. */
const maxFilterMs = 5000;

/** JEXL has no such literals: they work because no variable has these names. */
export const absentNames = new Set(["null", "undefined"]);

/** Evaluates as jexl does, except that only a value's own data can be read and a missing path never throws. */
export function evaluate(root: Node, operands: Operands, scope: ConditionScope): unknown {
  let operations = 0;
  let isFiltering = false;

  function variable(name: string): unknown {
    const path = operands.get(name);
    if (path !== undefined) return operandValue(scope.template(path));
    return absentNames.has(name) ? undefined : scope.variable(name);
  }

  function filter(list: unknown[], test: Node): unknown[] {
    const work = (): unknown[] => list.filter((element) => visit(test, element));
    // An inner filter runs within the outer filter's time limit.
    if (isFiltering) return work();
    isFiltering = true;
    const finished = withinTime(maxFilterMs, work);
    isFiltering = false;
    if (!finished) throw new Error(`a filter takes more than ${maxFilterMs / 1000} seconds`);
    return finished.value;
  }

  /** `item` is the element that a filter is testing, which a name with a leading dot reads from. */
  function visit(node: Node, item: unknown): unknown {
    operations++;
    if (operations > maxOperations) throw new Error(`it takes more than ${maxOperations} operations`);
    switch (node.type) {
      case "Literal":
        return typeof node.value === "string" ? fillText(node.value, scope) : node.value;
      case "Identifier": {
        if (!node.from) return node.relative ? ownProperty(item, node.value) : variable(node.value);
        const subject = visit(node.from, item);
        return ownProperty(Array.isArray(subject) ? subject[0] : subject, node.value);
      }
      case "UnaryExpression":
        return !visit(node.right, item);
      case "BinaryExpression": {
        const left = visit(node.left, item);
        if (node.operator === "&&") return left && visit(node.right, item);
        if (node.operator === "||") return left || visit(node.right, item);
        return applyOperator(node.operator, left, visit(node.right, item));
      }
      case "ConditionalExpression": {
        const test = visit(node.test, item);
        if (!test) return visit(node.alternate, item);
        return node.consequent ? visit(node.consequent, item) : test;
      }
      case "FilterExpression": {
        const subject = visit(node.subject, item);
        if (node.relative) return filter(asList(subject), node.expr);
        const key = visit(node.expr, item);
        if (typeof key === "boolean") return key ? subject : undefined;
        return ownProperty(subject, String(key));
      }
      case "ArrayLiteral":
        return node.value.map((element) => visit(element, item));
      case "ObjectLiteral":
        return Object.fromEntries(Object.entries(node.value).map(([key, value]) => [key, visit(value, item)]));
      case "FunctionCall":
        return lengthOf(node.args[0] && visit(node.args[0], item));
    }
  }

  return visit(root, undefined);
}

function ownProperty(subject: unknown, key: string): unknown {
  if (subject === undefined || subject === null) return undefined;
  return Object.getOwnPropertyDescriptor(subject, key)?.value;
}

function asList(subject: unknown): unknown[] {
  if (Array.isArray(subject)) return subject;
  return subject === undefined ? [] : [subject];
}

function lengthOf(value: unknown): number {
  if (typeof value === "string" || Array.isArray(value)) return value.length;
  return isJsonObject(value) ? Object.keys(value).length : 0;
}
