import { memoryStore } from "@reins/store-memory";
import { startModelServer } from "@reins/testkit";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { echo, fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const one = manifest([prompt("a", "x")]);
const inTurn =
  (...replies) =>
  () =>
    replies.length > 1 ? replies.shift() : replies[0];

async function overHttp(script, limits = {}) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  const providers = { local: { type: "openai-compatible", baseUrl: server.url } };
  return { server, ...(await testHost(echo, { providers, models: { default: "local/m" }, limits })) };
}

describe("a model that fails", () => {
  test.each([[{ status: 503 }], [{ text: "half an ans", cut: true }], [{ stall: true }]])(
    "is tried again after %o",
    async (fault) => {
      const { run } = await overHttp(inTurn(fault, "whole"), { modelIdleMs: 1500 });
      const { output, events } = await run(one);
      expect(output).toBe("whole");
      expect(ofType(events, "model.retrying")).toHaveLength(1);
    },
  );

  test.each([401, 400])("with %i is not tried again", async (status) => {
    const { run, server } = await overHttp(() => ({ status }));
    expect(await run(one)).toMatchObject({ status: "failed", error: { hint: expect.any(String) } });
    expect(server.requests).toHaveLength(1);
  });

  test.each([
    ["seconds", () => "20"],
    ["a date", () => new Date(Date.now() + 21_000).toUTCString()],
  ])("is waited for as long as it asks in %s, and cancelling ends the wait", async (_name, header) => {
    const { host, server } = await overHttp(() => ({ status: 429, headers: { "retry-after": header() } }));
    const run = await host.run(one);
    for await (const event of run.events()) {
      if (event.type !== "model.retrying") continue;
      expect(event.delayMs).toBeGreaterThan(15_000);
      await run.cancel();
    }
    expect(await run.result()).toMatchObject({ status: "cancelled" });
    expect(server.requests).toHaveLength(1);
  });

  test("is asked again only once the wait is over", async () => {
    const times = [];
    const { run } = await overHttp(() =>
      times.push(Date.now()) === 1 ? { status: 429, headers: { "retry-after": "1" } } : "ok",
    );
    expect((await run(one)).output).toBe("ok");
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(990);
  });

  test("for three days suspends the run, and says until when", async () => {
    const { run, resume, host } = await overHttp(inTurn({ status: 429, headers: { "retry-after": "259200" } }, "ok"));
    const { runId, reason, until } = await run(one);
    expect(reason).toBe("rate-limit");
    expect(Math.round((Date.parse(until) - Date.now()) / 3_600_000)).toBe(72);
    expect(await host.recover()).toEqual([]);
    expect((await resume(runId)).output).toBe("ok");
  });

  test("fails the run, which a resume takes up with its finished work", async () => {
    const { run, resume, prompts } = await testHost(inTurn("first", { status: 401 }, "second"));
    const failed = await run(manifest([prompt("a", "x", { outputVariable: "a" }), prompt("b", "{{ a }}")]));
    expect(failed.events.slice(-2)).toMatchObject([{ type: "step.failed", stepId: "b" }, { type: "run.failed" }]);
    expect((await resume(failed.runId)).output).toBe("second");
    expect(prompts()).toEqual(["x", "first", "first"]);
  });
});

describe("an answer", () => {
  const outputSchema = {
    type: "object",
    properties: { n: { type: "number" } },
    required: ["n"],
    additionalProperties: false,
  };
  const structured = manifest([prompt("a", "x", { outputSchema, outputVariable: "a" }), prompt("b", "{{ a.n }}")]);

  test("that does not fit its schema goes back with the reason", async () => {
    const { run, prompts } = await testHost(inTurn('{"n":"1"}', 'Here:\n```json\n{"n":1}\n```', "done"));
    expect((await run(structured)).status).toBe("completed");
    expect(prompts()).toEqual(["x", expect.stringMatching(/n: .*number/), "1"]);
    expect(prompts()[1]).not.toMatch(/additional/i);
  });

  test("that never fits fails the step, and no later step sees it", async () => {
    const { run, prompts } = await testHost(() => "");
    expect((await run(structured)).error).toMatchObject({
      code: "OUTPUT_INVALID",
      message: expect.stringContaining("empty"),
    });
    expect(prompts()).toHaveLength(3);
  });

  test("that nests too deeply to record does not fit", async () => {
    const { run } = await testHost(() => `${"[".repeat(3000)}${"]".repeat(3000)}`);
    const { error } = await run(manifest([prompt("a", "x", { outputSchema: { type: "array" } })]));
    expect(error).toMatchObject({ code: "OUTPUT_INVALID", message: expect.stringContaining("100 levels") });
  });

  test("cut off at the token limit is a failure, unless the step accepts it", async () => {
    const { run } = await testHost(() => ({ text: "half", finishReason: "length" }));
    expect((await run(one)).error.code).toBe("OUTPUT_TRUNCATED");
    expect((await run(manifest([prompt("a", "x", { completionPolicy: { onTruncation: "accept" } })]))).output).toBe(
      "half",
    );
  });
});

