import { createHost, openHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { crashSweep, scriptedModel } from "@reins/testkit";
import { expect, test } from "vitest";
import { project } from "../support/cli.ts";
import { filesOf } from "../support/docs.ts";
import { fullAuto, manifest, ofType, prompt } from "../support/host.ts";
import { harnessOf, hour, limited, movingHost, payer, paying, stuckPayer } from "./support.ts";

const harness = "acme/harness";
const warningsIn = (events) => ofType(events, "notice").map(({ message }) => message);

test.each([
  ["rate-limit", limited()],
  ["no-credit", { status: 402 }],
  ["outage", { status: 503 }],
])("a model falls back, for the reason %s", async (reason, failure) => {
  const { run, paid, moves, expectReplays } = await movingHost({
    default: { script: stuckPayer(failure), fallback: ["spare"] },
    spare: payer("spare"),
  });

  const { runId, output } = await run(paying());

  expect([output, paid]).toEqual(["Paid, says spare.", ["ann", "bob"]]);
  expect(await moves(runId)).toEqual([`default > spare: ${reason}`]);
  await expectReplays(runId);
});

test.each([401, 400])("status %i is a mistake to mend, and sends the transcript nowhere", async (status) => {
  const { run, scripted } = await movingHost({
    default: { script: stuckPayer({ status }), fallback: ["spare"] },
    spare: payer("spare"),
  });

  expect((await run(paying())).status).toBe("failed");
  expect(scripted.spare.requests).toEqual([]);
});

test("a short rate limit is waited out where the task is", async () => {
  const { run, moves } = await movingHost(
    { default: { script: [limited(0)], fallback: ["spare"] }, spare: payer("spare") },
    { limits: { modelRetries: 2 } },
  );

  const { runId, events } = await run(paying());

  expect(ofType(events, "model.retrying")).toHaveLength(2);
  expect(await moves(runId)).toEqual(["default > spare: rate-limit"]);
});

test("lists that name each other end, and the run waits for the earliest limit and then goes back", async () => {
  let first = stuckPayer(limited(hour));
  const { run, resume, paid, moves, expectReplays } = await movingHost({
    default: { script: (request) => first(request), fallback: ["second"] },
    second: { script: () => limited(3 * hour), fallback: ["default", "third"] },
    third: { script: () => ({ status: 503 }), fallback: ["second"] },
  });

  const { runId, reason, until } = await run(paying());
  expect(reason).toBe("rate-limit");
  expect((Date.parse(until) - Date.now()) / 1000).toBeCloseTo(hour, -2);
  await expectReplays(runId);
  first = payer("the first");
  const { output } = await resume(runId);

  expect([output, paid]).toEqual(["Paid, says the first.", ["ann", "bob"]]);
  expect(await moves(runId)).toEqual([
    "default > second: rate-limit",
    "second > third: rate-limit",
    "third > default: outage",
  ]);
  await expectReplays(runId);
});

test("when every model is down, the run fails as it would with none", async () => {
  const down = () => ({ status: 503 });
  const { run } = await movingHost({ default: { script: down, fallback: ["spare"] }, spare: down });

  expect(await run(paying())).toMatchObject({ status: "failed", error: { code: "MODEL_UNAVAILABLE" } });
});

test("a runtime falls back past one that cannot be used, and one that the Expert does not declare", async () => {
  const problems = [{ severity: "error", message: "It is logged out." }];
  const undeclared = harnessOf(payer("undeclared"));
  const runtimes = {
    native: { fallback: ["acme/undeclared", "acme/out", harness] },
    "acme/undeclared": undeclared,
    "acme/out": { ...harnessOf(payer("out")), check: async () => ({ problems }) },
    [harness]: harnessOf(payer(harness)),
  };
  const { host, moves, allEvents } = await movingHost({ default: stuckPayer() }, { runtimes });
  const expert = { key: "payer", instruction: "Pay.", tools: ["pay"], runtime: ["native", "acme/out", harness] };

  const { runId, output } = await (await host.runExpert(expert, "Go.")).result();

  expect([output, undeclared.requests]).toEqual([`Paid, says ${harness}.`, []]);
  expect(await moves(runId)).toEqual([`native > ${harness}: rate-limit`]);
  expect(warningsIn(await allEvents(runId))).toEqual([
    'The Expert "payer" does not declare acme/undeclared, so it does not fall back to it.',
    "The fallback acme/out cannot be used. It is logged out.",
  ]);
  const diagnosis = (await host.doctor()).find(({ name }) => name === "fallbacks");
  expect(diagnosis).toMatchObject({ status: "warning", detail: expect.stringContaining("acme/out cannot be used") });
});

test("a delegate's limit does not move its parent, and a parent's fallback takes its next delegate along", async () => {
  const asks = { calls: [{ name: "delegate__helper", input: { query: "Go." } }] };
  const lead = ({ tools, results }) => (tools.length > 0 && results.length === 0 ? asks : "Done.");
  const experts = (model) => [
    { key: "lead", instruction: "Lead.", delegates: ["helper"] },
    { key: "helper", instruction: "Help.", model },
  ];
  const stuck = await movingHost(
    { default: { script: lead, fallback: ["spare"] }, spare: lead, own: () => limited() },
    { experts: experts("own") },
  );
  const along = await movingHost(
    { default: { script: () => limited(), fallback: ["spare"] }, spare: lead },
    { experts: experts(undefined) },
  );

  const waiting = await (await stuck.host.runExpert("lead", "Go.")).result();
  const done = await (await along.host.runExpert("lead", "Go.")).result();

  expect([waiting.reason, await stuck.moves(waiting.runId)]).toEqual(["rate-limit", []]);
  expect([done.output, along.scripted.default.requests.length]).toEqual(["Done.", 1]);
  await along.expectReplays(done.runId);
});

test("a harness with a smaller window is given shorter results, and still every call", async () => {
  const read = { name: "big", description: "Reads.", kind: "read", run: ({ page }) => `${page} ${"x".repeat(9000)}` };
  const small = harnessOf(({ results }) =>
    JSON.stringify(results).length > 12_000 ? { status: 413 } : `Saw ${results.length}.`,
  );
  const reader = ({ turn }) => (turn <= 6 ? { calls: [{ name: "big", input: { page: turn } }] } : limited());
  const { run, expectReplays } = await movingHost(
    { default: reader },
    { actions: [read], runtimes: { native: { fallback: [harness] }, [harness]: small } },
  );

  const { runId, output, events } = await run(paying({ tools: ["big"] }));

  expect(output).toBe("Saw 6.");
  expect(small.requests.at(-1).at(-1).output).toHaveLength(9002);
  expect(ofType(events, "context.compacted").length).toBeGreaterThan(0);
  await expectReplays(runId);
});

test.each([
  [{ runtimes: { codex: { fallback: ["claude"] } } }, 'The host has no runtime "claude"'],
  [{ runtimes: { codex: { fallback: ["acme/none"] } } }, 'The host has no runtime "acme/none"'],
  [{ runtimes: { codex: { fallback: ["codex"] } } }, "cannot be its own fallback"],
  [{ models: { default: { id: "openai/a", fallback: ["spar"] }, spare: "openai/b" } }, 'Did you mean "spare"'],
  [{ models: { default: { id: "openai/a", fallback: ["codex"] } } }, "runtimes.native.fallback"],
  [{ models: { default: { id: "openai/a", fallback: ["opnai/b"] } } }, 'The host has no provider "opnai"'],
])("%j keeps the host from opening", async (config, message) => {
  const error = await createHost({ store: "memory:", ...config }).catch((thrown) => thrown);

  expect(`${error.message} ${error.hint}`).toContain(message);
});

test("a manifest cannot name a fallback, and plan shows the operator's", async () => {
  const { host } = await movingHost(
    { default: { script: payer("native"), fallback: ["spare"] }, spare: payer("spare") },
    { runtimes: { native: { fallback: ["codex"] } } },
  );

  const { steps } = await host.plan(paying());

  expect(steps[0].fallback).toEqual(["spare", "codex"]);
  await expect(host.plan(manifest([prompt("a", "Go.", { fallback: ["codex"] })]))).rejects.toThrow("fallback");
});

test("the manual's configuration gives the order that the manual states", async () => {
  const host = await openHost({ cwd: project(filesOf("docs/runtimes.md")) });

  const { steps } = await host.plan(paying({ runtime: "claude-code" })).finally(host.close);

  expect(steps[0].fallback).toEqual(["codex", "native", "spare"]);
});

test("a crash at any commit of a task that falls back twice repeats no write", async () => {
  const report = await crashSweep({
    store: memoryStore,
    host: (store, effect) =>
      createHost({
        store,
        policy: fullAuto,
        models: {
          default: { model: scriptedModel(stuckPayer()), fallback: ["spare"] },
          spare: scriptedModel((request) => (request.results.length < 2 ? payer("spare")(request) : limited())),
        },
        runtimes: { native: { fallback: [harness] }, [harness]: harnessOf(payer(harness)) },
        actions: [
          {
            name: "pay",
            description: "Pays.",
            kind: "write",
            run: ({ to }, { idempotencyKey }) => effect(idempotencyKey, to, { once: true }) ?? "Paid.",
          },
        ],
      }),
    start: (host, runId) => host.run(paying(), { runId }),
  });

  expect(report.crashes).toBeGreaterThan(16);
});
