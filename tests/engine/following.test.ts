import { memoryStore } from "@reins/store-memory";
import { expect, test } from "vitest";
import { manifest, prompt, testHost } from "../support/host.ts";

test("whoever follows a run of this process hears of its end without a poll or a report from the store", async () => {
  // With a `watch` that reports nothing, the next poll is seconds away, and its timer would have to fire.
  const store = { ...memoryStore(), watch: () => () => {} };
  const reply = Promise.withResolvers();
  const { host } = await testHost(() => reply.promise, { store });
  const run = await host.run(manifest([prompt("a", "x")]));
  const types = [];
  const following = (async () => {
    for await (const { type } of host.events(run.id, { follow: true })) types.push(type);
  })();
  await new Promise(setImmediate);

  reply.resolve("done");
  await run.result();
  // Turns of the event loop, and no time: a store in memory answers within a few.
  for (let turn = 0; turn < 50; turn++) await new Promise(setImmediate);
  expect(types.at(-1)).toBe("run.completed");
  await following;
});
