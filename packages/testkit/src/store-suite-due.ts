import assert from "node:assert/strict";
import type { DueFilter, RunState, Store, Wake } from "@reins/core";
import { begin, claim, completed, running, type StoreCases } from "./store-suite-support.ts";

const day = 86_400_000;

function suspended(wake?: Wake): RunState {
  return { status: "suspended", pending: [], ...(wake && { wake }) };
}

async function dueIds(store: Store, filter: DueFilter): Promise<string[]> {
  const runs = (await store.due?.(filter)) ?? assert.fail("The subject declares `due`, but the store has no `due`.");
  return runs.map(({ id }) => id);
}

export const dueCases: StoreCases = {
  async "runs are due from their time on, earliest first"(store, another) {
    assert.deepEqual(await dueIds(store, { now: day }), []);
    const times = { late: 30_000 * day, soon: day + 1, first: day, never: undefined };
    for (const [id, at] of Object.entries(times)) {
      await begin(store, { state: suspended({ at, keys: [] }), release: true }, { id, tenant: id });
    }
    await begin(store, { state: completed }, { id: "over" });
    const other = await another();
    assert.deepEqual(await dueIds(other, { now: day - 1 }), []);
    assert.deepEqual(await other.due?.({ now: day }), [await store.get("first")]);
    assert.deepEqual(await dueIds(other, { now: times.late }), ["first", "soon", "late"]);
    assert.deepEqual(await dueIds(other, { now: times.late, limit: 2 }), ["first", "soon"]);
    assert.deepEqual(await dueIds(other, { now: times.late, tenant: "late", limit: 1 }), ["late"]);
    await store.remove("first");
    assert.deepEqual(await dueIds(other, { now: day }), []);
  },

  async "a run's due time follows its state"(store) {
    const lease = await begin(store);
    const isDueAfter = async (state?: RunState): Promise<boolean> => {
      await store.append(lease, { position: 0, records: [], state });
      return (await dueIds(store, { now: day })).length === 1;
    };
    assert.equal(await isDueAfter(running), true);
    assert.equal(await isDueAfter(suspended({ at: 2 * day, keys: [] })), false);
    assert.equal(await isDueAfter(), false);
    assert.equal(await isDueAfter(suspended({ at: day, keys: [] })), true);
    assert.equal(await isDueAfter(suspended({ keys: [] })), false);
    assert.equal(await isDueAfter(suspended()), true);
    assert.equal(await isDueAfter(completed), false);
  },

  async "only a message that a run waits for makes it due"(store, another) {
    await begin(store, { state: suspended({ at: 2 * day, keys: ["x", 'y, "🐎"'] }), release: true });
    const other = await another();
    await other.post("a", "y", "");
    assert.deepEqual(await dueIds(store, { now: day }), []);
    await other.post("a", 'y, "🐎"', "");
    assert.deepEqual(await dueIds(store, { now: day }), ["a"]);
    const asked = await store.inbox("a", ["x", 'y, "🐎"']);
    assert.deepEqual([asked.has("x"), asked.has('y, "🐎"')], [false, true]);
    const lease = await store.acquire("a", claim("second"));
    await store.append(lease, { position: 0, records: [], state: suspended({ keys: ["x"] }) });
    assert.deepEqual(await dueIds(store, { now: day }), []);
  },

  async "a message that comes before or while a run suspends makes it due"(store, another) {
    const other = await another();
    const ids = ["a", "b", "c", "d", "e", "f"];
    for (const id of ids) {
      const lease = await begin(store, {}, { id });
      if (id === "a") await other.post(id, "x", "");
      const suspend = (): Promise<void> =>
        store.append(lease, { position: 0, records: ["0"], state: suspended({ keys: ["x"] }), release: true });
      const post = (): Promise<boolean> => other.post(id, "x", "");
      await Promise.all(id < "d" ? [suspend(), post()] : [post(), suspend()]);
    }
    assert.deepEqual((await dueIds(store, { now: 0 })).sort(), ids);
  },
};
