import { ReinsError } from "@reins/core";
import { startModelServer } from "@reins/testkit";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { setUp } from "../cli/fixtures.ts";
import { action } from "../replay/support.ts";
import { project, reins } from "../support/cli.ts";
import { harnessName, scriptedHarness } from "../support/harness.ts";
import { echo, manifest, ofType, prompt, testHost } from "../support/host.ts";
import { serveUsage, streams } from "../support/usage-server.ts";

const one = manifest([prompt("a", "x")]);
const million = { inputTokens: 1e6, outputTokens: 0, totalTokens: 1e6 };
const warnings = (events) => ofType(events, "notice").map(({ message }) => message);

async function runOn(type, events, price, { model = "m", ...options } = {}) {
  vi.stubEnv("WORK_KEY", "secret-key");
  onTestFinished(() => void vi.unstubAllEnvs());
  const providers = { work: { type, apiKeyEnv: "WORK_KEY", baseUrl: await serveUsage(() => events) } };
  const { run } = await testHost(echo, { providers, models: { default: { id: `work/${model}`, price } }, ...options });
  return run(one);
}

describe("a reply's cost", () => {
  const writes = streams.anthropic(
    {
      input_tokens: 1000,
      cache_creation_input_tokens: 30_000,
      cache_creation: { ephemeral_5m_input_tokens: 20_000, ephemeral_1h_input_tokens: 10_000 },
    },
    { output_tokens: 100 },
  );
  const reads = streams.anthropic({ input_tokens: 1000, cache_read_input_tokens: 99_000 }, { output_tokens: 100 });
  const claude = { model: "claude-sonnet-5-5" };
  const price = { input: 4, output: 20 };

  test.each([
    ["Anthropic's multiples of input", {}, 0.004 + 0.1 + 0.08 + 0.002],
    ["the profile's own rates", { cacheWrite: 6, longCacheWrite: 9 }, 0.004 + 0.12 + 0.09 + 0.002],
  ])("has cache writes at %s", async (_name, rates, cost) => {
    const { usage } = await runOn("anthropic", writes, { ...price, ...rates }, claude);
    expect(usage).toMatchObject({ cacheWriteTokens: 30_000, costUsd: expect.closeTo(cost, 9) });
    expect(usage.costEstimated).toBeUndefined();
  });

  test("is an estimate if another vendor's long writes have no rate", async () => {
    const { usage, events } = await runOn("anthropic", writes, price);
    expect([usage.costEstimated, warnings(events)]).toEqual([true, [expect.stringContaining("longCacheWrite")]]);
  });

  test("assumes no discount for cached reads with no rate, and says that it is an estimate", async () => {
    const assumed = await runOn("anthropic", reads, price, claude);
    expect(assumed.usage).toMatchObject({ costUsd: expect.closeTo(0.402, 9), costEstimated: true });
    expect(warnings(assumed.events)).toEqual([expect.stringContaining("price.cachedInput")]);

    const known = await runOn("anthropic", reads, { ...price, cachedInput: 0.4 }, claude);
    expect([known.usage.costUsd, known.usage.costEstimated]).toEqual([expect.closeTo(0.0456, 9), undefined]);
  });

  test.each([
    [100_000, 0.0456],
    [99_999, 0.008 + 0.0792 + 0.003],
  ])("of 100,000 input tokens, with higher rates above %i, is %f", async (above, cost) => {
    const longContext = { above, input: 8, cachedInput: 0.8, output: 30 };
    const { usage } = await runOn("anthropic", reads, { ...price, cachedInput: 0.4, longContext }, claude);
    expect(usage.costUsd).toBeCloseTo(cost, 9);
  });

  const charged = streams.chat({ usage: { prompt_tokens: 1e6, completion_tokens: 1, cost: 3 } });

  test("is the provider's own if the profile has no price, and the budget counts it", async () => {
    const { usage, events } = await runOn("openai-compatible", charged, undefined, { limits: { maxCostUsd: 50 } });
    expect([usage.costUsd, usage.costEstimated, warnings(events)]).toEqual([3, undefined, []]);
  });

  test.each([
    [3, undefined],
    [2, true],
  ])("by a price of %i, where the provider says 3, has costEstimated %s", async (input, costEstimated) => {
    const { usage } = await runOn("openai-compatible", charged, { input, output: 0 });
    expect([usage.costUsd, usage.costEstimated]).toEqual([input, costEstimated]);
  });
});

