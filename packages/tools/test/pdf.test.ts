import { truncateSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { pdfOf, textPage } from "./pdf-file.ts";
import { workspaceWith } from "./support.ts";

vi.setConfig({ testTimeout: 120_000 });

test("a model reads a PDF's text, page by page and from any line, and a step is refused", async () => {
  const { show } = workspaceWith({
    report: pdfOf([textPage("Total: 42", "Due in May"), deflateSync(""), textPage("End")]),
  });
  expect((await show("read", { path: "report" })).split("\n")).toEqual([
    "1|[Page 1 of 3]",
    "2|Total: 42",
    "3|Due in May",
    "4|[Page 2 of 3]",
    "5|[It has no text. Pictures and scans are not read.]",
    "6|[Page 3 of 3]",
    "7|End",
  ]);
  expect(await show("read", { path: "report", offset: 3, limit: 1 })).toMatch(/^3\|Due in May\n.*"offset":4/);
  await expect(show("read", { path: "report" }, { exact: true })).rejects.toMatchObject({ code: "NOT_UTF8" });
});

test("a damaged PDF and one that is too large are named as such, and a read can be cancelled", async () => {
  const { at, show } = workspaceWith({ damaged: "%PDF-1.4\nnothing", large: "%PDF-1.4\n" });
  truncateSync(at("large"), 33 * 1024 * 1024);
  await expect(show("read", { path: "damaged" })).rejects.toThrow("The PDF damaged cannot be read: Invalid PDF");
  await expect(show("read", { path: "large" })).rejects.toMatchObject({ code: "FILE_TOO_LARGE" });
  const signal = AbortSignal.abort(new Error("Stopped."));
  await expect(show("read", { path: "damaged" }, { signal })).rejects.toThrow("Stopped.");
});

test("a small PDF that unpacks to gigabytes ends at the limit on memory", async () => {
  // Each pair of bytes stands for 128 spaces.
  const runs = Buffer.alloc(32 * 1024 * 1024, Buffer.from([129, 32]));
  const { show } = workspaceWith({ packed: pdfOf([deflateSync(runs)], "[/FlateDecode /RunLengthDecode]") });
  await expect(show("read", { path: "packed" })).rejects.toThrow("needs over 512 MiB of memory");
});
