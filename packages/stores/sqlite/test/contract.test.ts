import { join } from "node:path";
import { storeSuite } from "@reins/testkit";
import { test } from "vitest";
import { testSharedSyncs } from "../../../../tests/support/shared-syncs.ts";
import { scratchFolder, testAcrossProcesses } from "../../../../tests/support/stores.ts";
import { sqliteStore } from "../src/index.ts";

const folder = scratchFolder();

for (const { name, run } of storeSuite({
  open: (name) => sqliteStore(join(folder, name)),
  shared: true,
  due: true,
  values: true,
}))
  test(name, run);

testAcrossProcesses({ kind: "sqlite", open: sqliteStore, locate: (name) => join(folder, name) });
testSharedSyncs({ kind: "sqlite", open: sqliteStore, locate: (name) => join(folder, name) });