describe("a harness's model", () => {
  const providers = {
    router: { type: "openai-compatible", baseUrl: "http://127.0.0.1:9" },
    work: { type: "anthropic" },
  };

  test.each([
    ["claude-code", "claude-x", ["router/anthropic/claude-x", "anthropic/claude-x"], 2],
    ["claude-code", "claude-x", ["router/claude-x"], undefined],
    ["claude-code", "claude-x", ["work/claude-x"], 1],
    ["claude-code", "claude-x-20251001", ["anthropic/claude-x"], 1],
    ["claude-code", "claude-x", ["anthropic/claude-x-20251001"], 1],
    ["claude-code", "claude-x-5", ["anthropic/claude-x"], undefined],
    ["codex", "gpt-x-2025-08-07", ["openai/gpt-x", "openai/gpt-x-2025-08-07"], 2],
    ["codex", "gpt-x-2025-08-07", ["openai/gpt-x-2024-05-13"], undefined],
    ["cursor", "gpt-x", ["openai/gpt-x"], undefined],
    ["cursor", "gpt-x", ["openai/gpt-x", "cursor/gpt-x"], 2],
    [harnessName, "gpt-x", ["router/openai/gpt-x"], 1],
    [harnessName, "gpt-x", ["openai/gpt-x", "router/gpt-x"], undefined],
  ])("on %s, called %s, takes from %j the price of number %s", async (runtime, model, ids, cost) => {
    const models = Object.fromEntries(ids.map((id, at) => [`m${at}`, { id, price: { input: at + 1, output: 0 } }]));
    const runtimes = { [runtime]: scriptedHarness(() => ({ model, text: "Hi.", usage: million })) };
    const { run } = await testHost(echo, { providers, models, runtimes });
    const { status, usage } = await run(one, { runtime });
    expect([status, usage.costUsd]).toEqual(["completed", cost]);
  });
});

