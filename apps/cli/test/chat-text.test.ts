import { stripVTControlCharacters } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createFoldedText } from "../src/chat/folded-text.ts";
import { createMarkdownStream } from "../src/chat/markdown.ts";

const pieces = ["```", "~~~", "`", "**", "*", "_", "# ", "- ", "> ", "|", "[a](b)", "\\", " ", "word", "😀", "&#27;"];
const controls = ["\n", "\r\n", "\r", "\t", "\x1b[2J", "\x9b", "\x07", "\u202e", "⏎", "[Pasted text #1, 1 line]"];
const chunks = fc.array(fc.constantFrom(...pieces, ...controls), { maxLength: 40 });

function render(parts: string[], width = 20): string[] {
  const markdown = createMarkdownStream(() => width);
  return [...parts.flatMap((part) => markdown.write(part)), ...markdown.end()];
}

test("Markdown looks the same however it arrives, keeps every word, and lets no control character through", async () => {
  const property = fc.property(chunks, (parts) => {
    const whole = parts.join("");
    const rows = render([whole]);
    expect(render(whole.split(""))).toEqual(rows);
    expect(rows.join("").split("word").length).toBe(whole.split("word").length);
    // Without a terminal there are no styles, so any escape would be the text's own.
    if (!process.stderr.isTTY) expect(rows.join("")).not.toMatch(/[^\P{Cc}\t]|\u202e/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("code, names and addresses are shown as they were written", () => {
  const lines = [
    "a_b_c and 2 * 3 * 4",
    "[docs](https://example.com)",
    "````md",
    "```",
    "# **kept**",
    "````",
    "<b>x</b>",
  ];
  const shown = render([[...lines, "# **styled**"].join("\n")], 80).map(stripVTControlCharacters);
  expect(shown).toEqual([...lines, "styled"]);
});

test("whatever is pasted folds to one plain line, and unfolds to itself", async () => {
  const property = fc.property(fc.array(chunks, { maxLength: 3 }), (pastes) => {
    const { fold, unfold } = createFoldedText();
    const texts = pastes.map((parts) => parts.join(""));
    const line = texts.map(fold).join(" ");
    expect(line).not.toMatch(/\p{Cc}/u);
    expect(unfold(line)).toBe(texts.join(" "));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
