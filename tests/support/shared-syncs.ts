import { createHash } from "node:crypto";
import type { Store } from "@reins/core";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { claim, type SharedStore } from "./stores.ts";

/** All that JSON, an array literal or a `bytea` treats specially, and what a database may refuse or replace. */
const text = fc.string({ unit: fc.constantFrom(..."a\"\\'{},é😀", "\\x", "NULL", "\\u0000"), maxLength: 4 });
const doubtfulText = fc.oneof(
  { weight: 15, arbitrary: text },
  { weight: 1, arbitrary: fc.constantFrom("\0", "\ud800") },
);
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const mostly = (usual, unusual) => fc.constantFrom(usual, usual, usual, usual, unusual);

const call = fc.record({
  method: fc.constantFrom("create", "acquire", "append", "append", "append", "append", "renew", "post", "remove"),
  fenceOffset: mostly(0, 1),
  positionOffset: mostly(0, 1),
  key: doubtfulText,
  records: fc.array(
    text.map((each) => JSON.stringify(each)),
    { maxLength: 3 },
  ),
  content: maybe(fc.uint8Array({ maxLength: 4 })),
  wake: maybe(fc.record({ at: maybe(fc.constantFrom(5, 50.5)), keys: fc.array(doubtfulText, { maxLength: 2 }) })),
  release: mostly(undefined, true),
});

/** Makes the calls in order, on the run `id`. Gives their outcomes and all that they leave. */
async function play(store: Store, id: string, calls) {
  let lease = { runId: id, fence: 1, ...claim };
  let position = 0;
  const hashes = [];

  async function make({ method, fenceOffset, positionOffset, key, records, content, wake, release }) {
    const given = { ...lease, fence: lease.fence + fenceOffset };
    const hash = content && createHash("sha256").update(content).digest("hex");
    if (hash) hashes.push(hash);
    const state = wake && { status: "suspended", pending: [], wake };
    const commit = { records, blobs: hash && new Map([[hash, content]]), state, release };
    if (method === "create") {
      const first = { ...commit, position: 0, state: state ?? { status: "running", pending: [] } };
      lease = await store.create({ id, name: key, tenant: id, owner: "owner", createdAt: 1 }, claim, first);
      position = records.length;
    } else if (method === "append") {
      await store.append(given, { ...commit, position: position + positionOffset });
      position += records.length;
    } else if (method === "acquire") lease = await store.acquire(id, claim, given.fence);
    else if (method === "renew") await store.renew(given);
    else if (method === "post") return store.post(id, key, `${key}\0`);
    else await store.remove(id);
    return lease.fence;
  }

  const outcomes = [];
  for (const each of calls) outcomes.push(await make(each).catch((error) => error.code));
  const run = await store.get(id);
  return {
    outcomes,
    run: run && [run.name, run.owner, run.state, run.length, run.lease],
    records: await store.read(id),
    inbox: await store.inbox(id),
    blobs: await Promise.all(hashes.map((hash) => store.blob(id, hash))),
    isDue: (await store.due({ now: 10, tenant: id })).length,
  };
}

/** For a store whose runs share transactions. */
export function testSharedSyncs({ open, locate }: SharedStore): void {
  test("random changes of many runs have the same outcomes at once as one at a time", async () => {
    const store = open(await locate("equal"));
    onTestFinished(() => store.close());
    const script = fc
      .tuple(call, fc.array(call, { minLength: 2, maxLength: 5 }))
      .map(([first, rest]) => [{ ...first, method: "create" }, ...rest]);
    let count = 0;
    const property = fc.asyncProperty(fc.array(script, { minLength: 4, maxLength: 8 }), async (scripts) => {
      const together = await Promise.all(scripts.map((calls) => play(store, `run-${count++}`, calls)));
      const inTurn = [];
      for (const calls of scripts) inTurn.push(await play(store, `run-${count++}`, calls));
      expect(together).toEqual(inTurn);
    });
    await fc.assert(property, { seed: 22, numRuns: 10 });
  });
}
