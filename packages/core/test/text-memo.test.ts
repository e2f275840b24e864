import * as fc from "fast-check";
import { expect, test } from "vitest";
import { textMemo } from "../src/text-memo.ts";

test("a value is computed again only if its text is too long, or not among the latest", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom("", "a", "b", "c", "d", "long"), { maxLength: 60 }), (texts) => {
      const memo = textMemo({ size: 3, longest: 2 });
      const kept = [];
      for (const text of texts) {
        let computed = false;
        const value = memo(text, () => {
          computed = true;
          return `<${text}>`;
        });
        expect(value).toBe(`<${text}>`);
        expect(computed).toBe(!kept.slice(-3).includes(text));
        if (computed && text !== "long") kept.push(text);
      }
    }),
    { seed: 1 },
  );
});

test("a failure is not remembered", () => {
  const memo = textMemo();
  expect(() => memo("a", () => JSON.parse("{"))).toThrow();
  expect(memo("a", () => 1)).toBe(1);
});
