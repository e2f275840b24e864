import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fileStore } from "@reins/store-file";
import { sqliteStore } from "@reins/store-sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { seeded } from "../support/choices.ts";
import { project } from "../support/cli.ts";
import { echo, manifest, prompt, testHost } from "../support/host.ts";

function bytesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join("");
}

test.each(["sqlite", "file"])("a pruned run's prompts, blobs and answers are gone from a %s store", async (kind) => {
  const folder = project();
  const { host, run, resume } = await testHost(echo, { store: `${kind}:${join(folder, "runs")}` });
  for (const tenant of ["kept", "gone"]) {
    const mark = `private-${tenant}`;
    const steps = [prompt("long", mark.repeat(3000)), { id: "sign", type: "approval", prompt: mark }];
    const { runId, approvals } = await run(manifest(steps, { name: mark }), { principal: { id: mark, tenant } });
    await host.approve(approvals[0].id, { note: mark });
    await resume(runId);
  }
  expect(bytesIn(folder)).toContain("private-gone");
  await host.forTenant("gone").prune({ olderThanMs: 0 });
  expect(bytesIn(folder).includes("private-gone")).toBe(false);
  expect((await host.replay("last")).matches).toBe(true);
});

test.each([1, 2, 3])("SQLite keeps no copy of rows that were moved between pages (seed %i)", async (seed) => {
  const { below, pick } = seeded(seed);
  const folder = project();
  const store = sqliteStore(join(folder, "runs.db"));
  onTestFinished(() => store.close());
  const textOf = (id) => `<${id}>`.repeat(1 + below(60));
  const runs = [];
  for (let number = 0; number < 16; number++) {
    const id = `r${number}`;
    const first = { position: 0, records: [], state: { status: "running", pending: [] } };
    const lease = await store.create({ id, name: textOf(id), createdAt: number }, { holder: "h", ttlMs: 1 }, first);
    runs.push({ id, lease, length: 0 });
  }
  for (let count = 0; count < 400; count++) {
    const run = pick(runs);
    await store.append(run.lease, { position: run.length++, records: [textOf(run.id)] });
  }
  while (runs.length > 0) {
    const removed = Array.from({ length: 4 }, () => runs.splice(below(runs.length), 1)[0]);
    for (const { id } of removed) await store.remove(id);
    await store.purge();
    const bytes = bytesIn(folder);
    expect(removed.filter(({ id }) => bytes.includes(`<${id}>`)).map(({ id }) => id)).toEqual([]);
    for (const { id, length } of runs) expect(await store.read(id)).toHaveLength(length);
  }
});

test("a prune that a reader holds up says so, and the next one finishes it", { timeout: 30_000 }, async () => {
  const folder = project();
  const { host, run } = await testHost(echo, { store: `sqlite:${join(folder, "runs.db")}` });
  await run(manifest([prompt("a", "x")], { name: "private-gone" }));
  const reader = new DatabaseSync(join(folder, "runs.db"));
  reader.exec("BEGIN; SELECT * FROM runs");
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  expect(await host.prune({ olderThanMs: 0 })).toHaveLength(1);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("may still have text")]]);
  reader.close();
  expect(await host.prune({ olderThanMs: 0 })).toEqual([]);
  expect(bytesIn(folder).includes("private-gone")).toBe(false);
});

test("a large store is not rewritten while a run is going", { timeout: 60_000 }, async () => {
  const store = sqliteStore(join(project(), "runs.db"));
  onTestFinished(() => store.close());
  const first = { position: 0, records: [], state: { status: "running", pending: [] } };
  const claim = { holder: "h", ttlMs: 60_000 };
  const blobs = new Map([["large", new Uint8Array(129 * 1024 * 1024)]]);
  const lease = await store.create({ id: "going", name: "", createdAt: 0 }, claim, { ...first, blobs });
  await store.create({ id: "old", name: "", createdAt: 0 }, claim, { ...first, release: true });
  await store.remove("old");
  await expect(store.purge()).rejects.toThrow("too large to rewrite");
  await store.append(lease, { position: 0, records: [], release: true });
  await store.purge();
});

test("a prune clears what a crashed removal left in a file store", async () => {
  const folder = project();
  const { host, run } = await testHost(echo, { store: fileStore(folder) });
  await run(manifest([prompt("a", "private-gone".repeat(3000))]));
  const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  rmSync(files.find((file) => file.endsWith(".journal")));
  expect(bytesIn(folder)).toContain("private-gone");
  await host.prune({ olderThanMs: 0 });
  expect(bytesIn(folder)).toBe("");
});
