import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunFilter, RunState } from "@reins/core";
import { begin, blobsOf, claim, completed, hashOf, refused, running, type StoreCases } from "./store-suite-support.ts";

export const journalCases: StoreCases = {
  async "an unknown run reads as nothing and cannot be changed, in an empty store or a used one"(store) {
    const lease = { runId: "unknown", fence: 1, ...claim("first") };
    for (const id of ["a", "b"]) {
      assert.equal(await store.get("unknown"), undefined);
      assert.equal(await store.blob("unknown", "0".repeat(64)), undefined);
      assert.deepEqual(await store.read("unknown"), []);
      assert.deepEqual(await store.inbox("unknown"), new Map());
      await refused(store.acquire("unknown", claim("second")), "RUN_NOT_FOUND");
      await refused(store.append(lease, { position: 0, records: ["0"] }), "RUN_NOT_FOUND");
      await refused(store.renew(lease), "RUN_NOT_FOUND");
      await refused(store.post("unknown", "key", "message"), "RUN_NOT_FOUND");
      await refused(store.remove("unknown"), "RUN_NOT_FOUND");
      await begin(store, {}, { id });
    }
  },

  async "a run is created with its first commit and its first lease"(store) {
    const lease = await begin(store, { records: ["0", "1"] }, { tenant: "acme", createdAt: 1_800_000_000_123 });
    assert.deepEqual(lease, { runId: "a", fence: 1, ...claim("first") });
    const { updatedAt, ...run } = (await store.get("a")) ?? assert.fail("The run is missing.");
    assert.ok(Math.abs(updatedAt - Date.now()) < 600_000, "updatedAt is the present, in milliseconds");
    assert.deepEqual(run, {
      id: "a",
      name: "agent",
      tenant: "acme",
      createdAt: 1_800_000_000_123,
      state: running,
      length: 2,
      lease: { holder: "first", fence: 1, live: true },
    });
  },

  async "a second run under one id is refused and changes nothing"(store) {
    await begin(store, { records: ["0"], release: true });
    const before = await store.get("a");
    await refused(begin(store, { records: ["1"], state: completed }, { name: "other" }), "RUN_EXISTS");
    assert.deepEqual(await store.get("a"), before);
    assert.deepEqual(await store.read("a"), ["0"]);
  },

  async "any range of records can be read, across commits and within one"(store) {
    const all = ["0", "1", "2", "3", "4", "5"];
    const lease = await begin(store, { records: all.slice(0, 3) });
    await store.append(lease, { position: 3, records: [] });
    await store.append(lease, { position: 3, records: all.slice(3, 4) });
    await store.append(lease, { position: 4, records: all.slice(4) });
    for (let from = 0; from <= 7; from++) {
      assert.deepEqual(await store.read("a", from), all.slice(from));
      for (const limit of [0, 1, 2, 4, 7])
        assert.deepEqual(await store.read("a", from, limit), all.slice(from, from + limit));
    }
  },

  async "records come back exactly as they were written"(store) {
    const awkward = JSON.stringify("\0\n\r\u001e\u2028 \ud800 é 🐎 '\\");
    const records = [
      '{ "b":1.0,\t"a":1e400, "b":2 }',
      awkward,
      "null",
      JSON.stringify(randomBytes(1_500_000).toString("hex")),
    ];
    await begin(store, { records });
    assert.deepEqual(await store.read("a"), records);
  },

  async "a commit with a record of several lines is refused whole"(store) {
    await refused(begin(store, { records: ["{\n}"] }), "INVALID_INPUT");
    const lease = await begin(store);
    await refused(store.append(lease, { position: 0, records: ["0", "{\n}"], state: completed }), "INVALID_INPUT");
    assert.deepEqual([await store.read("a"), (await store.get("a"))?.state], [[], running]);
  },

  async "ids are plain text, however awkward or alike"(store) {
    const ids = [
      "run",
      "RUN",
      "run ",
      "../run",
      "a/b",
      "a\\b",
      ".",
      "con",
      "'; --",
      "%",
      "\u00e9",
      "e\u0301",
      "x".repeat(500),
    ];
    for (const id of ids) await begin(store, { records: [JSON.stringify(id)] }, { id });
    for (const id of ids) assert.deepEqual(await store.read(id), [JSON.stringify(id)]);
    assert.deepEqual((await store.list()).map((run) => run.id).sort(), ids.toSorted());
  },

  async "blobs keep their bytes, may be written twice and belong to their run"(store) {
    const contents = [new Uint8Array(), Uint8Array.of(9, 0, 255, 10, 92).subarray(1), randomBytes(1_000_000)];
    const lease = await begin(store, { blobs: blobsOf(...contents.slice(0, 2)) });
    await begin(store, {}, { id: "b" });
    await store.append(lease, { position: 0, records: [], blobs: blobsOf(...contents.slice(1)) });
    for (const content of contents) {
      assert.equal(
        hashOf((await store.blob("a", hashOf(content))) ?? assert.fail("A blob is missing.")),
        hashOf(content),
      );
      assert.equal(await store.blob("b", hashOf(content)), undefined);
    }
    assert.equal(await store.blob("a", "../not-a-hash"), undefined);
  },

  async "changing a value that was written or read does not change the store"(store) {
    const state = structuredClone(running);
    const content = Buffer.from("kept");
    const records = ["0"];
    const hash = hashOf(content);
    await begin(store, { state, records, blobs: blobsOf(content) });
    for (const held of [state, (await store.get("a"))?.state, (await store.list())[0]?.state])
      if (held) held.status = "failed";
    for (const held of [content, await store.blob("a", hash)]) held?.fill(0);
    for (const held of [records, await store.read("a")]) held.pop();
    (await store.inbox("a")).set("key", "message");
    assert.deepEqual(
      [(await store.get("a"))?.state, await store.read("a"), await store.inbox("a")],
      [running, ["0"], new Map()],
    );
    assert.equal(Buffer.from((await store.blob("a", hash)) ?? []).toString(), "kept");
  },

  async "the state and its time change only when a commit sets a state"(store) {
    const state: RunState = {
      status: "suspended",
      suspension: { reason: "approval", message: "Waiting \0 🐎" },
      pending: [{ id: "1", runId: "a", kind: "tool", input: { to: [null] }, reason: "Risky", requestedAt: "today" }],
    };
    const lease = await begin(store, { state });
    const before = (await store.get("a"))?.updatedAt ?? Infinity;
    await sleep(20);
    await store.append(lease, { position: 0, records: ["0"] });
    await store.renew(lease);
    await store.post("a", "key", "message");
    const next = await store.acquire("a", claim("second"), 1);
    assert.deepEqual([(await store.get("a"))?.state, (await store.get("a"))?.updatedAt], [state, before]);
    await store.append(next, { position: 1, records: [], state: completed });
    assert.deepEqual((await store.get("a"))?.state, completed);
    assert.ok(((await store.get("a"))?.updatedAt ?? 0) > before);
  },

  async "a list of the runs with pending approvals misses none"(store) {
    const pending: RunState["pending"] = [{ id: "1", runId: "a", kind: "tool", reason: "Risky", requestedAt: "today" }];
    const lease = await begin(store);
    await store.append(lease, { position: 0, records: [], state: { status: "suspended", pending } });
    assert.deepEqual(await store.list({ onlyPending: true }), [await store.get("a")]);
  },

  async "runs are listed newest first, and filtered before they are limited"(store) {
    const ids = async (filter?: RunFilter): Promise<string> => (await store.list(filter)).map((run) => run.id).join("");
    assert.equal(await ids(), "");
    await begin(store, { state: completed }, { id: "b", createdAt: 20, tenant: "acme" });
    await begin(store, {}, { id: "c", createdAt: 100, tenant: "" });
    await sleep(20);
    await begin(store, { state: { status: "failed", pending: [] } }, { id: "a", createdAt: 3 });
    assert.deepEqual(await store.list(), [await store.get("c"), await store.get("b"), await store.get("a")]);
    assert.equal(await ids({ status: ["failed", "completed"] }), "ba");
    assert.equal(await ids({ status: ["failed", "completed"], limit: 1 }), "b");
    assert.equal(await ids({ tenant: "acme" }), "b");
    assert.equal(await ids({ tenant: "" }), "c");
    assert.equal(await ids({ updatedBefore: (await store.get("a"))?.updatedAt }), "cb");
    for (const filter of [{ status: [] }, { limit: 0 }, { tenant: "ACME" }]) assert.equal(await ids(filter), "");
  },

  async "a list by owner has that owner's runs and those with none, and no run that is known to be another's"(store) {
    await begin(store, {}, { id: "a", createdAt: 1, owner: "ada" });
    await begin(store, {}, { id: "b", createdAt: 2 });
    await begin(store, {}, { id: "c", createdAt: 3, owner: "cy" });
    const keepsOwners = (await store.get("c"))?.owner === "cy";
    const ids = (await store.list({ owner: "ada" })).map((run) => run.id);
    assert.deepEqual(ids, keepsOwners ? ["b", "a"] : ["c", "b", "a"]);
  },

  async "the first message under a key wins, and needs no lease"(store) {
    await begin(store, { release: true });
    await begin(store, {}, { id: "b" });
    assert.equal(await store.post("a", "__proto__", "yes\n\0🐎"), true);
    assert.equal(await store.post("a", "__proto__", "yes\n\0🐎"), false);
    assert.equal(await store.post("a", "__proto__", "no"), false);
    assert.equal(await store.post("a", "empty", ""), true);
    assert.equal(await store.post("b", "empty", "other"), true);
    assert.deepEqual(
      await store.inbox("a"),
      new Map([
        ["__proto__", "yes\n\0🐎"],
        ["empty", ""],
      ]),
    );
    assert.deepEqual(await store.read("a"), []);
  },

  async "removing a run takes its blobs and inbox, frees its id and spares other runs"(store) {
    const content = Uint8Array.of(1);
    for (const id of ["b", "a"]) {
      await begin(store, { records: ["0"], blobs: blobsOf(content), release: true }, { id });
      await store.post(id, "key", "message");
    }
    await store.remove("a");
    assert.equal(await store.get("a"), undefined);
    await begin(store);
    const holdings = async (id: string): Promise<unknown[]> => [
      await store.read(id),
      (await store.blob(id, hashOf(content)))?.length,
      (await store.inbox(id)).size,
    ];
    assert.deepEqual(
      [await holdings("a"), await holdings("b")],
      [
        [[], undefined, 0],
        [["0"], 1, 1],
      ],
    );
  },
};
