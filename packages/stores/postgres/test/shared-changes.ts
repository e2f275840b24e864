import { randomBytes } from "node:crypto";
import { Client } from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { claim, createRun, patience } from "../../../../tests/support/stores.ts";
import { postgresStore } from "../src/index.ts";
import { lossyProxy } from "./proxy.ts";

const idsOf = (count) => Array.from({ length: count }, (_, at) => `r${String(at).padStart(3, "0")}`);
const commit = { position: 0, records: ["0"] };
const outcomeOf = (call) =>
  call.then(
    () => "accepted",
    (error) => error.code,
  );

function open(url) {
  const store = postgresStore(url);
  onTestFinished(() => store.close());
  return store;
}

/** Another program's session. */
async function connect(url) {
  const client = new Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  return async (text) => (await client.query(text)).rows;
}

/** What happens when runs share a transaction. `locate` gives the URL of a new store. */
export function testSharedChanges(locate) {
  async function stage(name, count) {
    const url = `${await locate(name)}&application_name=${name}`;
    const store = open(url);
    const leases = await Promise.all(idsOf(count).map((id) => createRun(store, {}, id)));
    const sql = await connect(await locate(name));
    const waiting = `FROM pg_stat_activity WHERE application_name = '${name}' AND wait_event_type = 'Lock'`;
    return {
      url,
      store,
      leases,
      sql,
      waiting,
      untilWaiting: (count) =>
        vi.waitFor(async () => {
          await sql("SELECT pg_stat_clear_snapshot()");
          expect(await sql(`SELECT ${waiting}`)).toHaveLength(count);
        }, patience),
      /** How many of the table's rows each transaction wrote. */
      batches: async (table) =>
        (await sql(`SELECT count(*)::integer FROM ${table} GROUP BY xmin::text ORDER BY 1`)).map(({ count }) => count),
    };
  }

  /** Runs `body` when a commit that has the record `"marked"` is about to become durable. */
  const atMarkedCommit = (body) => `
    CREATE FUNCTION on_marked() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER on_marked AFTER INSERT ON reins_commits INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.records = '"marked"') EXECUTE FUNCTION on_marked()`;
  const marked = { position: 0, records: ['"marked"'] };

  test("changes that are ready together share a transaction, which a stale fence does not break up", async () => {
    const { store, leases, batches } = await stage("sharing", 70);
    expect(await batches("reins_runs")).toEqual([6, 64]);
    await store.acquire("r003", claim, 1);
    const outcomes = await Promise.all(leases.map((lease) => outcomeOf(store.append(lease, commit))));
    expect(outcomes).toEqual(leases.map((_, at) => (at === 3 ? "LEASE_LOST" : "accepted")));
    expect(await batches("reins_commits")).toEqual([6, 63]);
  });

  test("a batch is bounded in size, and a large commit goes alone", async () => {
    const { store, leases, batches } = await stage("sizes", 7);
    const recordsAt = (at) => ["1".repeat(at === 1 ? 600_000 : 200_000)];
    await Promise.all(leases.map((lease, at) => store.append(lease, { position: 0, records: recordsAt(at) })));
    expect(await batches("reins_commits")).toEqual([1, 3, 3]);
  });

  test("a bad value, or a commit that fails, takes no neighbour with it", async () => {
    const { store, leases, sql } = await stage("faults", 4);
    await sql(atMarkedCommit("RAISE SQLSTATE '53100'"));
    const faults = [
      [() => store.post("r000", "\0", ""), "INVALID_INPUT"],
      [() => createRun(store, {}, randomBytes(3000).toString("hex")), "INVALID_INPUT"],
      [() => store.append(leases[0], marked), "STORE_UNAVAILABLE"],
    ];
    for (const [position, [fault, code]] of faults.entries()) {
      const appends = leases.slice(2).map((lease) => store.append(lease, { position, records: ["0"] }));
      const outcomes = await Promise.all([fault(), store.renew(leases[1]), ...appends].map(outcomeOf));
      expect(outcomes).toEqual([code, "accepted", "accepted", "accepted"]);
    }
    expect((await store.list()).map(({ length }) => length).sort()).toEqual([0, 0, 3, 3]);
  });

  test("more locked runs than there are connections hold up no other, and go on once they are free", async () => {
    const { store, leases, sql, untilWaiting } = await stage("locked", 20);
    await sql("BEGIN; SELECT FROM reins_runs WHERE id < 'r015' FOR UPDATE");
    const appends = leases.map((lease) => store.append(lease, commit));
    await Promise.all(appends.slice(15));
    await untilWaiting(2);
    await store.append(leases[19], { position: 1, records: ["1"] });
    await store.renew(leases[19]);
    expect([await store.read("r019"), await store.read("r000")]).toEqual([["0", "1"], []]);
    await sql("COMMIT");
    await Promise.all(appends);
  });

  test("renewals go before the appends that were waiting", async () => {
    const { store, leases, sql } = await stage("renewals", 200);
    const [renewed, ...others] = leases;
    await Promise.all([...others.map((lease) => store.append(lease, commit)), store.renew(renewed)]);
    const [{ neighbour }] = await sql(`SELECT min(id) AS neighbour FROM reins_runs
      WHERE id <> 'r000' AND xmin = (SELECT xmin FROM reins_runs WHERE id = 'r000')`);
    expect(neighbour).toBe("r001");
  });

  test("two hosts that change the same runs in opposite orders do not deadlock", async () => {
    const { url, store, sql } = await stage("opposite", 1);
    // Each transaction stays open long enough to meet the other, and a deadlock is not broken up.
    await sql(`CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(0.005); RETURN NULL; END $$;
      CREATE TRIGGER dawdle AFTER INSERT ON reins_receipts FOR EACH ROW EXECUTE FUNCTION dawdle();
      CREATE SEQUENCE calls;
      ALTER TABLE reins_receipts ADD call bigint DEFAULT nextval('calls')`);
    const other = open(url);
    await other.post("r000", "connected", "");
    const ids = idsOf(9).slice(1);
    const both = (change) =>
      Promise.all([...ids.map((id) => change(store, id)), ...ids.toReversed().map((id) => change(other, id))]);

    const created = await both((each, id) => outcomeOf(createRun(each, {}, id)));
    expect(created.toSorted()).toEqual([...Array(8).fill("RUN_EXISTS"), ...Array(8).fill("accepted")]);
    // Eight were made and eight refused, after at most one call that met the winner's. A deadlock undoes several.
    const [{ made }] = await sql("SELECT last_value - 2 AS made FROM calls");
    expect(Number(made)).toBeLessThanOrEqual(17);
    expect((await both((each, id) => each.post(id, "key", ""))).filter(Boolean)).toHaveLength(8);
  });

  test("a backend that is terminated amid a batch loses no change, and applies none twice", async () => {
    const { store, leases, sql, waiting, untilWaiting, batches } = await stage("terminated", 8);
    await sql(`${atMarkedCommit("PERFORM pg_advisory_xact_lock(22)")}; SELECT pg_advisory_lock(22)`);
    const appends = Promise.all(leases.map((lease, at) => store.append(lease, at === 4 ? marked : commit)));
    await untilWaiting(1);
    expect(await batches("reins_commits")).toEqual([]);
    await sql(`SELECT pg_terminate_backend(pid, 30000) ${waiting}; SELECT pg_advisory_unlock(22)`);
    await appends;
    expect((await store.list()).map(({ length }) => length)).toEqual(Array(8).fill(1));
  });

  test("each change of a batch whose reply is lost happens once and reports its true outcome", async () => {
    const { url, store: direct, leases, batches } = await stage("unanswered", 6);
    await direct.post("r004", "key", "first");
    const proxy = await lossyProxy(url);
    const store = open(proxy.url);
    // By the time of the repeat, the first run has a new holder.
    proxy.loseNextReply(() => direct.acquire("r000", claim, 1));
    const outcomes = await Promise.all([
      outcomeOf(store.append(leases[0], commit)),
      outcomeOf(store.append(leases[1], { ...commit, release: true })),
      store.acquire("r002", claim, 1).then(({ fence }) => fence),
      store.post("r003", "key", "message"),
      store.post("r004", "key", "second"),
      outcomeOf(store.append({ ...leases[5], fence: 2 }, commit)),
      outcomeOf(createRun(store, commit, "new")),
    ]);
    expect(outcomes).toEqual(["accepted", "accepted", 2, true, false, "LEASE_LOST", "accepted"]);
    expect([proxy.lost, await batches("reins_commits")]).toEqual([1, [3]]);
  });

  test("changes go on when the server forgets prepared statements, as it seems to behind a pooler", async () => {
    const { store, leases, sql } = await stage("pooled", 1);
    await sql(atMarkedCommit("EXECUTE 'DEALLOCATE ALL'"));
    for (let position = 0; position < 3; position++) {
      await store.append(leases[0], { ...marked, position });
    }
    expect(await store.read("r000")).toHaveLength(3);
  });

  test("reads that wait for a connection never time out, and keep no commit or renewal waiting", async () => {
    const { store, leases, sql, untilWaiting } = await stage("queued", 2);
    await sql("BEGIN; LOCK reins_blobs");
    const reads = Promise.all(idsOf(6).map((id) => store.blob(id, "hash")));
    await untilWaiting(6);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    const queued = Promise.all(idsOf(20).map((id) => store.blob(id, "hash")));
    await vi.advanceTimersByTimeAsync(120_000);
    vi.useRealTimers();
    await Promise.all([store.append(leases[0], commit), store.renew(leases[1])]);
    await sql("COMMIT");
    await Promise.all([reads, queued]);
  });

  test("closing waits for the changes that were not yet sent", async () => {
    const { store, leases, batches } = await stage("closing", 3);
    const appends = Promise.all(leases.map((lease) => store.append(lease, commit)));
    await store.close();
    expect(await batches("reins_commits")).toEqual([3]);
    await appends;
  });

  test("a watcher hears of the last of many quick changes", async () => {
    const { store, leases } = await stage("quick", 1);
    let latest = Promise.resolve([]);
    store.watch("r000", () => {
      latest = store.read("r000");
    });
    await store.append(leases[0], commit);
    await vi.waitFor(async () => expect(await latest).toHaveLength(1), patience);
    for (let position = 1; position < 20; position++) await store.append(leases[0], { ...commit, position });
    await vi.waitFor(async () => expect(await latest).toHaveLength(20), patience);
  });
}
