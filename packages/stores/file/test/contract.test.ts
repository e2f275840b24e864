import { join } from "node:path";
import { storeSuite } from "@reins/testkit";
import { test } from "vitest";
import { scratchFolder, testAcrossProcesses } from "../../../../tests/support/stores.ts";
import { fileStore } from "../src/index.ts";

const folder = scratchFolder();

for (const { name, run } of storeSuite({
  open: (name) => fileStore(join(folder, name)),
  shared: true,
  due: true,
  values: true,
}))
  test(name, run);

testAcrossProcesses({ kind: "file", open: fileStore, locate: (name) => join(folder, name) });