describe("a total", () => {
  test("counts the calls that its cost leaves out, and is an estimate if any call is, in whatever order", async () => {
    const call = fc.record({ model: fc.constantFrom("priced", "unpriced"), estimated: fc.boolean() });
    const property = fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 5 }), async (calls) => {
      const harness = scriptedHarness(({ length }) => ({
        model: calls[length].model,
        usage: { ...million, estimated: calls[length].estimated },
        calls: length < calls.length - 1 ? [["look"]] : [],
      }));
      const { run, host } = await testHost(echo, {
        actions: [action("look", () => "Seen.")],
        models: { priced: { id: "acme/priced", price: { input: 1, output: 1 } } },
        runtimes: { [harnessName]: harness },
      });
      const { runId, usage } = await run(manifest([prompt("a", "x", { runtime: harnessName, tools: ["look"] })]));

      const priced = calls.filter(({ model }) => model === "priced").length;
      expect(usage.costUsd).toBe(priced || undefined);
      expect(usage.unpricedCalls).toBe((priced && calls.length - priced) || undefined);
      expect(usage.estimated).toBe(calls.some(({ estimated }) => estimated) || undefined);
      expect((await host.get(runId)).usage).toEqual(usage);
    });
    await fc.assert(property, { seed: 11, numRuns: 30 });
  });

  async function overHttp(replies, limits = {}) {
    const server = await startModelServer(() => replies.shift());
    onTestFinished(() => server.close());
    const providers = { local: { type: "openai-compatible", baseUrl: server.url } };
    return { server, ...(await testHost(echo, { providers, models: { default: "local/m" }, limits })) };
  }

  test.each([
    ["a stream that broke", [{ text: "half an ans", cut: true }, "ok"], 1, 1],
    ["a stream that broke, with no retry left", [{ text: "half an ans", cut: true }], 0, 1],
    ["an outage", [{ status: 503 }, "ok"], 1, undefined],
    ["a rate limit", [{ status: 429 }, "ok"], 1, undefined],
    ["a refusal", [{ status: 401 }], 0, undefined],
  ])("after %s", async (_name, replies, modelRetries, unreportedCalls) => {
    const { run, host } = await overHttp(replies, { modelRetries });
    const { runId, usage } = await run(one);
    expect([replies, usage.unreportedCalls]).toEqual([[], unreportedCalls]);
    expect((await host.get(runId)).usage).toEqual(usage);
  });

  test("is marked after a stream that stalled, and not after a connection that was refused", async () => {
    const { run } = await overHttp([{ stall: true }], { modelRetries: 0, modelIdleMs: 100 });
    expect(await run(one)).toMatchObject({ error: { code: "MODEL_STALLED" }, usage: { unreportedCalls: 1 } });

    const { run: runLater, server: gone } = await overHttp([], { modelRetries: 0 });
    await gone.close();
    const { error, usage } = await runLater(one);
    expect([error.code, usage.unreportedCalls]).toEqual(["MODEL_UNAVAILABLE", undefined]);
  });

  test("is not marked after a proxy that could not be reached", async () => {
    const closed = await startModelServer([]);
    await closed.close();
    const providers = { far: { type: "openai-compatible", baseUrl: "https://provider.invalid/v1" } };
    const config = { providers, models: { default: "far/m" }, limits: { modelRetries: 0 } };
    const cwd = project({ "reins.config.yaml": config, "agent.yaml": one });
    const proxy = new URL(closed.url).origin;
    const env = { HTTPS_PROXY: proxy, https_proxy: proxy, NO_PROXY: undefined, no_proxy: undefined };

    const { error, usage } = (await reins(["run", "agent.yaml", "--json"], { cwd, env })).events.at(-1);

    expect([error.message, usage.unreportedCalls]).toEqual([expect.stringContaining("proxy"), undefined]);
  });

  test("of a cancelled run has the call that was in flight, and none for a step that had yet to start", async () => {
    const reached = Promise.withResolvers();
    const hang = () => {
      reached.resolve();
      return { stall: true };
    };
    const { host } = await testHost(hang, { limits: { concurrency: 1 } });
    const run = await host.run(manifest([prompt("a", "x"), prompt("b", "y")]));
    await reached.promise;
    await run.cancel();
    expect(await run.result()).toMatchObject({ status: "cancelled", usage: { unreportedCalls: 1 } });
  });

  test("has a harness's broken stream, and not its wait for an approval", async () => {
    const replies = [undefined, { calls: [["pay"]] }, { text: "Paid." }];
    const broken = new ReinsError("MODEL_UNAVAILABLE", "The stream ended.", { retry: { afterMs: 0 } });
    const { run, resume, host } = await testHost(echo, {
      actions: [action("pay", () => "Paid.", { kind: "write", irreversible: true })],
      runtimes: { [harnessName]: scriptedHarness(() => replies.shift() ?? Promise.reject(broken)) },
    });
    const { runId, approvals } = await run(manifest([prompt("a", "x", { runtime: harnessName, tools: ["pay"] })]));
    await host.approve(approvals[0].id);
    expect(await resume(runId)).toMatchObject({ output: "Paid.", usage: { unreportedCalls: 1 } });
  });

  test.each(["resume", "cancel"])("has the call that a kill cut short, both before and after `%s`", async (verb) => {
    const reached = Promise.withResolvers();
    let hasHung = false;
    const script = ({ prompt }) => {
      if (prompt === "refused") return { status: 401 };
      if (prompt !== "hangs" || hasHung) return "ok";
      hasHung = true;
      reached.resolve();
      return { stall: true };
    };
    const steps = [
      prompt("a", "refused", { onError: "continue" }),
      prompt("b", "answered", { after: ["a"] }),
      prompt("c", "hangs", { after: ["b"] }),
    ];
    const { run, json, begin } = await setUp({ "agent.yaml": manifest(steps) }, script);
    const { child, result } = begin("run", "agent.yaml", "--run-id", "r");
    await reached.promise;
    child.kill("SIGKILL");
    await result;

    expect((await run("show", "r")).stdout).toContain("not counting 1 call with no usage");
    await run(verb, "r");
    expect(await json("show", "r")).toMatchObject({ abandoned: false, usage: { unreportedCalls: 1 } });
  });

  test("is printed with its marks when a run ends", async () => {
    const providers = { work: { type: "openai-compatible", baseUrl: await serveUsage(() => streams.chat({})) } };
    const models = { default: { id: "work/a", price: { input: 1000, output: 1000 } }, other: "work/b" };
    const agent = manifest([prompt("a", "x"), prompt("b", "y", { model: "other" })]);
    const { run } = await setUp({ "agent.yaml": agent }, [], { providers, models });
    expect((await run("run", "agent.yaml")).stderr).toMatch(
      /about \d+ tokens, about \$[\d.]+ plus 1 call with no price/,
    );
  });
});
