import { readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { describeNearest } from "../src/files/nearest.ts";
import { workspaceWith } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });
const source = `import { tax } from "./tax.js";

export function total(items) {
	const sum = items.reduce((a, b) => a + b.price, 0);
	return sum + tax(sum);
}

export function count(items) {
	return items.length;
}
`;

/** What a list of edits means, written the simplest way. Undefined if one of them must fail. */
function expectedAfter(text, edits) {
  let result = text;
  for (const edit of edits) {
    const first = result.indexOf(edit.old);
    if (first < 0 || (!edit.all && result.lastIndexOf(edit.old) !== first)) return undefined;
    result = result.split(edit.old).join(edit.new);
  }
  return result;
}

test("a list of edits is applied in order, all or none", async () => {
  const { at, call } = workspaceWith();
  const unit = fc.constantFrom("a", "b", "é", "\n");
  const edit = fc.record({
    old: fc.string({ unit, minLength: 1, maxLength: 2 }),
    new: fc.string({ unit, maxLength: 3 }),
    all: fc.constantFrom(true, true, false),
  });
  const lists = fc.array(edit, { minLength: 1, maxLength: 4 });
  const seen = { applied: 0, failedLater: 0 };
  const property = fc.asyncProperty(fc.string({ unit, minLength: 8, maxLength: 16 }), lists, async (text, edits) => {
    writeFileSync(at("file"), text);
    const expected = expectedAfter(text, edits);
    const error = await call("edit", { path: "file", edits }).then(
      () => undefined,
      ({ code }) => code,
    );
    expect(readFileSync(at("file"), "utf8")).toBe(expected ?? text);
    expect(error).toEqual(expected === undefined ? expect.stringMatching(/^EDIT_/) : undefined);
    if (expected !== undefined && edits.length > 1) seen.applied++;
    if (expected === undefined && expectedAfter(text, edits.slice(0, 1)) !== undefined) seen.failedLater++;
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
  expect(Math.min(seen.applied, seen.failedLater)).toBeGreaterThan(10);
});

test("a list has one preview, one result and one note for recovery", async () => {
  const { at, tool, call, preview } = workspaceWith({ file: "a\r\nb\r\nb\r\n" });
  const input = {
    path: "file",
    edits: [
      { old: "a", new: "x\ny" },
      { old: "b", new: "z", all: true },
    ],
  };
  expect(await preview("edit", input)).toContain("@@ -1,3 +1,4 @@\n-a\r\n-b\r\n-b\r\n+x\r\n+y\r\n+z\r\n+z\r\n");
  expect(await preview("edit", { ...input, path: "unwritten" })).toMatch(/not exist.*-a\n\+x\n\+y\n.*-b\n\+z\n$/s);

  const saveNote = vi.fn();
  const output = await call("edit", input, { saveNote });
  expect(output.replacements).toBe(3);
  expect(saveNote).toHaveBeenCalledOnce();
  const recover = () => tool("edit").recover(input, saveNote.mock.lastCall[0]);
  expect(await recover()).toEqual({ output });
  writeFileSync(at("file"), "a\r\nb\r\nb\r\n");
  expect(await recover()).toBe("retry");
  writeFileSync(at("file"), "x\r\ny\r\nb\r\nb\r\n");
  expect(await recover()).toBe("unknown");
});

test.each([
  [{}, 'Give both "old" and "new"'],
  [{ old: "a" }, 'Give both "old" and "new"'],
  [{ edits: [] }, "edits"],
  [{ old: "a", new: "b", edits: [{ old: "a", new: "c" }] }, "Leave them out"],
  [{ all: true, edits: [{ old: "a", new: "c" }] }, "Leave them out"],
  [{ edits: Array(101).fill({ old: "a", new: "a" }) }, "100"],
])("arguments that are unclear are refused (%#)", async (input, message) => {
  await expect(
    workspaceWith()
      .tool("edit")
      .validate({ path: "file", ...input }),
  ).rejects.toThrow(message);
});

test("no edit of a list puts a mark in a file that holds a secret, and no error shows the secret", async () => {
  const before = `name = demo\ntoken = ${"x".repeat(385)}hunter2-hunter2\n`;
  const { at, call } = workspaceWith({ file: before });
  const context = { redact: (text) => text.replaceAll("hunter2-hunter2", "[redacted]") };
  const edits = [
    { old: "name", new: "title" },
    { old: "demo", new: "[redacted]" },
  ];
  await expect(call("edit", { path: "file", edits }, context)).rejects.toMatchObject({ code: "REDACTED_VALUE" });
  expect(readFileSync(at("file"), "utf8")).toBe(before);

  const old = `Token = ${"x".repeat(385)}`;
  const { message } = await call("edit", { path: "file", old, new: "" }, context).catch((error) => error);
  expect(message).toMatch(/\n2\|token = x+\[redact…/);
});

test.each([
  [
    { old: "  return sum + tax(sum);\n}" },
    "5|\treturn sum + tax(sum);\n6|}\nIt differs only in white space. The first line that differs is 5.",
  ],
  [
    { old: "function count(items) {\n\treturn items.size;" },
    "8|export function count(items) {\n9|\treturn items.length;\nThe first line that differs is 9.",
  ],
  [{ old: "a + b.prise" }, "nearest text is:\n4|\tconst sum"],
  [{ old: "9|\treturn items.length;" }, "Leave the line numbers"],
  [{ old: "export function size(items) {", new: "export function count(items) {" }, "may have been made"],
  [{ old: "SELECT * FROM orders" }, /^The text in "old" was not found in a\.js\.\nRead the file again/],
  [{ old: "export function" }, "occurs 2 times in a.js.\nIt starts on lines 3, 8."],
])("a failed edit says what to mend: %j", async (edit, expected) => {
  const { call } = workspaceWith({ "a.js": source.replaceAll("\n", "\r\n") });
  const { message, hint } = await call("edit", { path: "a.js", new: "x", ...edit }).catch((error) => error);
  expect(`${message}\n${hint}`).toMatch(expected);
});

test("a failure in a list names the edit, and says that none was made", async () => {
  const { call } = workspaceWith({ "a.js": source });
  const edits = [
    { old: "total", new: "gross" },
    { old: "export function total(items)", new: "" },
  ];
  await expect(call("edit", { path: "a.js", edits })).rejects.toThrow(
    /edits\[1\]\.old was not found.*None of the edits was made.*\n3\|export function gross/s,
  );
});

test("lines with one wrong character are found wherever they are", async () => {
  const lines = Array.from({ length: 60 }, (_, at) => `const v${at * 7919} = f${at * 104729}(${at * 31});`);
  const property = fc.property(fc.nat(54), fc.integer({ min: 1, max: 5 }), fc.nat(), (start, count, place) => {
    const meant = lines.slice(start, start + count).join("\n");
    const at = place % meant.length;
    const nearest = describeNearest(lines.join("\n"), `${meant.slice(0, at)}#${meant.slice(at)}`, undefined);
    expect(nearest).toContain(`The nearest text is:\n${start + 1}|`);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.for(["\uFEFFhello\r\n", "hello\r\n"])(
  "UTF-16 %j is not edited, and grep says that it was not searched",
  async (text) => {
    for (const bytes of [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
      const { call, at } = workspaceWith({ a: bytes });
      await expect(call("edit", { path: "a", old: "h", new: "ab" })).rejects.toMatchObject({ code: "NOT_UTF8" });
      expect(readFileSync(at("a"))).toEqual(bytes);
      expect((await call("grep", { pattern: "hello", path: "a" })).note).toContain("not searched");
      expect(await call("grep", { pattern: "hello" })).toEqual({ matches: [] });
    }
  },
);
