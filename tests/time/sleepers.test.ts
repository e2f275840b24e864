import { join } from "node:path";
import { memoryStore } from "@reins/store-memory";
import { sqliteStore } from "@reins/store-sqlite";
import { expect, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { manifest, testHost } from "../support/host.ts";

test.each([
  ["memory", () => memoryStore()],
  ["SQLite", () => sqliteStore(join(project(), "reins.db"))],
])("in %s, listing the approvals reads no run that only sleeps", async (_name, open) => {
  const store = open();
  const list = vi.spyOn(store, "list");
  const { host, run } = await testHost(undefined, { store });
  await run(manifest([{ id: "nap", type: "wait", for: "1d" }]));
  const { runId, approvals } = await run(manifest([{ id: "sign", type: "approval", prompt: "Ship?" }]));

  expect(await host.approvals()).toEqual(approvals);
  expect(await list.mock.results.at(-1).value).toMatchObject([{ id: runId }]);
});
