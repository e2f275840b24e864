// Programs and adapters depend on these types. After a change that is meant, run `npm run snapshots`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../../scripts/workspace.ts";
import { signaturesOf } from "./signatures.ts";

const releases = join(import.meta.dirname, "fixtures/api");

test("the stable API has the signatures that it did, and declares them itself", async () => {
  const { lines, leaks } = signaturesOf(repository);
  expect(leaks).toEqual([]);
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("snapshots/signatures.txt");
});

// If this fails, mend the code: never write a release's file again.
test.each(readdirSync(releases))("nothing in %s has been removed or changed", (file) => {
  const released = readFileSync(join(releases, file), "utf8").trimEnd().split("\n");
  const current = new Set(signaturesOf(repository, released).lines);
  expect(released.filter((line) => !current.has(line))).toEqual([]);
});
