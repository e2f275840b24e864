import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { ReinsError } from "@reins/core";
import { memoryStore } from "@reins/store-memory";
import { expect, test } from "vitest";
import { echo, fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const runtime = "acme/harness";
const usage = { inputTokens: 1, outputTokens: 1, totalTokens: 2 };
const outage = () => new ReinsError("MODEL_UNAVAILABLE", "The provider is down.", { retry: { afterMs: 0 } });

/** A host with a scripted harness. `reply(...calls)` is one reply of its model, and gives the calls' results. */
async function hostWith(script, options = {}) {
  const written = [];
  const actions = [{ name: "pay", description: "Pays.", kind: "write", run: ({ to }) => written.push(to) }];
  let ids = 0;
  const harness = {
    durability: "continued",
    modelOf: ({ tier }) => `robot-${tier}`,
    async run(task, context) {
      async function reply(...calls) {
        await context.replied({ model: "robot", text: "", usage });
        return Promise.all(calls.map(([name, input]) => context.callTool({ id: `c${ids++}`, name, input })));
      }
      await Promise.race([script({ task, reply, resumed: context.resumed }), once(context.signal, "abort")]);
      return { text: "Done.", finishReason: "stop" };
    },
  };
  const runtimes = { [runtime]: harness };
  return { written, ...(await testHost(echo, { policy: fullAuto, actions, runtimes, ...options })) };
}

const pay = (to) => ["pay", { to }];
const paying = manifest([prompt("a", "Pay.", { runtime, tools: ["pay"] })]);

test.each([
  ["the last write", [pay("bob")]],
  ["the writes of its last reply", [pay("ann"), pay("bob")]],
])("a harness that repeats %s when it goes on has to ask", async (_what, repeated) => {
  const { run, written } = await hostWith(async ({ reply, resumed }) => {
    if (resumed) return reply(...repeated);
    await reply(pay("ann"), pay("bob"));
    throw outage();
  });

  const { status, events } = await run(paying);

  expect([status, written]).toEqual(["suspended", ["ann", "bob"]]);
  expect(ofType(events, "authority.decided").filter(({ rule }) => rule === "resume.repeated-write")).toHaveLength(
    repeated.length,
  );
});

test("once a harness has gone on to a new write, an equal one is its own choice", async () => {
  const { run, written } = await hostWith(async ({ reply, resumed }) => {
    if (resumed) await reply(pay("bob"));
    await reply(pay("ann"));
    if (!resumed) throw outage();
  });

  expect([(await run(paying)).status, written]).toEqual(["completed", ["ann", "bob", "ann"]]);
});

test("modelRetries counts a harness's failures in a row, and its events name the model", async () => {
  let starts = 0;
  const { run, written } = await hostWith(
    async ({ reply }) => {
      if (++starts <= 4) await reply(pay(starts));
      throw outage();
    },
    { limits: { modelRetries: 2 } },
  );

  const { error, events } = await run(paying);

  expect([written, starts, error.code]).toEqual([[1, 2, 3, 4], 6, "MODEL_UNAVAILABLE"]);
  const named = [...ofType(events, "model.started"), ...ofType(events, "model.retrying")].map(({ model }) => model);
  expect(new Set(named)).toEqual(new Set(["robot-balanced"]));
});

test.each([1, 2])("delegates that multiply on a harness keep to a concurrency of %i", async (concurrency) => {
  const seen = { thinking: 0, most: 0, tasks: 0 };
  async function think() {
    seen.most = Math.max(seen.most, ++seen.thinking);
    await delay(10);
    seen.thinking--;
  }
  const experts = [{ key: "hydra", instruction: "Split.", delegates: ["hydra"], runtime }];
  const { run } = await hostWith(
    async ({ reply }) => {
      seen.tasks++;
      await think();
      await reply(...["a", "b", "c"].map((query) => ["delegate__hydra", { query }]));
      await think();
    },
    { experts, limits: { concurrency, maxDepth: 2 } },
  );

  const { status } = await run(manifest([prompt("a", "Go.", { expert: "hydra" })]));

  expect([status, seen.tasks, seen.most]).toEqual(["completed", 13, concurrency]);
});

test("a limit that cannot hold on a harness gets a warning", async () => {
  const { run } = await hostWith(({ reply }) => reply());

  const { events } = await run({ ...paying, limits: { providerTimeoutMs: 1000 } });

  expect(ofType(events, "notice")).toMatchObject([{ message: expect.stringContaining("providerTimeoutMs") }]);
});

test("a harness without `read` can page a result that was cut, and still reads no file", async () => {
  const actions = [{ name: "dump", description: "Dumps.", kind: "read", run: () => "row\n".repeat(20_000) }];
  const seen = { offered: [], results: [] };
  const { host, run } = await hostWith(
    async ({ task, reply, resumed }) => {
      seen.offered.push(task.tools.map(({ name }) => name));
      if (!resumed) return reply(["dump", {}]);
      const [path] = /artifact:\w+/.exec(JSON.stringify(task.messages));
      seen.results = await reply(["read", { path, limit: 1 }], ["read", { path: "package.json" }]);
    },
    { actions },
  );

  const { status, events } = await run(manifest([prompt("a", "Dump.", { runtime, tools: ["dump"] })]));

  expect([status, seen.offered]).toEqual(["completed", [["dump"], ["dump", "read"]]]);
  expect(JSON.stringify(seen.results[0].output)).toContain("row");
  expect(seen.results[1].error.code).toBe("INVALID_ARGUMENTS");
  expect(await host.replay(events[0].runId)).toMatchObject({ matches: true });
});

test("a harness is given a result only once that is stored", async () => {
  const inner = memoryStore();
  let stored = "";
  const append = async (lease, commit) => {
    await inner.append(lease, commit);
    stored += commit.records.join("");
  };
  let storedAtReply = "";
  const script = async ({ reply }) => {
    await reply(pay("ann"));
    storedAtReply = stored;
  };
  const { run } = await hostWith(script, { store: { ...inner, append } });

  await run(paying);

  expect(storedAtReply).toContain("tool.completed");
});
