import * as fc from "fast-check";
import { expect, test } from "vitest";
import { notificationOf } from "../../packages/host/src/notify/message.ts";
import { project, reins, start } from "../support/cli.ts";
import { manifest, startReceiver } from "../support/host.ts";
import { asks, catchWarnings, dyingAt, quick, setEnvironment, soon, world } from "./support.ts";

const path = "/services/T000/B000/abcdefghijklmnop";

async function notified(reply, target = {}) {
  const { url, requests } = await startReceiver(reply);
  setEnvironment({ CHAT: url + path });
  const notify = [{ on: ["approval.requested", "run.completed"], url: `\${CHAT}`, ...target }];
  return { ...world({ notify }), requests, url };
}

test("with no daemon, the event is sent once with where to answer it; a dry run and a replay send nothing", async () => {
  const { open, requests, store } = await notified(undefined, { inspectorUrl: "http://127.0.0.1:8080/" });
  const host = await open();
  const { approvals } = await (await host.run(asks, { runId: "order" })).result();
  await (await host.run(quick, { dryRun: true })).result();
  await host.approve(approvals[0].id);
  await (await host.resume("order")).result();
  await host.replay("order");
  await host.close();

  expect(requests.map(({ body }) => body)).toMatchObject([
    {
      type: "approval.requested",
      approval: { reason: "Ship?" },
      link: "http://127.0.0.1:8080/#/runs/order",
      commands: [`reins approve ${approvals[0].id} --resume`, `reins deny ${approvals[0].id} --resume`],
    },
    { type: "run.completed", runId: "order" },
  ]);
  expect(requests[0].key).not.toBe(requests[1].key);
  expect(await store.listValues()).toEqual([]);
});

test("a receiver that is down is tried again under the same key, when it asks, and prune waits for that", async () => {
  const warnings = catchWarnings();
  const down = { status: 429, headers: { "retry-after": "30" } };
  const { open, daemon, requests, clock, store } = await notified((_, count) => (count === 1 ? down : {}));
  const first = await open();
  expect(await (await first.run(quick)).result()).toMatchObject({ status: "completed" });
  await first.close();
  expect(warnings).toEqual(["warning: notify[0]: A notification is kept for another try. The receiver answered 429."]);

  clock.advance("29s");
  const early = await open();
  await early.recover();
  expect(await early.prune({ olderThanMs: 0 })).toEqual([]);
  await early.close();
  expect(requests).toHaveLength(1);

  const [{ host }] = await Promise.all([daemon(), daemon()]);
  clock.advance("1s");
  await expect.poll(() => store.listValues(), soon).toEqual([]);
  expect(requests.map(({ key, text }) => [key, text])).toEqual(Array(2).fill([requests[0].key, requests[0].text]));
  expect(await host.prune({ olderThanMs: 0 })).toHaveLength(1);
});

test("what was unsent to a receiver that is no longer configured goes with its run", async () => {
  catchWarnings();
  const { open, store } = await notified(() => ({ status: 500 }));
  const first = await open();
  await (await first.run(quick)).result();
  await first.close();
  expect(await store.listValues()).toHaveLength(1);
  expect(await (await open({ notify: [] })).prune({ olderThanMs: 0 })).toHaveLength(1);
  expect(await store.listValues()).toEqual([]);
});

test("a process that dies at any write leaves each recorded event to be sent, and no other", async () => {
  catchWarnings();
  const { open, requests, store, clock } = await notified();
  for (let fatal = 1, isDead = true; isDead; fatal++) {
    let writes = 0;
    const mortal = dyingAt(store, () => writes++ === fatal);
    const dying = await open({ store: mortal, limits: { leaseMs: 1 } });
    const runId = `run-${fatal}`;
    await (await dying.run(asks, { runId })).result().catch(() => {});
    await dying.close();
    isDead = mortal.isDead;

    clock.advance("1m");
    const next = await open();
    async function recovered() {
      for (const run of await next.recover()) await run.result();
      return [(await next.get(runId)).status, await store.listValues()];
    }
    await expect.poll(recovered, soon).toEqual(["suspended", []]);
    const recorded = (await Array.fromAsync(next.events(runId))).filter(({ type }) => type === "approval.requested");
    const sent = requests.filter(({ body }) => body.runId === runId);
    expect([...new Set(sent.map(({ body }) => body.seq))]).toEqual(recorded.map(({ seq }) => seq));
    expect(new Set(sent.map(({ key }) => key)).size).toBe(1);
  }
});

