import { inspect } from "node:util";
import { storeSuite } from "@reins/testkit";
import { Client } from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { freePort, hasPostgres, needs, type Postgres, startPostgres } from "../../../../tests/support/services.ts";
import { testSharedSyncs } from "../../../../tests/support/shared-syncs.ts";
import { claim, createRun, patience, testAcrossProcesses } from "../../../../tests/support/stores.ts";
import { postgresStore } from "../src/index.ts";
import { lossyProxy } from "./proxy.ts";
import { testSharedChanges } from "./shared-changes.ts";

function open(url) {
  const store = postgresStore(url);
  onTestFinished(() => store.close());
  return store;
}

async function expectRefusalWithoutPassword(url, code) {
  const error = await (async () => open(url).list())().catch((thrown) => thrown);
  expect(error.code).toBe(code);
  expect(inspect(error, { depth: 10 })).not.toContain("hunter");
}

test("a server that is not there is reported after a bounded wait, without the password", async () => {
  await expectRefusalWithoutPassword(`postgres://me:hunter2@127.0.0.1:${await freePort()}/db`, "STORE_UNAVAILABLE");
});

test.each([
  "postgres://me:hunter#2@127.0.0.1/db",
  "postgres://me:1/hunter@127.0.0.1/db",
  "host=127.0.0.1 password=hunter",
])("the malformed URL %s is refused without the password", (url) => expectRefusalWithoutPassword(url, "INVALID_INPUT"));

describe.runIf(needs("Postgres", hasPostgres))("on a real server", () => {
  let server: Postgres;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.stop());

  async function sql(text) {
    const client = new Client(server.url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  /** The URL of a store in a schema of its own. */
  async function locate(name) {
    await sql(`CREATE SCHEMA IF NOT EXISTS ${name}`);
    return `${server.url}?options=-csearch_path%3D${name}`;
  }

  const subject = {
    open: async (name) => postgresStore(await locate(name)),
    shared: true,
    due: true,
    values: true,
    watches: true,
  };
  for (const { name, run } of storeSuite(subject)) test(name, run);

  testAcrossProcesses({ kind: "postgres", open: postgresStore, locate });
  testSharedSyncs({ kind: "postgres", open: postgresStore, locate });
  describe("sharing", () => testSharedChanges(locate));

  test("a wrong password is reported without being shown", async () => {
    const address = new URL(server.url).host;
    await expectRefusalWithoutPassword(`postgres://reins:hunter%402@${address}/postgres`, "STORE_UNAVAILABLE");
    await expectRefusalWithoutPassword(`postgres://reins@${address}/postgres?password=hunter2`, "STORE_UNAVAILABLE");
  });

  test("reading creates no tables", async () => {
    expect(await open(await locate("unread")).list()).toEqual([]);
    expect(await sql("SELECT FROM pg_tables WHERE schemaname = 'unread'")).toEqual([]);
  });

  test("a newer format is refused, and so is another program's table", async () => {
    const newer = await locate("newer");
    const taken = await locate("taken");
    await createRun(open(newer));
    await sql("UPDATE newer.reins_format SET version = 3; CREATE TABLE taken.reins_runs (note text)");
    await expect(open(newer).list()).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
    await expect(createRun(open(taken))).rejects.toMatchObject({ code: "STORE_DAMAGED" });
    expect(await sql("SELECT FROM pg_tables WHERE schemaname = 'taken'")).toHaveLength(1);
  });

  test("a change whose reply is lost happens once and reports its true outcome", async () => {
    const proxy = await lossyProxy(await locate("lossy"));
    const store = open(proxy.url);
    const direct = open(await locate("lossy"));
    proxy.loseNextReply();
    await createRun(store);
    proxy.loseNextReply();
    const lease = await store.acquire("a", claim, 1);
    expect(lease.fence).toBe(2);
    proxy.loseNextReply();
    expect(await store.post("a", "key", "message")).toBe(true);
    proxy.loseNextReply();
    await store.append(lease, { position: 0, records: ["0"] });
    proxy.loseNextReply(async () =>
      direct.append(await direct.acquire("a", claim), { position: 2, records: ["2"], release: true }),
    );
    await store.append(lease, { position: 1, records: ["1"], release: true });
    expect(await store.read("a")).toEqual(["0", "1", "2"]);
    proxy.loseNextReply(() => createRun(direct, { release: true }));
    await store.remove("a");
    expect([proxy.lost, (await store.get("a"))?.length]).toEqual([6, 0]);
  });

  test("old receipts are cleared, and recent ones kept", async () => {
    await createRun(open(await locate("receipts")));
    await sql(
      "INSERT INTO receipts.reins_receipts SELECT gen_random_uuid(), 1, now() - interval '2 hours' FROM generate_series(1, 9)",
    );
    await sql(
      "SET search_path = receipts; SELECT reins_change('00000000-0000-0000-0000-000000000000', 'acquire', 'a', '', _fence => 1)",
    );
    expect(await sql("SELECT FROM receipts.reins_receipts")).toHaveLength(2);
  });

  test("appends and watchers carry on through a crash of the server", async () => {
    const store = open(await locate("restart"));
    const lease = await createRun(store);
    const changed = vi.fn();
    store.watch("a", changed);
    await vi.waitFor(() => expect(changed).toHaveBeenCalled(), patience);
    const records = [];
    let restarted = false;
    const restart = server.restart().then(() => {
      restarted = true;
    });
    while (!restarted) {
      await store.append(lease, { position: records.length, records: [`${records.length}`] });
      records.push(`${records.length}`);
    }
    await restart;
    expect(await store.read("a")).toEqual(records);

    const listening = "SELECT FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND state = 'idle'";
    await vi.waitFor(async () => expect(await sql(listening)).toHaveLength(1), patience);
    await store.get("a");
    changed.mockClear();
    await store.post("a", "key", "message");
    await vi.waitFor(() => expect(changed).toHaveBeenCalled(), patience);
  });
});