describe("a step", () => {
  const retry = { attempts: 2, delayMs: 0 };

  test("with `retry` gets further attempts, each a new conversation", async () => {
    const { run } = await testHost(inTurn(" ", " ", "third"));
    const { output, events } = await run(
      manifest([prompt("a", "x", { retry, completionPolicy: { requireOutput: true } })]),
    );
    expect(output).toBe("third");
    expect(ofType(events, "step.retrying").map(({ attempt }) => attempt)).toEqual([2, 3]);
  });

  test("that is tried again does not repeat a write that it had made", async () => {
    const pay = vi.fn(() => "paid");
    const script = inTurn({ calls: [{ name: "pay", input: {} }] }, { status: 400 }, "done");
    const { run } = await testHost(script, { policy: fullAuto, actions: [{ name: "pay", kind: "write", run: pay }] });
    expect((await run(manifest([prompt("a", "x", { retry, tools: ["pay"] })]))).output).toBe("done");
    expect(pay).toHaveBeenCalledOnce();
  });

  test("that holds others tries again only what failed", async () => {
    const { run, prompts } = await testHost(inTurn("0", { status: 400 }, "1"));
    const each = { id: "each", type: "loop", retry, loop: { maxIterations: 2 }, steps: [prompt("a", "{{ item }}")] };
    expect((await run(manifest([each]))).output).toBe("0\n\n1");
    expect(prompts()).toEqual(["0", "1", "1"]);
  });

  test("that runs out of time gives its error as output under `onError`", async () => {
    const { run } = await testHost((request) => (request.prompt === "slow" ? { stall: true } : echo(request)));
    const steps = [
      prompt("a", "slow", { timeoutMs: 30, onError: "continue", outputVariable: "a" }),
      prompt("b", "{{ a.error.code }}"),
    ];
    expect((await run(manifest(steps))).output).toBe("<STEP_TIMEOUT>");
  });

  test("that timed out in the middle of a write suspends rather than repeat it", async () => {
    const pay = vi.fn(() => new Promise(() => {}));
    const { run, host } = await testHost(echo, {
      policy: fullAuto,
      actions: [{ name: "pay", kind: "write", run: pay }],
    });
    await host.checkPolicy("pay", {});
    const step = { id: "a", type: "tool", tool: "pay", timeoutMs: 1000, retry };
    expect((await run(manifest([step]))).reason).toBe("in-doubt");
    expect(pay).toHaveBeenCalledOnce();
    const { output } = await run(manifest([{ ...step, retry: 0, onError: "continue" }]));
    expect(output.error.message).toContain("may have taken effect");
  });

  test.each([
    ["ran out of the tool's time", () => new Promise(() => {}), {}],
    ["succeeded with too large an output", () => "x".repeat(999), { maxOutputBytes: 500 }],
    ["gave a result that is not JSON", () => 1n, {}],
  ])("whose write %s is repeated by neither `retry` nor a resume, until a person says so", async (_, first, limits) => {
    const pay = vi.fn(() => "paid").mockImplementationOnce(first);
    const { run, resume } = await testHost(echo, {
      policy: fullAuto,
      limits: { toolTimeoutMs: 50 },
      actions: [{ name: "pay", kind: "write", run: pay }],
    });
    const { runId, reason } = await run(manifest([{ id: "a", type: "tool", tool: "pay", retry }], { limits }));
    expect([reason, (await resume(runId)).reason]).toEqual(["in-doubt", "in-doubt"]);
    expect(pay).toHaveBeenCalledOnce();
    expect((await resume(runId, { inDoubt: "retry" })).output).toBe("paid");
  });

  test("whose doubtful write needs another approval is not put in doubt again by the wait", async () => {
    const pay = vi.fn(() => "paid").mockImplementationOnce(() => 1n);
    const { run, resume, host } = await testHost(echo, { actions: [{ name: "pay", kind: "write", run: pay }] });
    const ask = async () => ({ approved: true });
    const { runId } = await run(manifest([{ id: "a", type: "tool", tool: "pay" }]), { ask });
    expect((await resume(runId)).reason).toBe("in-doubt");
    await host.approve((await resume(runId, { inDoubt: "retry" })).approvals[0].id);
    expect((await resume(runId)).output).toBe("paid");
  });

  test("whose write reported its own failure is tried again", async () => {
    const pay = vi.fn(() => "paid").mockRejectedValueOnce(new Error("declined"));
    const { run } = await testHost(echo, { policy: fullAuto, actions: [{ name: "pay", kind: "write", run: pay }] });
    expect((await run(manifest([{ id: "a", type: "tool", tool: "pay", retry }]))).output).toBe("paid");
  });

  test("is not timed while a person is asked in place, and is again afterwards", async () => {
    const { run } = await testHost(() => ({ stall: true }));
    const gate = { id: "gate", type: "approval", prompt: "Go?" };
    const within = (id, steps) => ({ id, type: "loop", loop: {}, timeoutMs: 1000, steps });
    const ask = () => new Promise((resolve) => setTimeout(resolve, 1500, { approved: true }));
    const { events, error } = await run(manifest([within("outer", [within("inner", [gate, prompt("a", "x")])])]), {
      ask,
    });
    expect(ofType(events, "approval.resolved")).toHaveLength(1);
    expect(error.code).toBe("STEP_TIMEOUT");
  });

  test("fails the run with the earliest failure in manifest order", async () => {
    const { run } = await testHost(({ prompt }) => (prompt === "a" ? { status: 401, delayMs: 30 } : { status: 400 }));
    expect((await run(manifest([prompt("a", "a"), prompt("b", "b")]))).error.code).toBe("MODEL_AUTH");
  });
});

