import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseMarkdown } from "../page/data/markdown.ts";

const elementsOf = (nodes = []) =>
  nodes.flatMap((node) => (typeof node === "string" ? [] : [node, ...elementsOf(node.children)]));
const textOf = (nodes) =>
  nodes.map((node) => (typeof node === "string" ? node : (node.text ?? textOf(node.children)))).join("");

test("no text makes an element outside the list, or a link that is not to the web or to mail", () => {
  const pieces = fc.constantFrom(
    ...["[a](", "![a](", ")", "<", ">", "[a]: ", "[a]", "\n", "\n\n", "* ", "> ", "**", "`", "```", "|-|", "# "],
    ...[
      "javascript:x",
      "JaVa&#83;cript:x",
      "data:image/png;base64,AA",
      "//example.com",
      "#/inbox",
      "https://example.com",
    ],
    ...["<img src=x>", "<script>", "<a href='javascript:x'>", "[a](https://example.com)", "[a](javascript:x)"],
  );
  const allowed = /^(p|h\d|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|em|strong|s|a|code|code-block|br|hr)$/;
  let links = 0;
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 14 }), (parts) => {
      for (const { tag, href } of elementsOf(parseMarkdown(parts.join("")))) {
        expect(tag).toMatch(allowed);
        if (href === undefined) continue;
        expect(href).toMatch(/^(https:\/\/|mailto:)/);
        links++;
      }
    }),
    { seed: 18, numRuns: 1000 },
  );
  expect(links).toBeGreaterThan(50);
});

test("what is not drawn stays as text", () => {
  const text = "<b>x</b> &amp; [run](javascript:alert(1)) ![cat](https://example.com/c.png)";
  expect(textOf(parseMarkdown(text))).toBe(
    "<b>x</b> & [run](javascript:alert(1)) [image: cat, https://example.com/c.png]",
  );
});

test.each([
  ["too long", "a".repeat(50_001)],
  ["too many elements", "*a* ".repeat(10_000)],
  ["quotes too deep", `${"> ".repeat(10_000)}a`],
  ["lists too deep", `${"- ".repeat(30)}a`],
  ["emphasis too deep", `${"*a **a ".repeat(500)}b${" a** a*".repeat(500)}`],
  ["a table that fills itself in", `${"|a".repeat(2000)}\n${"|-".repeat(2000)}\n${"a\n".repeat(2000)}`],
])("text is left as it was written if it is %s", (_, text) => {
  expect(parseMarkdown(text)).toBeUndefined();
});

test.each(["[", "![[", "[a](<b", "[ (](", "*a_ ", "`a ``", "<a "])(
  "%s, repeated up to the limit, loses no text",
  (piece) => {
    const text = `${piece.repeat(49_000 / piece.length)} end`;
    const nodes = parseMarkdown(text);
    expect(nodes ? textOf(nodes) : text).toMatch(/ end$/);
  },
);
