import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ofType } from "../support/cli.ts";
import { manifest, policy, prompt, setUp, stallsOnce } from "./fixtures.ts";

const oneStep = { "a.yaml": manifest(prompt("a")) };
const patiently = { timeout: 30_000, interval: 100 };

test("after kill -9 with seven of eight steps finished, resume calls the model once more", async () => {
  const steps = Array.from({ length: 8 }, (_, at) => prompt(`s${at}`, `s${at}`, { outputVariable: `v${at}` }));
  const slow = stallsOnce();
  const { run, begin, server } = await setUp({ "a.yaml": manifest(...steps) }, (request) =>
    request.prompt === "s3" ? slow.script() : "done",
  );
  const first = begin("run", "a.yaml", "--run-id", "r1", "--json");
  await Promise.all([slow.reached, first.waitFor(({ events }) => ofType(events, "step.completed").length === 7)]);
  first.child.kill("SIGKILL");
  await first.result;

  expect((await run("runs")).stdout).toContain("running (abandoned)");
  expect((await run("resume", "r1")).code).toBe(0);
  expect(server.requests.slice(8).map((request) => request.prompt)).toEqual(["s3"]);
  const { events } = await run("events", "r1", "--json");
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, at) => at + 1));
  expect(ofType(events, "step.completed")).toHaveLength(8);
});

test("a worker that was paused while another took over its run commits nothing when it wakes", async () => {
  const asked = Promise.withResolvers<void>();
  const woken = Promise.withResolvers<string>();
  let calls = 0;
  const script = () => {
    asked.resolve();
    return calls++ === 0 ? woken.promise : "fresh";
  };
  const { run, begin, json } = await setUp(oneStep, script, { limits: { leaseMs: 1500 } });
  const stale = begin("run", "a.yaml", "--run-id", "r1", "--json");
  await asked.promise;
  // Once the event shows, its commit is over; a worker paused inside one would keep the store locked.
  await stale.waitForEvent("model.started");
  stale.child.kill("SIGSTOP");
  await vi.waitFor(async () => expect((await json("show", "r1")).abandoned).toBe(true), patiently);
  expect(await run("resume", "r1")).toMatchObject({ code: 0, stdout: "fresh\n" });
  const recorded = (await run("events", "r1", "--json")).stdout;

  woken.resolve("stale");
  stale.child.kill("SIGCONT");
  expect(await stale.result).toMatchObject({ code: 1, stdout: expect.stringContaining("LEASE_LOST") });
  expect((await run("events", "r1", "--json")).stdout).toBe(recorded);
});

test.for(["SIGINT", "SIGTERM"] as const)("%s exits 130 and prints the command that resumes", async (signal) => {
  const { script, reached } = stallsOnce();
  const { run, begin } = await setUp({ ...oneStep, "my policy.yaml": policy() }, script);
  const first = begin("run", "a.yaml", "--run-id", "r1", "--config", "reins.config.yaml", "--policy", "my policy.yaml");
  await reached;
  first.child.kill(signal);
  const { code, stderr } = await first.result;

  expect(code).toBe(130);
  expect(stderr).toContain("  reins resume r1 --config reins.config.yaml --policy 'my policy.yaml'\n");
  expect(await run("resume", "--all")).toMatchObject({ code: 0, stdout: "done\n" });
});

test("a live run cannot be resumed, but can be followed and cancelled", async () => {
  const { script, reached } = stallsOnce();
  const { run, begin } = await setUp(oneStep, script);
  const live = begin("run", "a.yaml", "--run-id", "r1");
  await reached;
  const follower = begin("events", "r1", "--follow", "--json");
  await follower.waitForEvent("step.started");

  expect((await run("resume", "r1")).code).toBe(1);
  expect((await run("export", "r1")).stderr).toContain("still going");
  expect(await run("cancel", "r1", "--by", "ada")).toMatchObject({ code: 0, stdout: "Run r1 cancelled.\n" });
  expect((await live.result).code).toBe(130);
  expect((await follower.result).events.at(-1)).toMatchObject({ type: "run.cancelled", by: "ada" });
});

test("a second signal exits at once, and the write that it cut off is in doubt until someone says", async () => {
  const actions = `import { appendFileSync } from "node:fs";
    export default [{ name: "pay", description: "Pay.", realm: "bank", kind: "write", input: { type: "object" },
      run() { appendFileSync("paid", "x"); return new Promise((resolve) => setTimeout(resolve, 600_000)); } }];`;
  const files = { "a.yaml": manifest({ id: "pay", type: "tool", tool: "pay", input: {} }), "actions.mjs": actions };
  const config = { actions: "./actions.mjs", policy: policy({ approval: "full-auto" }) };
  const { run, begin, cwd } = await setUp(files, [], config);
  const first = begin("run", "a.yaml", "--run-id", "r1");
  await vi.waitFor(() => expect(existsSync(join(cwd, "paid"))).toBe(true), patiently);
  const impatience = setInterval(() => first.child.kill("SIGINT"), 100);
  expect((await first.result.finally(() => clearInterval(impatience))).code).toBe(130);

  const doubtful = await run("resume", "r1");
  expect(doubtful).toMatchObject({ code: 3, stderr: expect.stringContaining("reins resume r1 --in-doubt skip") });
  expect((await run("resume", "r1", "--in-doubt", "skip")).code).toBe(0);
  expect(readFileSync(join(cwd, "paid"), "utf8")).toBe("x");
});

test("resuming a completed run gives its result again and calls no model", async () => {
  const { run, server } = await setUp(oneStep);
  await run("run", "a.yaml", "--run-id", "r1");
  expect(await run("resume", "r1")).toMatchObject({ code: 0, stdout: "done\n" });
  expect((await run("resume", "r1", "--json")).events).toMatchObject([{ type: "run.completed", output: "done" }]);
  expect((await run("run", "a.yaml", "--run-id", "r1")).code).toBe(2);
  expect(server.requests).toHaveLength(1);
});
