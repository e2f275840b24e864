import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type AgentOptions, InteractionUpdateSchema, JsonlLocalAgentStore, RateLimitError } from "@cursor/sdk";
import { defaultPolicy, resultsMessage, textMessage } from "@reins/core";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import createRuntime from "../src/index.ts";
import { cursorRuntime } from "../src/runtime.ts";

const task = {
  id: "t",
  instructions: "Answer like a librarian.",
  messages: [textMessage("user", "Use the lookup tool to find which shelf the atlas is on.")],
  tools: [{ name: "lookup", description: "Finds a book.", inputSchema: { type: "object" } }],
  tier: "balanced",
  reasoning: "low",
  maxTurns: 5,
};
const catalog = [
  { id: "composer-2", displayName: "Composer" },
  { id: "claude-sonnet", displayName: "Sonnet", parameters: [{ id: "effort", values: [{ value: "low" }] }] },
];
const usage = { inputTokens: 100, outputTokens: 10, cacheReadTokens: 40, cacheWriteTokens: 0 };

/** A fake agent, since a real one needs Cursor's service. Its updates are checked against the SDK's own schema. */
function fake(play) {
  const seen = { options: {} as AgentOptions, text: "", cancel: vi.fn(), close: vi.fn() };
  async function create(options: AgentOptions) {
    seen.options = options;
    async function send({ text }, { onDelta }) {
      seen.text = text;
      const emit = (update) => onDelta({ update: InteractionUpdateSchema.parse(update) });
      return { status: "running", cancel: seen.cancel, wait: () => play(emit, options.local.customTools) };
    }
    return { send, close: seen.close };
  }
  const sdk = { Agent: { create }, Cursor: { models: { list: async () => catalog } }, JsonlLocalAgentStore };
  const source = { version: async () => "1.5.3", load: async () => sdk };
  return { seen, runtime: cursorRuntime({ env: { CURSOR_API_KEY: "key-of-the-test" } }, source) };
}

function context(overrides = {}) {
  const callTool = vi.fn(async ({ id, name }) => ({ callId: id, name, output: "Shelf 47" }));
  return {
    signal: new AbortController().signal,
    text: vi.fn(),
    notice: vi.fn(),
    replied: vi.fn(),
    callTool,
    ...overrides,
  };
}

afterEach(() => vi.unstubAllEnvs());

test("runs with the governed tools only, and reports each reply", async () => {
  const { runtime, seen } = fake(async (emit, tools) => {
    const { content } = await tools.lookup.execute({ title: "atlas" }, { toolCallId: "call-1" });
    emit({ type: "model-call-completed", modelCallId: "1", usage });
    emit({ type: "text-delta", text: content[0].text });
    emit({ type: "model-call-completed", modelCallId: "2", usage });
    emit({ type: "turn-ended", usage });
    return { status: "finished" };
  });
  const engine = context();

  expect(await runtime.run(task, engine)).toEqual({ text: "Shelf 47", finishReason: "stop" });

  expect(seen.options).toMatchObject({
    tools: ["mcp"],
    model: { id: "claude-sonnet", params: [{ id: "effort", value: "low" }] },
    local: { settingSources: [] },
  });
  expect(seen.text).toContain("Answer like a librarian.");
  expect(engine.callTool).toHaveBeenCalledWith({ id: "call-1", name: "lookup", input: { title: "atlas" } });
  expect(engine.replied.mock.calls.map(([reply]) => reply.usage.totalTokens)).toEqual([110, 110]);
  expect(seen.close).toHaveBeenCalled();
  expect(existsSync(seen.options.local.cwd)).toBe(false);
});

test("a continued task has its earlier results, and a model that the account lacks is passed over", async () => {
  const { runtime, seen } = fake(async () => ({ status: "finished", result: "Done." }));
  const messages = [...task.messages, resultsMessage([{ callId: "1", name: "lookup", output: "Shelf 47" }])];
  const engine = context();

  await runtime.run({ ...task, messages, model: "local/qwen" }, engine);

  expect(seen.text).toContain('{"tool_result":"lookup","id":"1","data":"Shelf 47"}');
  expect(engine.notice).toHaveBeenCalledWith("warning", "Cursor cannot run local/qwen, so it uses claude-sonnet.");
});

test("a suspension cancels the run, and its call is never answered", async () => {
  const stop = new AbortController();
  const answered = vi.fn();
  const { runtime, seen } = fake((_emit, tools) => tools.lookup.execute({}, {}).then(answered, answered));
  const callTool = () => new Promise(() => stop.abort(new Error("Suspended.")));

  await expect(runtime.run(task, context({ signal: stop.signal, callTool }))).rejects.toThrow("Suspended.");

  expect(seen.cancel).toHaveBeenCalled();
  expect(answered).not.toHaveBeenCalled();
});

test("the SDK's errors get the native loop's codes, without the key", async () => {
  const { runtime } = fake(() => Promise.reject(new RateLimitError("key-of-the-test is over", { retryAfterMs: 9000 })));

  const error = await runtime.run(task, context()).catch((thrown) => thrown);

  expect(error).toMatchObject({ code: "RATE_LIMITED", retry: { afterMs: 9000 } });
  expect(error.message).toContain("[redacted] is over");
});

test("check tells a missing SDK, a missing login and a setting that it cannot honour apart", async () => {
  const home = mkdtempSync(join(tmpdir(), "reins-cursor-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  vi.stubEnv("HOME", home).stubEnv("CURSOR_API_KEY", undefined);
  const said = async (runtime) => JSON.stringify(await runtime.check(defaultPolicy));

  expect(await said(cursorRuntime({}, { version: async () => undefined }))).toContain("npm install @cursor/sdk");
  expect(await said(createRuntime({}))).toContain("not logged in");
  expect(await said(createRuntime({ provider: { type: "openai" } }))).toContain("cannot honour provider");
  mkdirSync(join(home, ".cursor/sdk"), { recursive: true });
  writeFileSync(join(home, ".cursor/sdk/auth.json"), '{"version":1,"apiKey":"fake-login"}');
  expect(await createRuntime({}).check(defaultPolicy)).toEqual({ version: "1.5.3", payer: "login", problems: [] });
});

test.runIf(process.env.CURSOR_API_KEY)(
  "live: Cursor answers through a governed tool (needs CURSOR_API_KEY)",
  async () => {
    const engine = context();

    const { text } = await createRuntime({ env: { CURSOR_API_KEY: process.env.CURSOR_API_KEY } }).run(task, engine);

    expect(engine.callTool).toHaveBeenCalled();
    expect(engine.replied).toHaveBeenCalled();
    expect(text).toContain("47");
  },
  180_000,
);
