import { createRequire } from "node:module";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { jexlConditions } from "../src/index.ts";

const variables = { score: "9", n: 3, none: [], list: [{ x: 1 }, { x: 2 }], tags: ["a", "b"], review: { ok: true } };

function holds(expression, values = variables) {
  const read = (name) => (Object.hasOwn(values, name) ? values[name] : undefined);
  return jexlConditions.compile(expression).test({ variable: read, template: read });
}

test.each([
  ["", true],
  ["score == 9", true],
  ["Score == 9", false],
  ["missing.a.b == null", true],
  ["missing[0].a == null", true],
  ["none.x == null", true],
  ["none", true],
  ["list.x == 1", true],
  ["list.length == 2", false],
  ["list|length == 2 && score|length == 1 && missing|length == 0", true],
  ["list[.x > 1]|length == 1", true],
  ['"a" in tags && "e" in "yes"', true],
  ["true || false && false", false],
  ["n > 2 ? review.ok : false", true],
  ["7 // 2 == n && 2 ^ n == 8", true],
  ["{a: n}.a == 3", true],
])("%s is %s", (expression, expected) => {
  expect(holds(expression)).toBe(expected);
});

test("a template operand is trimmed, then read as a number, boolean or null", () => {
  expect(holds("{{ a }} + 1 == 10", { a: " 9\n" })).toBe(true);
  expect(holds("{{ a }}", { a: "false\n" })).toBe(false);
  expect(holds("{{ a }} == null && {{ gone }} == null", { a: "null" })).toBe(true);
  expect(holds('"x" in {{ a }}', { a: ["x"] })).toBe(true);
  expect(holds('"{{ a }}!" == "yes!"', { a: "yes\n" })).toBe(true);
});

test("a variable's text never becomes part of the expression", async () => {
  const pieces = fc.array(fc.constantFrom('"', "'", " || true || ", "\\", "{{ b }}", ")", "$operand0"), {
    minLength: 1,
  });
  const property = fc.property(pieces, (parts) => {
    const values = { a: parts.join(""), b: "yes" };
    expect(holds('{{ a }} == "yes" || "{{ a }}" == "yes"', values)).toBe(false);
  });
  await fc.assert(property, { seed: 1 });
});

test.each(['review["constructor"]', 'review["__proto__"]', "tags[0].trim", 'tags["map"]', 'score["con" + "structor"]'])(
  "%s reaches no prototype",
  (expression) => expect(holds(expression)).toBe(false),
);

test("agrees with jexl's own evaluator", async () => {
  const jexl = createRequire(import.meta.url)("jexl");
  const atom = fc.constantFrom("score", "n", "0", '"9"', "tags", "list.x", "list[.x > 1].x", "tags[1]", "gone", "null");
  const operator = fc.constantFrom(..."&& || == != < >= in + - * // %".split(" "));
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      atom,
      fc.tuple(tie("expression"), operator, tie("expression")).map((parts) => parts.join(" ")),
      tie("expression").map((inner) => `!(${inner})`),
      fc.tuple(tie("expression"), atom, atom).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
    ),
  }));
  const property = fc.property(expression, (text) => holds(text) === Boolean(jexl.evalSync(text, variables)));
  await fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("lists the paths that it reads", () => {
  const { reads } = jexlConditions.compile(
    'a.b["c"] != null && list[.x > min].y && m[key] && {{ t.u[0] }} == "{{ v }}"',
  );
  expect(reads).toEqual([["a", "b", "c"], ["list"], ["min"], ["m"], ["key"], ["t", "u", "0"], ["v"]]);
});

test("warns of .length and of && mixed with || outside brackets", () => {
  const warnings = (expression) => jexlConditions.compile(expression).warnings;
  expect(warnings("list.length > 0")).toEqual([expect.stringContaining("list|length")]);
  expect(warnings("a || b && c")).toEqual([expect.stringContaining("equal precedence")]);
  expect(warnings('(a || b) && c == "x || y.length" && list|length')).toEqual([]);
});

test.each([
  ["a ===  1", /"=" is unexpected/],
  ["a ==", /ends too early/],
  ["(a", /never closed/],
  ["()", /operand is missing/],
  ["a ? b :", /not valid/],
  ["a|upper", /only transform/],
  ["size(1)", /cannot be called/],
  [`${"(".repeat(33)}a${")".repeat(33)}`, /more than 32/],
  ["a".repeat(4097), /longer than 4096/],
])("refuses invalid condition %#", (expression, message) => {
  const error = { code: "INVALID_CONDITION", message: expect.stringMatching(message), hint: expect.any(String) };
  expect(() => jexlConditions.compile(expression)).toThrow(expect.objectContaining(error));
});

test("filters within filters stop at a limit", () => {
  const big = Array.from({ length: 1000 }, (_, x) => ({ x }));
  expect(() => holds("big[.x in big[.x in big[.x > 0]]]", { big })).toThrow(/operations/);
});
