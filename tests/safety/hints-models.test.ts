// Each test does what the hint of a model, a runtime or the trace exporter says, and sees that it helps.
import { defaultPolicy } from "@reins/core";
import cursor from "@reins/runtime-cursor";
import { afterEach, describe, expect, test, vi } from "vitest";
import { readEnvironment } from "../../packages/otlp/src/environment.ts";
import { hasHarnesses, modelServer, runtimeOf } from "../runtimes/support.ts";
import { project } from "../support/cli.ts";
import { manifest, prompt, testHost } from "../support/host.ts";

afterEach(() => vi.unstubAllEnvs());

describe("a scripted model server", () => {
  /** Gives a function that runs steps against the server, and gives the run's error if it has one. */
  async function serving(script) {
    const server = await modelServer(script);
    async function errorOf({ steps = [prompt("ask", "Hello.")], model = {}, limits = {} } = {}) {
      const { run } = await testHost(undefined, {
        providers: { local: { type: "openai-compatible", baseUrl: server.url, apiKeyEnv: "LOCAL_KEY" } },
        models: { default: { id: "local/small", ...model } },
        limits: { modelRetries: 0, ...limits },
      });
      return (await run(manifest(steps))).error;
    }
    vi.stubEnv("LOCAL_KEY", "wrong-key");
    return { errorOf };
  }

  test.each([401, 402, 403])("that answers %i takes another key from the variable that is named", async (status) => {
    const { errorOf } = await serving(({ headers }) =>
      headers.authorization === "Bearer right-key" ? "Hi." : { status },
    );
    const { hint } = await errorOf();
    vi.stubEnv(/the key in (\w+)/.exec(hint)[1], "right-key");
    expect(await errorOf()).toBeUndefined();
  });

  test("that takes one request at a time is served by a lower concurrency", async () => {
    let isBusy = false;
    const { errorOf } = await serving(async () => {
      if (isBusy) return { status: 429 };
      isBusy = true;
      await new Promise((resolve) => setTimeout(resolve, 300));
      isBusy = false;
      return "Hi.";
    });
    const loop = { maxIterations: 2, concurrency: 2 };
    const steps = [{ id: "all", type: "loop", loop, steps: [prompt("ask", "Hello.")] }];
    expect((await errorOf({ steps })).hint).toContain("lower limits.concurrency");
    await vi.waitFor(() => expect(isBusy).toBe(false));
    expect(await errorOf({ steps, limits: { concurrency: 1 } })).toBeUndefined();
  });

  test("that is slow is waited for with a longer modelIdleMs", async () => {
    const { errorOf } = await serving([{ text: "Hi.", delayMs: 300 }]);
    expect((await errorOf({ limits: { modelIdleMs: 50 } })).hint).toContain("raise limits.modelIdleMs");
    expect(await errorOf({ limits: { modelIdleMs: 50_000 } })).toBeUndefined();
  });

  test("is asked for the right model once its name is corrected", async () => {
    const { errorOf } = await serving(({ model }) => (model === "small" ? "Hi." : { status: 404 }));
    expect((await errorOf({ model: { id: "local/smal" } })).hint).toContain("Check the name smal,");
    expect(await errorOf()).toBeUndefined();
  });

  test("that never ends a reply does so with maxOutputTokens", async () => {
    const { errorOf } = await serving(({ maxOutputTokens }) => (maxOutputTokens ? "Hi." : "x".repeat(17 * 1024 ** 2)));
    expect((await errorOf()).hint).toContain("Set maxOutputTokens");
    expect(await errorOf({ steps: [prompt("ask", "Hello.", { maxOutputTokens: 100 })] })).toBeUndefined();
  });

  test("gets a long request once the model's contextWindow is set", async () => {
    const { errorOf } = await serving(["Hi."]);
    const steps = [prompt("ask", "word ".repeat(20_000))];
    expect((await errorOf({ steps, model: { contextWindow: 8000 } })).hint).toContain("set the model's contextWindow");
    expect(await errorOf({ steps, model: { contextWindow: 80_000 } })).toBeUndefined();
  });
});

describe.runIf(hasHarnesses)("a runtime has no problem left once the setting that it names is removed", () => {
  test.each([
    ["codex", { env: { OPENAI_API_KEY: "key", CODEX_HOME: "/home" } }],
    ["codex", { env: { OPENAI_API_KEY: "key" }, options: { fast: true } }],
    ["cursor", { env: { CURSOR_API_KEY: "key" }, command: "cursor-agent" }],
  ])("%s with %j", async (name, settings) => {
    const config = { runtimes: { [name]: structuredClone(settings) } };
    async function problemsOf() {
      const options = config.runtimes[name];
      const runtime = name === "cursor" ? cursor({ ...options, projectDir: project() }) : runtimeOf(name, options);
      return (await runtime.check(defaultPolicy)).problems;
    }

    const [{ hint }] = await problemsOf();
    const path = /^Remove (\S+)\.$/.exec(hint)[1].split(".");
    const parent = path.slice(0, -1).reduce((value, key) => value[key], config);
    delete parent[path.at(-1)];

    expect(await problemsOf()).toEqual([]);
  });
});

test.each([
  ["OTEL_TRACES_EXPORTER", ["otlp", "none"]],
  ["OTEL_EXPORTER_OTLP_PROTOCOL", ["http/protobuf", "http/json"]],
  ["OTEL_TRACES_SAMPLER", ["always_on", "always_off", "traceidratio"]],
  ["OTEL_TRACES_SAMPLER_ARG", ["0", "1"]],
])("%s takes each value that its warning offers", (name, offered) => {
  function warningsWith(value) {
    vi.stubEnv("OTEL_TRACES_EXPORTER", "otlp").stubEnv("OTEL_TRACES_SAMPLER", "traceidratio").stubEnv(name, value);
    const environment = readEnvironment();
    environment.protocol("TRACES");
    environment.sampler();
    return environment.warnings;
  }

  const [{ hint }] = warningsWith("other");
  for (const value of offered) {
    expect(hint).toContain(value);
    expect(warningsWith(value)).toEqual([]);
  }
});
