import { memoryStore } from "@reins/store-memory";
import { expect, test } from "vitest";
import { loop, timedHost } from "./support.ts";

const items = Array.from({ length: 30 }, (_, at) => at);
const approvals = loop(items, [{ id: "gate", type: "approval", prompt: "{{ item }}?" }]);

async function approveInTurn({ host, resume }, suspended, count, response) {
  let result = suspended;
  for (let done = 0; done < count; done++) {
    await host.approve(result.approvals[0].id, { response });
    result = await resume(result.runId);
  }
  return result;
}

const responses = ({ output }) => output.map(({ response }) => response);

test("a long run that is resumed again reads only its new records, those of another process included", async () => {
  const store = memoryStore();
  let recordsRead = 0;
  async function read(...given) {
    const lines = await store.read(...given);
    recordsRead += lines.length;
    return lines;
  }
  const here = await timedHost({ store: { ...store, read } });
  const there = await timedHost({ store });
  let result = await approveInTurn(here, await here.run(approvals), 20, "here");
  result = await approveInTurn(there, result, 5, "there");
  result = await approveInTurn(here, result, 4, "here");

  recordsRead = 0;
  const [last] = await Promise.all([approveInTurn(here, result, 1, "here"), here.host.get(result.runId)]);
  expect(responses(last)).toEqual(items.map((at) => (at >= 20 && at < 25 ? "there" : "here")));
  expect(recordsRead).toBeLessThan((await store.get(result.runId)).length / 4);
});

test("a run whose id was another's gets nothing of that one", async () => {
  const store = memoryStore();
  const here = await timedHost({ store });
  const there = await timedHost({ store: { ...store } });
  await approveInTurn(here, await here.run(approvals, { runId: "r" }), 20, "old");
  await store.remove("r");
  there.clock.advance(1);
  const again = await approveInTurn(there, await there.run(approvals, { runId: "r" }), 20, "new");
  expect(responses(await approveInTurn(here, again, 10, "new"))).toEqual(items.map(() => "new"));
});
