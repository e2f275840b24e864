import { storeSuite } from "@reins/testkit";
import { expect, test } from "vitest";
import { memoryStore } from "../src/index.ts";

for (const { name, run } of storeSuite({ open: memoryStore, watches: true, due: true, values: true })) test(name, run);

const flaws = {
  "ignores the fence": (store) => ({
    append: async (lease, commit) => store.append({ ...lease, ...(await store.get(lease.runId))?.lease }, commit),
  }),
  "ignores the position": (store) => ({
    append: async (lease, commit) =>
      store.append(lease, { ...commit, position: (await store.get(lease.runId))?.length }),
  }),
  "drops blobs": (store) => ({ append: (lease, commit) => store.append(lease, { ...commit, blobs: undefined }) }),
  "lets every post win": (store) => ({ post: (...args) => store.post(...args).then(() => true) }),
  "never renews": () => ({ renew: async () => {} }),
  "ignores a read's limit": (store) => ({ read: (id, from) => store.read(id, from) }),
};

test.each(Object.keys(flaws))("a store that %s fails both a named case and the random calls", async (flaw) => {
  const open = () => {
    const store = memoryStore();
    return { ...store, ...flaws[flaw](store) };
  };
  const failed = [];
  for (const { name, run } of storeSuite({ open })) await run().catch(() => failed.push(name));
  expect(failed.length).toBeGreaterThan(1);
  expect(failed.at(-1)).toMatch(/^random calls/);
});
