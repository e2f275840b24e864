import { readdirSync } from "node:fs";
import { join } from "node:path";
import { builtInTools, type Message, resultsMessage, textMessage } from "@reins/core";
import { afterEach, describe, expect, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { deadEnd, engine, harnessNames, hasHarnesses, lookup, runtimeOf, scripted, task } from "./support.ts";

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const expected = {
  "claude-code": { model: /opus/, reasoning: { output_config: { effort: "low" } } },
  codex: { model: /astra/, reasoning: { reasoning: { effort: "low" } } },
  gemini: { model: /pro/, reasoning: { generationConfig: { thinkingConfig: { thinkingLevel: "LOW" } } } },
};

afterEach(() => vi.unstubAllEnvs());

describe.runIf(hasHarnesses).each(harnessNames)("%s", (name) => {
  test("carries the task to the model, and reports each reply's own usage before its calls", async () => {
    const { runtime, requests, outside } = await scripted(name, (request) =>
      request.results.length === 0
        ? {
            text: "Looking.",
            calls: [lookup(request, "a"), lookup(request, "b")],
            usage: { inputTokens: 100, outputTokens: 10 },
          }
        : { text: "Found it.", usage: { inputTokens: 200, outputTokens: 20, cachedInputTokens: 50 } },
    );
    // Neither call is answered until both have arrived, so they must overlap.
    const both = Promise.withResolvers<void>();
    const long = `${"a long line\n".repeat(5000)}the end`;
    const { context, seen } = engine(async ({ query }) => {
      if (seen.log.length === 3) both.resolve();
      await both.promise;
      return query === "a" ? 42 : long;
    });

    const result = await runtime.run(task({ tier: "powerful" }), context);

    expect(result).toEqual({ text: "Found it.", finishReason: "stop" });
    expect(seen.text).toBe("Looking.Found it.");
    expect(seen.log).toMatchObject([
      { text: "Looking.", usage: { inputTokens: 100, outputTokens: 10, totalTokens: 110 } },
      { name: "lookup" },
      { name: "lookup" },
      { text: "Found it.", usage: { inputTokens: 200, outputTokens: 20, cachedInputTokens: 50 } },
    ]);
    const [first, second] = requests;
    expect(first.instructions).toContain("Answer like a librarian.");
    expect(first.tools).toEqual([expect.stringMatching(/^(mcp_reins_)?lookup$/)]);
    expect(first.model).toMatch(expected[name].model);
    expect(first.body).toMatchObject(expected[name].reasoning);
    expect(first.headers["x-team"]).toBe("blue");
    expect(JSON.stringify(first.headers)).toContain("key-of-the-test");
    expect(String(second.results[0].output)).toContain("42");
    expect(String(second.results[1].output).includes(long)).toBe(true);
    expect(outside).toEqual([]);
  });

  test("a provider's own model gets the reasoning, and no tool but the governed ones", async () => {
    const { runtime, requests } = await scripted(name, ["Done."]);
    const asked = task({ model: "local/qwen" });

    await runtime.run(asked, engine().context);

    expect([runtime.modelOf(asked), requests[0].model]).toEqual(["qwen", "qwen"]);
    expect(requests[0].body).toMatchObject(expected[name].reasoning);
    expect(requests[0].tools).toEqual([expect.stringMatching(/^(mcp_reins_)?lookup$/)]);
  });

  test("a provider that does not serve the harness's API gets a hint that names it", async () => {
    const { runtime } = await scripted(name, [{ status: 404, text: "404 page not found" }]);

    await expect(runtime.run(task(), engine().context)).rejects.toMatchObject({
      code: "MODEL_NOT_FOUND",
      hint: expect.stringMatching(/speaks only .* API/),
    });
  });

  test("a proxy that lets nothing through is named, without its password", async () => {
    const proxy = await deadEnd();
    const env = { ...proxy.env, HTTPS_PROXY: proxy.env.HTTPS_PROXY.replace("//", "//ann:password-of-ann@") };
    const provider = { type: "openai-compatible", baseUrl: "https://far.test/v1", apiKey: "key-of-the-test" } as const;

    const error = await runtimeOf(name, { provider, env })
      .run(task(), engine().context)
      .catch((thrown) => thrown);

    expect(proxy.asked).toContain("far.test:443");
    expect(error.hint).toContain(`the proxy ${proxy.env.HTTPS_PROXY} that HTTPS_PROXY names`);
    expect(error.message + error.hint).not.toContain("password-of-ann");
  });

  test("every built-in tool's name, and the longest name, reach the host as they are", async () => {
    const names = [...builtInTools, "run_code", `tracker__${"x".repeat(55)}`];
    const inputSchema = { type: "object", properties: { n: { anyOf: [{ type: "integer" }, { type: "null" }] } } };
    const tools = names.map((tool) => ({ name: tool, description: "A tool.", inputSchema }));
    const { runtime } = await scripted(name, (request) =>
      request.turn === 1 ? { calls: request.tools.map((tool) => ({ name: tool, input: { n: 1 } })) } : "Done.",
    );
    const { context, seen } = engine();

    await runtime.run(task({ tools }), context);

    expect(seen.log.flatMap((entry) => entry.name ?? []).sort()).toEqual(names.sort());
  });

  test("goes on from a transcript, in which calls, results and images keep their kinds", async () => {
    const { runtime, requests } = await scripted(name, ["It is on shelf 4."]);
    const messages: Message[] = [
      {
        role: "user",
        content: [
          { type: "text", text: "/find this" },
          { type: "image", data: pixel, mediaType: "image/png" },
        ],
      },
      {
        role: "assistant",
        content: [{ type: "tool-call", call: { id: "call.1", name: "lookup", input: { query: "x" } } }],
      },
      resultsMessage([{ callId: "call.1", name: "lookup", output: "Shelf 4" }]),
    ];
    const { context, seen } = engine();

    await runtime.run(task({ messages }), { ...context, resumed: true });

    const parts = requests[0].messages.flatMap(({ content }) => content);
    expect(parts).toContainEqual({ type: "text", text: expect.stringContaining("/find this") });
    expect(parts).toContainEqual(expect.objectContaining({ type: "image" }));
    expect(parts).toContainEqual({ type: "tool-call", call: expect.objectContaining({ input: { query: "x" } }) });
    expect(requests[0].results).toMatchObject([{ output: "Shelf 4" }]);
    expect(seen.log).toMatchObject([{ text: "It is on shelf 4." }]);
  });

  test("@file and /name in a prompt stay text, and a task with no tools is offered none", async () => {
    const file = join(project({ "secret.txt": "the combination" }), "secret.txt");
    const prompt = `/help with @${file} and @. and @generalist`;
    const { runtime, requests } = await scripted(name, ["Done."]);

    await runtime.run(
      task({ messages: [textMessage("user", prompt)], tools: [], model: "scripted/special" }),
      engine().context,
    );

    expect(JSON.stringify(requests[0].messages)).toContain(prompt);
    expect(JSON.stringify(requests[0].body)).not.toContain("the combination");
    expect(requests[0]).toMatchObject({ tools: [], model: "special" });
  });

  test("a call that gets no answer runs nothing, and an abort leaves no home behind", async () => {
    const temporary = project();
    vi.stubEnv("TMPDIR", temporary);
    const { runtime, requests } = await scripted(name, (request) => ({ calls: [lookup(request, "a")] }));
    const asked = Promise.withResolvers<void>();
    const { context, stop } = engine(() => new Promise(() => asked.resolve()));

    const run = runtime.run(task(), context);
    await asked.promise;
    expect(readdirSync(temporary)).toHaveLength(1);
    stop.abort(new Error("Suspended."));

    await expect(run).rejects.toThrow("Suspended.");
    expect(requests).toHaveLength(1);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test.each([
    [{ status: 401, text: "Bad key key-of-the-test." }, "MODEL_AUTH", false],
    [{ status: 429, text: "Slow down." }, "RATE_LIMITED", true],
    [{ text: "Half of a reply", cut: true }, "MODEL_UNAVAILABLE", true],
  ])("%j fails with the native loop's code, and leaves retrying to the engine", async (reply, code, retry) => {
    const { runtime, requests } = await scripted(name, [reply]);

    const error = await runtime.run(task(), engine().context).catch((thrown) => thrown);

    expect(error).toMatchObject({ code, retry: retry ? {} : undefined, hint: expect.any(String) });
    expect(error.message).not.toContain("key-of-the-test");
    expect(requests).toHaveLength(1);
  });
});

describe.runIf(hasHarnesses)("what only some harnesses report", () => {
  test.each(["claude-code", "codex"] as const)("%s says when a reply was cut at the output limit", async (name) => {
    const { runtime } = await scripted(name, [{ text: "Chapter one", finishReason: "length" }]);

    expect(await runtime.run(task(), engine().context)).toEqual({ text: "Chapter one", finishReason: "length" });
  });
});
