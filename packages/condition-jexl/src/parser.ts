import { load } from "../load-jexl.cjs";

/** The syntax tree of jexl 2.3, which ships no types. */
export type Node =
  | { type: "Literal"; value: string | number | boolean }
  | { type: "Identifier"; value: string; from?: Node; relative?: boolean }
  | { type: "UnaryExpression"; right: Node }
  | { type: "BinaryExpression"; operator: string; left: Node; right: Node }
  | { type: "ConditionalExpression"; test: Node; consequent?: Node | null; alternate: Node }
  | { type: "FilterExpression"; subject: Node; expr: Node; relative: boolean }
  | { type: "ArrayLiteral"; value: Node[] }
  | { type: "ObjectLiteral"; value: Record<string, Node> }
  | { type: "FunctionCall"; name: string; pool: "functions" | "transforms"; args: Node[] };

interface Jexl {
  compile(expression: string): { _getAst(): Node };
  _grammar: { elements: Record<string, { eval(left: unknown, right: unknown): unknown }> };
}

let loaded: Jexl | undefined;

function jexl(): Jexl {
  if (loaded) return loaded;
  // Loaded on first use, and with `require`, since compiling a condition is synchronous.
  const library = load() as { Jexl: new () => Jexl };
  loaded = new library.Jexl();
  return loaded;
}

export function parse(expression: string): Node {
  return jexl().compile(expression)._getAst();
}

export function applyOperator(operator: string, left: unknown, right: unknown): unknown {
  return jexl()._grammar.elements[operator]?.eval(left, right);
}