describe("a budget", () => {
  const usage = { inputTokens: 50, outputTokens: 50, totalTokens: 100 };
  const eight = manifest(Array.from({ length: 8 }, (_, index) => prompt(`s${index}`, "x")));

  test("in tokens holds under concurrency, and a higher one goes on", async () => {
    const { run, resume, prompts } = await testHost(() => ({ text: "ok", usage, delayMs: 5 }));
    const { runId, reason } = await run(eight, { budget: { maxTotalTokens: 300 } });
    expect([reason, prompts().length]).toEqual(["budget", 3]);
    expect((await resume(runId)).reason).toBe("budget");
    expect(await resume(runId, { budget: { maxTotalTokens: 900 } })).toMatchObject({
      status: "completed",
      usage: { totalTokens: 800 },
    });
    expect(prompts()).toHaveLength(8);
  });

  test("in money counts sub-runs, and the host's cannot be raised by the caller", async () => {
    const store = memoryStore();
    const { model } = await testHost(() => ({ text: "ok", usage }));
    const models = { default: { model, price: { input: 10_000, output: 10_000 } } };
    const poor = await testHost(echo, { store, models, limits: { maxCostUsd: 2 } });
    const { runId } = await poor.run(manifest([{ id: "sub", type: "sub-run", manifest: eight }]));
    expect(await poor.resume(runId, { budget: { maxCostUsd: 50 } })).toMatchObject({
      reason: "budget",
      usage: { costUsd: 2 },
    });
    const rich = await testHost(echo, { store, models, limits: { maxCostUsd: 9 } });
    expect(await rich.resume(runId, {})).toMatchObject({ status: "completed", usage: { costUsd: 8 } });
  });

  test("in time is summed over attempts", async () => {
    const { run, resume } = await testHost(() => ({ text: "ok", delayMs: 60 }));
    const { runId, reason } = await run(eight, { budget: { maxDurationMs: 50 }, execution: { mode: "sequential" } });
    expect(reason).toBe("budget");
    expect(ofType((await resume(runId)).events, "model.started")).toEqual([]);
  });
});

test("a credential reaches neither the journal, an event, nor the model", async () => {
  vi.stubEnv("OPENAI_API_KEY", 'sk-"hush"-secret');
  onTestFinished(() => vi.unstubAllEnvs());
  const store = memoryStore();
  const leak = {
    name: "leak",
    kind: "read",
    run: () => ({ [process.env.OPENAI_API_KEY]: process.env.OPENAI_API_KEY }),
  };
  const { run, model } = await testHost([{ calls: [{ name: "leak", input: {} }] }, "done"], { store, actions: [leak] });
  const { runId, events } = await run(manifest([prompt("a", "x", { tools: ["leak"] })]));
  const everything = JSON.stringify([await store.read(runId), events, model.requests[1].results]);
  expect(everything).toContain("[redacted]");
  expect(everything).not.toContain("hush");
});