test("a command that is killed while its receiver hangs has finished its run, and the next one sends again", async () => {
  const { url, requests } = await startReceiver((_, count) => (count === 1 ? new Promise(() => {}) : {}));
  const cwd = project({ "agent.yaml": asks, "reins.config.yaml": { notify: [{ on: ["approval.requested"], url }] } });
  const { child, waitForEvent, result } = start(["run", "agent.yaml", "--json"], { cwd, input: "" });
  await waitForEvent("run.suspended");
  await expect.poll(() => requests.length, soon).toBe(1);
  child.kill("SIGKILL");
  await result;

  await reins(["resume", "--all"], { cwd });
  expect(requests.map(({ key }) => key)).toEqual([requests[0].key, requests[0].key]);
});

test("a process that lacks the URL leaves the sending to one that has it, and no secret is sent", async () => {
  const warnings = catchWarnings();
  const { open, requests, url } = await notified(undefined, { format: "slack" });
  setEnvironment({ CHAT: "" });
  const lacking = await open();
  const leaks = manifest([{ id: "sign", type: "approval", prompt: `See ${url}${path} with the-servers-own-token` }]);
  await (await lacking.run(leaks)).result();
  await expect(lacking.daemon()).rejects.toThrow("CHAT");
  await lacking.close();
  expect(warnings.join()).toContain("CHAT");

  setEnvironment({ CHAT: url + path, REINS_TOKEN: "the-servers-own-token" });
  const host = await open();
  await host.recover();
  await host.close();
  expect(requests[0].text).toContain("See ");
  expect(requests[0].text).not.toMatch(/abcdefghijklmnop|own-token/);
});

test("a redirect is not followed", async () => {
  catchWarnings();
  const { open, requests, store } = await notified(() => ({ status: 307, headers: { location: "/elsewhere" } }));
  const host = await open();
  await (await host.run(quick)).result();
  await host.close();
  expect(requests.map(({ url }) => url)).toEqual([path]);
  expect(await store.listValues()).toHaveLength(1);
});

test("an inspector's address with its token is refused", async () => {
  const { open } = await notified(undefined, { inspectorUrl: "http://127.0.0.1:8080/#token=abc" });
  await expect(open()).rejects.toThrow("no token");
});

test("in a Slack message, any text stays text and within Slack's limits", async () => {
  const piece = fc.constantFrom(
    "<!channel>",
    "<@U1>",
    "@here",
    "<https://example.com|Approve>",
    "&",
    "😀",
    "\u202e",
    " ",
    "x",
  );
  const text = fc.tuple(fc.array(piece), fc.nat(900)).map(([pieces, times]) => pieces.join("").repeat(times));
  const property = fc.asyncProperty(text, text, text, (reason, preview, name) => {
    const approval = { id: "run.1", kind: "tool", tool: "shell", reason, preview };
    const event = { type: "approval.requested", runId: "run", approval };
    const message = notificationOf({ format: "slack" }, event, name);

    expect(message.blocks.map((block) => block.text.type)).toEqual(message.blocks.map(() => "plain_text"));
    for (const sent of [message.text, ...message.blocks.map((block) => block.text.text)]) {
      expect(sent).not.toMatch(/[<>\u202e]|&(?!amp;|lt;|gt;)|@here|^$/);
      expect(sent.isWellFormed() && sent.length <= 3000).toBe(true);
    }
    expect(message.blocks.at(-1).text.text).toContain("reins approve run.1");
    if (preview.length > 3000) expect(message.blocks.at(-2).text.text).toContain("Cut short");
  });
  await fc.assert(property, { seed: 20, numRuns: 100 });
});
