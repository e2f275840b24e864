import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import type { Store } from "@reins/core";
import { crowdCases } from "./store-suite-crowd.ts";
import { dueCases } from "./store-suite-due.ts";
import { journalCases } from "./store-suite-journal.ts";
import { leaseCases } from "./store-suite-leases.ts";
import { checkAgainstModel } from "./store-suite-model.ts";
import { begin, blobsOf, completed, hashOf, type StoreCases } from "./store-suite-support.ts";
import { valueCases } from "./store-suite-values.ts";
import { until } from "./until.ts";

export interface StoreSubject {
  /** Opens the store called `name`, which is new for each case and safe as a file name or an SQL name. The suite closes it. */
  open(name: string): Store | Promise<Store>;
  /** Opening a name again gives a second handle on the same data, which outlives its handles. */
  shared?: boolean;
  /** The store has `watch`. */
  watches?: boolean;
  /** The store has `due`. */
  due?: boolean;
  /** The store has `getValue`, `listValues`, `setValue` and `removeValue`. */
  values?: boolean;
  /** For the random calls. The default is 1. */
  seed?: number;
}

const sharedCases: StoreCases = {
  async "everything outlives the handle that wrote it"(store, another) {
    const content = Uint8Array.of(1, 2);
    const lease = await begin(store, { records: ["0"], blobs: blobsOf(content), state: completed });
    await store.post("a", "key", "message");
    const before = await store.list();
    await store.close();
    const other = await another();
    assert.deepEqual(await other.list(), before);
    assert.deepEqual([...((await other.blob("a", hashOf(content))) ?? [])], [1, 2]);
    assert.deepEqual(await other.inbox("a"), new Map([["key", "message"]]));
    await other.append(lease, { position: 1, records: ["1"] });
    assert.deepEqual(await other.read("a"), ["0", "1"]);
  },

  async "a handle that found no store sees the one that another makes"(store, another) {
    assert.deepEqual(await store.list(), []);
    await begin(await another(), { records: ["0"] });
    assert.deepEqual(await store.read("a"), ["0"]);
  },
};

const watchCases: StoreCases = {
  async "a watcher hears of appends and posts until it stops"(store, another) {
    const other = await another();
    const lease = await begin(other);
    const watch =
      store.watch?.bind(store) ?? assert.fail("The subject declares `watches`, but the store has no `watch`.");
    let calls = 0;
    let seen: Promise<number> = Promise.resolve(0);
    const count = async (): Promise<number> => (await store.read("a")).length + (await store.inbox("a")).size;
    const stopCounting = watch("a", () => calls++);
    const stopReading = watch("a", () => {
      seen = count();
    });
    await other.append(lease, { position: 0, records: ["0"] });
    await until("the append is announced", async () => (await seen) === 1 && calls > 0);
    await other.post("a", "key", "message");
    await until("the post is announced", async () => (await seen) === 2);
    stopCounting();
    const callsWhenStopped = calls;
    await other.append(lease, { position: 1, records: ["1"] });
    await until("the remaining watcher hears", async () => (await seen) === 3);
    stopReading();
    await seen;
    assert.equal(calls, callsWhenStopped);
  },
};

/** The store contract as cases for any test runner: `for (const { name, run } of storeSuite(subject)) test(name, run)`. */
export function storeSuite(subject: StoreSubject): { name: string; run(): Promise<void> }[] {
  const cases: StoreCases = {
    ...journalCases,
    ...leaseCases,
    ...crowdCases,
    ...(subject.shared && sharedCases),
    ...(subject.watches && watchCases),
    ...(subject.due && dueCases),
    ...(subject.values && valueCases),
    "random calls have the outcomes that the contract predicts": async (store, another) =>
      checkAgainstModel([store, await another()], subject.seed ?? 1),
  };
  return Object.entries(cases).map(([name, check]) => ({
    name,
    async run() {
      const storeName = `suite_${randomBytes(8).toString("hex")}`;
      const handles: Store[] = [];
      async function open(): Promise<Store> {
        const handle = await subject.open(storeName);
        handles.push(handle);
        return handle;
      }
      try {
        const store = await open();
        await check(store, subject.shared ? open : async () => store);
      } finally {
        await Promise.all(handles.map((handle) => handle.close()));
      }
    },
  }));
}
