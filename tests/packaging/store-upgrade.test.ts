// Stores of format 1 become format 2 in place. `stored-runs.test.ts` then resumes the run that they hold.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileStore } from "@reins/store-file";
import { postgresStore } from "@reins/store-postgres";
import { sqliteStore } from "@reins/store-sqlite";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.ts";
import { hasPostgres, needs, startPostgres } from "../support/services.ts";
import { run } from "./installed.ts";
import { runId } from "./stored-run.ts";

const fixtures = join(import.meta.dirname, "fixtures/runs/0.1.0");

function copy(name) {
  const target = join(project(), name);
  cpSync(join(fixtures, name), target, { recursive: true });
  return target;
}

/** Each gives how to open the store, and something that shows whether it has been upgraded. */
const formats = {
  SQLite() {
    const file = copy("reins.db");
    // The header holds `user_version` at byte 60.
    return { open: () => sqliteStore(file), format: () => readFileSync(file).readUInt32BE(60) };
  },
  files() {
    const folder = copy("files");
    return { open: () => fileStore(folder), format: () => readdirSync(folder).length };
  },
  async Postgres() {
    const { url, stop } = await startPostgres();
    onTestFinished(stop);
    await run("psql", ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", join(fixtures, "postgres.sql"), url]);
    const version = () => run("psql", ["--no-psqlrc", "-Atc", "SELECT version FROM reins_format", url]);
    return { open: () => postgresStore(url), format: async () => Number((await version()).stdout) };
  },
};
const usable = Object.keys(formats).filter((name) => name !== "Postgres" || needs("Postgres", hasPostgres));

test.each(usable)("a store in %s is upgraded by writers that start together, and not by a reader", async (name) => {
  const { open, format } = await formats[name]();
  const reader = open();
  const [before] = await reader.list();
  const records = await reader.read(runId);
  await reader.close();
  expect(await format()).toBe(1);

  const stores = [open(), open(), open()];
  const dueIds = async (store) => (await store.due({ now: 1 })).map(({ id }) => id);
  expect(await Promise.all(stores.map(dueIds))).toEqual([[runId], [runId], [runId]]);
  const versions = await Promise.all(stores.map((store) => store.setValue({ key: "k", value: "1" }, undefined)));
  expect(versions.filter(Boolean)).toHaveLength(1);
  const [store] = stores;
  expect(await store.get(runId)).toEqual(before);
  expect(await store.read(runId)).toEqual(records);
  expect(await dueIds(store)).toEqual([runId]);

  const lease = await store.acquire(runId, { holder: "test", ttlMs: 1000 });
  const state = { ...before.state, wake: { keys: ["answer"] } };
  await store.append(lease, { position: before.length, records: [], state, release: true });
  expect(await dueIds(store)).toEqual([]);
  await store.post(runId, "answer", "{}");
  expect(await dueIds(store)).toEqual([runId]);
  await Promise.all(stores.map((each) => each.close()));
  expect(await format()).toBe(2);
});
