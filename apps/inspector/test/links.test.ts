import { createHost } from "@reins/host";
import { scriptedModel } from "@reins/testkit";
import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { parseRoute, runLink } from "../page/data/links.ts";
import { RunRecord } from "../page/data/record.ts";
import { descendants } from "../page/data/tree.ts";

test("a link leads back to its run and item, whatever their names hold", () => {
  const { pick, some } = seeded(2);
  const name = () => `x${some(6, () => pick([..."a/%#?@[] é😀.", "%2F"])).join("")}`;
  for (let round = 0; round < 500; round++) {
    const route = { runId: name(), tab: "calls", address: name() };

    const { hash } = new URL(runLink(route.runId, route.tab, route.address), "http://127.0.0.1");

    expect(parseRoute(hash)).toEqual(route);
  }
});

test("the calls of a step that was tried twice have a link each", async () => {
  const down = () => Promise.reject(new Error("Down."));
  const action = {
    name: "ping",
    description: "Ping.",
    realm: "net",
    kind: "read",
    input: { type: "object" },
    run: down,
  };
  const host = await createHost({ store: "memory:", models: { default: scriptedModel([]) }, actions: [action] });
  const step = { id: "ping", type: "tool", tool: "ping", input: {}, retry: { attempts: 1, delayMs: 1 } };
  const run = await host.run({ schemaVersion: "1.0", steps: [step] });
  await run.result();
  const record = new RunRecord();

  for await (const event of host.events(run.id)) record.add(event);
  await host.close();

  expect(record.calls.map(({ address }) => address)).toEqual(["ping/call", "ping/call@2"]);
  for (const item of descendants(record.root)) expect(record.byAddress.get(item.address)).toBe(item);
});
