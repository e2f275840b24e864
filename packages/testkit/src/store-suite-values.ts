import assert from "node:assert/strict";
import type { Store } from "@reins/core";
import type { StoreCases } from "./store-suite-support.ts";

function withValues(store: Store): Required<Store> {
  const hasAll = store.getValue && store.listValues && store.setValue && store.removeValue;
  assert.ok(hasAll, "The subject declares `values`, but the store lacks one of their four methods.");
  return store as Required<Store>;
}

export const valueCases: StoreCases = {
  async "a value changes only from the version that was expected"(given, another) {
    const store = withValues(given);
    assert.equal(await store.getValue("k"), undefined);
    assert.equal(await store.removeValue("k", "none"), false);
    assert.equal(await store.setValue({ key: "k", value: "0" }, "none"), undefined);
    const first = (await store.setValue({ key: "k", value: "" }, undefined)) ?? assert.fail("It was not set.");
    assert.deepEqual(await store.getValue("k"), { key: "k", value: "", version: first });
    assert.equal(await store.setValue({ key: "k", value: "1" }, undefined), undefined);

    const value = { key: "k", tenant: "acme", value: "two\nlines \0 🐎" };
    const second = (await store.setValue(value, first)) ?? assert.fail("It was not replaced.");
    assert.equal(await store.setValue({ key: "k", value: "3" }, first), undefined);
    assert.equal(await store.removeValue("k", first), false);
    assert.deepEqual(await withValues(await another()).getValue("k"), { ...value, version: second });

    assert.equal(await store.removeValue("k", second), true);
    assert.equal(await store.getValue("k"), undefined);
    assert.ok(await store.setValue({ key: "k", value: "" }, undefined));
    assert.equal(await store.setValue({ key: "k", value: "4" }, first), undefined);
  },

  async "values are listed by a literal prefix and by tenant"(given) {
    const store = withValues(given);
    assert.deepEqual(await store.listValues(), []);
    const keys = ["../a", "A/1", "a%", "a/", "a/1", "a/🐎", "a0"];
    for (const key of keys)
      await store.setValue({ key, value: key, tenant: key === "a/1" ? "t" : undefined }, undefined);
    const listed = async (filter?: { prefix?: string; tenant?: string }): Promise<string[]> =>
      (await store.listValues(filter)).map(({ value }) => value).sort();
    assert.deepEqual(await listed(), keys);
    assert.deepEqual(await listed({ prefix: "a/" }), ["a/", "a/1", "a/🐎"]);
    assert.deepEqual(await listed({ prefix: "a%" }), ["a%"]);
    assert.deepEqual(await listed({ tenant: "t" }), ["a/1"]);
    assert.deepEqual(await store.list(), []);
  },

  async "writers that race on a counter lose no count"(given, another) {
    const handles = [withValues(given), withValues(await another())];
    async function addOne(store: Required<Store>): Promise<void> {
      for (;;) {
        const current = await store.getValue("count");
        const value = String(Number(current?.value ?? 0) + 1);
        if (await store.setValue({ key: "count", value }, current?.version)) return;
      }
    }
    await Promise.all([...handles, ...handles, ...handles, ...handles].map(addOne));
    assert.equal((await handles[0]?.getValue("count"))?.value, "8");
  },
};
