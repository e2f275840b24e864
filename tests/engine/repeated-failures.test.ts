import { join } from "node:path";
import { ReinsError } from "@reins/core";
import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { crashSweep, scriptedModel } from "@reins/testkit";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { action, calling, exported } from "../replay/support.ts";
import { project } from "../support/cli.ts";
import { harnessName, scriptedHarness } from "../support/harness.ts";
import { fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const warning = /has now failed \d+ times in the same way/;
const wasWarned = (result) => warning.test(JSON.stringify(result));
const failing = (message) => () => {
  throw new Error(typeof message === "string" ? message : message());
};
const closed = action("fetch", failing("The archive is closed."));
const patch = action("patch", () => "Saved.", { kind: "write" });

/** `script` is given the results so far, and gives the next calls as pairs of a name and an input, or nothing. */
async function stage(runtime, script, { actions = [closed, patch], step = {}, ...options } = {}) {
  const harness = scriptedHarness((results) => ({ calls: script(results), text: "Done." }));
  const native = ({ results }) => {
    const calls = script(results)?.map(([name, input = {}]) => ({ name, input }));
    return calls ? { calls } : "Done.";
  };
  const host = await testHost(native, { policy: fullAuto, actions, runtimes: { [harnessName]: harness }, ...options });
  const agent = manifest([prompt("a", "Go.", { runtime, tools: actions.map(({ name }) => name), ...step })]);
  const requests = () => (runtime === "native" ? host.model.requests.map(({ results }) => results) : harness.requests);
  return { ...host, requests, start: () => host.run(agent) };
}

describe.each(["native", harnessName])("on %s", (runtime) => {
  test("a model that repeats a failing call is told, and then stopped with the call and its error", async () => {
    const { start, requests, host } = await stage(runtime, () => [["fetch", { year: 1999 }]]);
    const { runId, error, events } = await start();

    expect(error).toMatchObject({ code: "REPEATED_FAILURE", hint: expect.not.stringContaining("maxTurns") });
    expect(error.message).toMatch(/fetch \{"year":1999\} failed 6 times.*The archive is closed/);
    expect(requests()).toHaveLength(6);
    expect(requests().at(-1).map(wasWarned)).toEqual([false, false, true, true, true]);
    expect(ofType(events, "notice").filter(({ message }) => message.includes("was told"))).toHaveLength(1);
    expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
  });

  test("a model that heeds the warning finishes", async () => {
    const { start, host } = await stage(runtime, (results) => (results.some(wasWarned) ? undefined : [["fetch"]]));
    const { runId, output } = await start();
    expect(output).toBe("Done.");
    expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
  });

  test("a cycle of failing calls is stopped, though request ids and times differ", async () => {
    let requests = 0;
    const message = () => `Closed at 10:00:${10 + ++requests} after ${requests} ms (req_${crypto.randomUUID()}).`;
    const { start } = await stage(runtime, ({ length }) => [["fetch", { shelf: length % 3 }]], {
      actions: [action("fetch", failing(message))],
    });
    expect([(await start()).error.code, requests]).toEqual(["REPEATED_FAILURE", 16]);
  });

  test("equal calls that were made together count as one try", async () => {
    const { start, requests } = await stage(runtime, () => Array(8).fill(["fetch"]));
    expect((await start()).error.code).toBe("REPEATED_FAILURE");
    expect(requests()).toHaveLength(6);
  });

  let percent = 0;
  test.each([
    ["a check that fails again after each edit", ({ length }) => [[length % 2 ? "patch" : "fetch"]], [closed, patch]],
    ["polling that succeeds with the same answer", () => [["fetch"]], [action("fetch", () => "pending")]],
    [
      "polling whose error shows progress",
      () => [["fetch"]],
      [
        action(
          "fetch",
          failing(() => `At ${++percent}%.`),
        ),
      ],
    ],
    ["a search in which every guess fails", ({ length }) => [["fetch", { shelf: length }]], [closed]],
  ])("%s goes on", async (_name, next, actions) => {
    const { start, requests } = await stage(runtime, (results) => (results.length < 20 ? next(results) : undefined), {
      actions,
    });
    expect((await start()).output).toBe("Done.");
    expect(requests().at(-1).some(wasWarned)).toBe(false);
  });

  test("a resume pays for one more turn while the cause stands, and finishes once it is mended", async () => {
    let open = false;
    const fetch = action("fetch", () => (open ? "Here." : failing("The archive is closed.")()));
    const next = (results) => (results.at(-1)?.output ? undefined : [["fetch"]]);
    const { start, resume, requests, host } = await stage(runtime, next, { actions: [fetch] });
    const { runId } = await start();

    expect([(await resume(runId)).error.code, requests().length]).toEqual(["REPEATED_FAILURE", 7]);
    open = true;
    expect([(await resume(runId)).output, requests().length]).toEqual(["Done.", 9]);
    expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
  });

  test("whatever the calls, it is stopped at the limit's equal failure since a success, and only after a warning", async () => {
    const names = fc.array(fc.constantFrom("x", "x", "x", "y", "y", "ok"), { maxLength: 25, size: "max" });
    const property = fc.asyncProperty(names, fc.integer({ min: 2, max: 5 }), async (plan, limit) => {
      const next = ({ length }) =>
        plan[length] && [plan[length] === "ok" ? ["patch"] : ["fetch", { id: plan[length] }]];
      const { start, requests } = await stage(runtime, next, { limits: { maxRepeatedFailures: limit } });
      const stopsAt = plan.findIndex((name, at) => {
        const sinceSuccess = plan.slice(plan.lastIndexOf("ok", at) + 1, at + 1);
        return sinceSuccess.filter((other) => other === name).length === limit;
      });

      const { error } = await start();

      expect(error?.code).toBe(stopsAt < 0 ? undefined : "REPEATED_FAILURE");
      expect(requests()).toHaveLength((stopsAt < 0 ? plan.length : stopsAt) + 1);
      if (error) expect(wasWarned(requests().at(-1)[plan.lastIndexOf(plan[stopsAt], stopsAt - 1)])).toBe(true);
    });
    await fc.assert(property, { seed: 8, numRuns: 25 });
  });
});

test("a harness that is started again after each failure keeps its count", async () => {
  let isDown = true;
  const { start, requests } = await stage(harnessName, () => {
    isDown = !isDown;
    if (isDown) throw new ReinsError("RATE_LIMITED", "Wait.", { retry: { afterMs: 0 } });
    return [["fetch"]];
  });
  expect([(await start()).error.code, requests().length]).toEqual(["REPEATED_FAILURE", 11]);
});

test.each([
  ["echo broken >&2; exit 2", "REPEATED_FAILURE"],
  ["sleep 0; exit 2", undefined],
])("the command `%s`, run again and again, ends with the error %s", async (command, code) => {
  const script = ({ turn }) => (turn < 9 ? calling("shell", { command }) : "Done.");
  const { run, model } = await testHost(script, { policy: fullAuto, workspace: project() });
  const { error } = await run(manifest([prompt("a", "Go.", { tools: ["shell"] })]));
  expect(model.requests.at(-1).results[0].output).toMatch(/^Exit code 2\n/);
  expect([error?.code, model.requests.at(-1).results.some(wasWarned)]).toEqual([code, code !== undefined]);
});

test("`retry` gives a task that was stopped a new conversation", async () => {
  const { start, requests } = await stage("native", () => [["fetch"]], {
    step: { retry: { attempts: 1, delayMs: 0 } },
  });
  await start();
  expect(requests().map(({ length }) => length)).toEqual([0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5]);
});

test("a task is stopped at the same call after a crash at any commit", async () => {
  const models = () => ({ default: scriptedModel([calling("fetch")]) });
  const { crashes } = await crashSweep({
    store: memoryStore,
    host: (store) => createHost({ store, actions: [closed], models: models() }),
    start: (host, runId) => host.run(manifest([prompt("a", "Go.", { tools: ["fetch"] })]), { runId }),
  });
  expect(crashes).toBeGreaterThan(20);
});

describe("a run that 0.1.0 recorded", () => {
  const fixture = (name) => join(import.meta.dirname, `fixtures/repeats-0.1.0-${name}.jsonl`);

  test.each(["completed", "turn-limit"])("with a call that failed again and again replays (%s)", async (name) => {
    const { host } = await testHost();
    expect(await host.replay(fixture(name))).toMatchObject({ matches: true });
  });

  test("goes on with the results that its model had seen, and the model is told before it is stopped", async () => {
    const { host, resume, requests } = await stage("native", () => [["fetch"]]);
    const { id } = await host.import(fixture("turn-limit"));

    expect((await resume(id)).error.code).toBe("REPEATED_FAILURE");
    expect(requests().map((results) => results.map(wasWarned))).toEqual([[...Array(9).fill(false), true]]);
    expect(await host.replay(id)).toMatchObject({ matches: true });
  });
});
