import assert from "node:assert/strict";
import type { Lease, Store } from "@reins/core";
import {
  begin,
  blobsOf,
  claim,
  codeOf,
  completed,
  hashOf,
  oneWins,
  refused,
  type StoreCases,
} from "./store-suite-support.ts";
import { until } from "./until.ts";

async function expiredLease(store: Store): Promise<Lease> {
  await begin(store, { release: true });
  const lease = await store.acquire("a", claim("slow", 30));
  await until("the lease expires", async () => (await store.get("a"))?.lease?.live === false);
  return lease;
}

export const leaseCases: StoreCases = {
  async "a live lease keeps out every claim that does not name its fence, and removal"(store, another) {
    await begin(store);
    const other = await another();
    await refused(other.acquire("a", claim("first")), "RUN_BUSY");
    await refused(other.acquire("a", claim("second"), 2), "RUN_BUSY");
    await refused(other.remove("a"), "RUN_BUSY");
    assert.deepEqual(await other.acquire("a", claim("second"), 1), { runId: "a", fence: 2, ...claim("second") });
    await refused(store.acquire("a", claim("third"), 1), "RUN_BUSY");
  },

  async "a commit with a stale fence or position leaves no trace"(store, another) {
    const stale = await begin(store, { records: ["0"] });
    const lease = await (await another()).acquire("a", claim("first"), 1);
    const before = await store.get("a");
    const content = Uint8Array.of(1);
    const commit = { records: ["1"], blobs: blobsOf(content), state: completed, release: true };
    await refused(store.renew(stale), "LEASE_LOST");
    await refused(store.append(stale, { ...commit, position: 1 }), "LEASE_LOST");
    await refused(store.append(stale, { position: 1, records: ["1"] }), "LEASE_LOST");
    for (const position of [0, 2]) {
      await refused(store.append(lease, { position, records: ["1", "2"] }), "LEASE_LOST");
      await refused(store.append(lease, { ...commit, position }), "LEASE_LOST");
      await refused(store.append(lease, { ...commit, position, records: [] }), "LEASE_LOST");
    }
    assert.deepEqual([await store.get("a"), await store.read("a")], [before, ["0"]]);
    assert.equal(await store.blob("a", hashOf(content)), undefined);
  },

  async "a released lease is gone, and the next has a higher fence"(store) {
    const lease = await begin(store);
    await store.append(lease, { position: 0, records: ["0"], release: true });
    assert.equal((await store.get("a"))?.lease, undefined);
    await refused(store.append(lease, { position: 1, records: ["1"] }), "LEASE_LOST");
    await refused(store.renew(lease), "LEASE_LOST");
    assert.ok((await store.acquire("a", claim("second"))).fence > lease.fence);
  },

  async "an expired lease holds until another is acquired"(store, another) {
    const lease = await expiredLease(store);
    await store.append(lease, { position: 0, records: ["0"] });
    await (await another()).acquire("a", claim("second"));
    await refused(store.append(lease, { position: 1, records: ["1"] }), "LEASE_LOST");
  },

  async "renewing makes an expired lease live again"(store) {
    const lease = await expiredLease(store);
    await store.renew({ ...lease, ttlMs: 600_000 });
    assert.deepEqual((await store.get("a"))?.lease, { holder: "slow", fence: lease.fence, live: true });
    await refused(store.acquire("a", claim("second")), "RUN_BUSY");
  },

  async "a lease on a removed run gives no right to a new run under its id"(store, another) {
    const lease = await expiredLease(store);
    const other = await another();
    await other.remove("a");
    await refused(store.renew(lease), "RUN_NOT_FOUND");
    await begin(other, { release: true });
    await other.acquire("a", claim("second"));
    await refused(store.append(lease, { position: 0, records: ["0"] }), "LEASE_LOST");
  },

  async "of simultaneous creations, claims, appends, posts and removals, one each wins"(store, another) {
    const handles = [store, store, await another(), await another(), await another()];
    const creator = await oneWins(
      handles.map((each, at) => begin(each, { records: [`${at}`], release: true })),
      "RUN_EXISTS",
    );
    await oneWins(
      handles.map((each, at) => each.acquire("a", claim(`${at}`))),
      "RUN_BUSY",
    );
    const fence = (await store.get("a"))?.lease?.fence;
    const takeovers = handles.map((each, at) => each.acquire("a", claim(`${at}`), fence));
    const lease = (await takeovers[await oneWins(takeovers, "RUN_BUSY")]) as Lease;
    const writer = await oneWins(
      handles.map((each, at) => each.append(lease, { position: 1, records: [`${at}`] })),
      "LEASE_LOST",
    );
    assert.deepEqual(await store.read("a"), [`${creator}`, `${writer}`]);
    const posted = await Promise.all(handles.map((each, at) => each.post("a", "key", `${at}`)));
    assert.equal(posted.filter(Boolean).length, 1);
    assert.equal((await store.inbox("a")).get("key"), `${posted.indexOf(true)}`);
    await store.append(lease, { position: 2, records: [], release: true });
    await oneWins(
      handles.map((each) => each.remove("a")),
      "RUN_NOT_FOUND",
    );
  },

  async "renewals and posts do not disturb appends in flight"(store, another) {
    const lease = await begin(store);
    const other = await another();
    const records = Array.from({ length: 20 }, (_, at) => `${at}`);
    for (const [position, record] of records.entries()) {
      await Promise.all([
        store.append(lease, { position, records: [record] }),
        store.renew(lease),
        other.post("a", record, ""),
      ]);
    }
    assert.deepEqual([await other.read("a"), (await store.inbox("a")).size], [records, 20]);
  },

  async "of commits that several runs make at once, a refused one touches no other"(store, another) {
    const leases: Lease[] = [];
    for (const id of ["a", "b", "c", "d", "e"]) leases.push(await begin(store, {}, { id }));
    await store.acquire("b", claim("second"), 1);
    const appends = leases.map((lease) => {
      const position = lease.runId === "d" ? 1 : 0;
      return store.append(lease, { position, records: [`"${lease.runId}"`] });
    });
    const outcomes = await Promise.all(appends.map((append) => append.then(() => "accepted", codeOf)));
    assert.deepEqual(outcomes, ["accepted", "LEASE_LOST", "accepted", "LEASE_LOST", "accepted"]);
    const other = await another();
    const journals = await Promise.all(leases.map(({ runId }) => other.read(runId)));
    assert.deepEqual(journals, [['"a"'], [], ['"c"'], [], ['"e"']]);
  },
};
