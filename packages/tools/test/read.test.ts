import { execFileSync } from "node:child_process";
import { truncateSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { workspaceWith } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });

async function readAll(call, input, maxBytes, overrides) {
  let text = "";
  for (let next = input; next; ) {
    const page = await call("read", next, overrides);
    expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(maxBytes);
    text += page.text ?? page;
    next = page.next;
  }
  return text;
}

test("a file that fits is a plain string, and a range of lines is a page", async () => {
  const { call } = workspaceWith({ a: "one\ntwo\nthree\n", empty: "" });
  expect(await call("read", { path: "a" })).toBe("one\ntwo\nthree\n");
  expect(await call("read", { path: "empty" })).toBe("");
  const page = await call("read", { path: "a", offset: 2, limit: 1 });
  expect(page).toMatchObject({ text: "two\n", firstLine: 2, lastLine: 2 });
  expect(await call("read", page.next)).toEqual({ text: "three\n", totalBytes: 14, note: "This is the last page." });
  await expect(call("read", { path: "a", offset: 4 })).rejects.toThrow("3 line(s)");
});

test("a single line of 24 MB is read whole, a bounded page at a time", async () => {
  const line = "0123456789é".repeat(2_000_000);
  const { call } = workspaceWith({ line });
  expect((await readAll(call, { path: "line" }, 30_000)) === line).toBe(true);
});

test("the pages of any artifact join up to its text and stay under the limit", async () => {
  const { call, tool } = workspaceWith({}, { maxOutputBytes: 300 });
  expect(await tool("read").inspect({ path: "artifact:a" })).toEqual({});
  const texts = fc.string({
    unit: fc.constantFrom("a", "word ", "\n", '"', "\u0001", "é", "😀"),
    maxLength: 900,
    size: "max",
  });
  const property = fc.asyncProperty(
    texts,
    fc.option(fc.integer({ min: 1, max: 50 }), { nil: undefined }),
    async (text, limit) => {
      const readArtifact = async (id) => (id === "a" ? new TextEncoder().encode(text) : undefined);
      expect(await readAll(call, { path: "artifact:a", limit }, 300, { readArtifact })).toBe(text);
    },
  );
  await fc.assert(property, { seed: 1 });
  await expect(call("read", { path: "artifact:b" })).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
});

test("a file too large for memory is paged", async () => {
  const { call, at } = workspaceWith({ big: "line\n".repeat(10_000) });
  truncateSync(at("big"), 2 ** 36);
  expect(await call("read", { path: "big", limit: 1 })).toMatchObject({ text: "line\n", totalBytes: 2 ** 36 });
});

test("an image is media, and other binary files are described", async () => {
  const png = Buffer.from("89504e470d0a1a0a0000", "hex");
  const { run, call } = workspaceWith({ picture: png, program: Buffer.from([1, 0, 2]) });
  expect((await run("read", { path: "picture" })).media).toEqual([
    { type: "image", mediaType: "image/png", data: png.toString("base64") },
  ]);
  expect(await call("read", { path: "program" })).toMatchObject({ binary: true, totalBytes: 3 });
});

test("pipes, devices and missing files are refused, and so is a folder as a value", async () => {
  const { call, at } = workspaceWith();
  execFileSync("mkfifo", [at("pipe")]);
  await expect(call("read", { path: "." }, { exact: true })).rejects.toMatchObject({ code: "NOT_A_FILE" });
  for (const path of ["pipe", "/dev/null"]) {
    await expect(call("read", { path })).rejects.toMatchObject({ code: "NOT_A_FILE" });
  }
  await expect(call("write", { path: "pipe", content: "" })).rejects.toMatchObject({ code: "NOT_A_FILE" });
  await expect(call("read", { path: "absent" })).rejects.toThrow("absent does not exist.");
});

test("a model that reads a folder gets its entries, ignored ones too, but none that is protected", async () => {
  const files = { ".env": "", ".gitignore": "out", "out/a": "", "secrets/key": "", ".reins/db": "", "two\nlines": "" };
  const { show } = workspaceWith(files);
  expect(await show("read", { path: "." })).toBe('[. is a folder:]\n.gitignore\nout/\n"two\\nlines"');
  expect(await show("read", { path: "secrets" })).toBe("[secrets is a folder, with nothing to list.]");
  expect(await show("read", { path: ".", offset: 2, limit: 1 })).toBe(
    '[. is a folder:]\nout/\n[Cut after entry 2 of 3. Go on with read {"path":".","offset":3}.]',
  );
  await expect(show("read", { path: ".", offset: 4 })).rejects.toThrow("past the end");
});
