// Many runs at once. A store may let their changes share a transaction, but never an outcome.
import assert from "node:assert/strict";
import { begin, blobsOf, claim, codeOf, hashOf, type StoreCases } from "./store-suite-support.ts";

export const crowdCases: StoreCases = {
  async "changes of every kind that many runs make at once each have their own outcome"(store, another) {
    const ids = Array.from({ length: 80 }, (_, at) => `run-${at}`);
    const leases = await Promise.all(ids.map((id) => begin(store, {}, { id })));
    const content = Uint8Array.of(0, 92, 255);
    const expected: unknown[] = [];
    const calls = leases.map((lease, at): Promise<unknown> => {
      const { runId } = lease;
      const commit = { position: 0, records: [`"${runId}"`], blobs: blobsOf(content) };
      const kinds: [() => Promise<unknown>, unknown][] = [
        [() => store.append(lease, commit), undefined],
        [() => store.append({ ...lease, fence: 2 }, commit), "LEASE_LOST"],
        [() => store.renew(lease), undefined],
        [() => store.renew({ ...lease, runId: "unknown" }), "RUN_NOT_FOUND"],
        [() => store.acquire(runId, claim("second"), 1), { runId, fence: 2, ...claim("second") }],
        [() => store.acquire(runId, claim("second")), "RUN_BUSY"],
        [() => store.post(runId, "key", "message"), true],
        [() => begin(store, commit, { id: runId }), "RUN_EXISTS"],
      ];
      const [call, outcome] = kinds[at % kinds.length] ?? assert.fail();
      expected.push(outcome);
      return call().catch(codeOf);
    });
    assert.deepEqual(await Promise.all(calls), expected);

    const other = await another();
    for (const [at, id] of ids.slice(0, 16).entries()) {
      const blob = await other.blob(id, hashOf(content));
      const kept = [await other.read(id), blob && [...blob]];
      assert.deepEqual(kept, at % 8 === 0 ? [[`"${id}"`], [...content]] : [[], undefined]);
    }
  },

  async "the sizes of many inboxes, if the store gives them, are those of the inboxes"(store) {
    const beforeAny = await store.inboxSizes?.(["a"]);
    if (!beforeAny) return;
    assert.equal(beforeAny.get("a") ?? 0, 0);
    for (const id of ["a", "b", "c"]) await begin(store, {}, { id });
    await Promise.all([store.post("a", "1", ""), store.post("a", "2", ""), store.post("c", "1", "")]);
    const asked = ["c", "a", "unknown", "b", "a"];
    const sizes = await store.inboxSizes?.(asked);
    assert.deepEqual(
      asked.map((id) => sizes?.get(id) ?? 0),
      [1, 2, 0, 0, 2],
    );
  },
};
