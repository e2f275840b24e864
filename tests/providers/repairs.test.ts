import { describe, expect, test } from "vitest";
import { project } from "../support/cli.ts";
import { ofType } from "../support/host.ts";
import { ask, call, hostOn, png, serviceNames } from "./services.ts";
import { anthropic } from "./stand-ins/anthropic.ts";
import { demand } from "./stand-ins/server.ts";

const action = (name, input, more = {}) => ({ name, kind: "read", input, run: () => "teal", ...more });
const callsOnce =
  (...calls) =>
  ({ results }) =>
    results.length === 0 ? { calls } : results.join(" ");

/** A conversation that some other model had, with no reasoning and no signatures. */
const foreignMessages = (id, name = "read") => [
  { role: "user", content: [{ type: "text", text: "What colour is the door?" }] },
  { role: "assistant", content: [{ type: "tool-call", call: { id, name, input: {} } }] },
  { role: "tool", content: [{ type: "tool-result", result: { callId: id, name, output: "teal" } }] },
];

describe.each(serviceNames)("%s", (name) => {
  test("takes tools whose schemas it would refuse, and calls are checked against the real ones", async () => {
    const odd = {
      type: "object",
      properties: {
        list: { type: "array" },
        "filter[name]": { type: "string", pattern: "a+" },
        size: { type: "number", minimum: 0, maximum: 9 },
      },
      not: { required: ["other"] },
    };
    const actions = [
      action("plain", { type: "object", properties: { n: { type: "number", maximum: 5 } } }),
      action("odd", odd),
    ];
    const { run, server } = await hostOn(name, callsOnce(call("odd", { size: 3 }), call("odd", { size: 10 })), {
      actions,
    });

    const result = await run(ask({ tools: ["plain", "odd"] }));

    expect(result.output).toMatch(/^teal .*INVALID_ARGUMENTS/);
    expect(server.requests.at(-1).raw).toContain("filter[name]");
  });

  test("goes on from calls that another model made, whatever their ids and names", async () => {
    const { run } = await hostOn(name, ({ results }) => results[0]);
    const messages = foreignMessages(`functions.read:0|${"x".repeat(70)}`, "functions.read<|channel|>");

    const result = await run({ id: "ask", type: "prompt", messages, tools: ["read"] });

    expect(result).toMatchObject({ status: "completed", output: "teal" });
  });

  test("a picture that it cannot take costs that picture alone", async () => {
    const workspace = project({ "broken.gif": "GIF89a, and no more", "door.png": png(100) });
    const paths = ["broken.gif", "door.png"];
    const model = ({ results, images }) =>
      results.length < 2 ? { calls: [call("read", { path: paths[results.length] })] } : `${images} ${results[0]}`;
    const { run } = await hostOn(name, model, { workspace });

    const result = await run(ask({ tools: ["read"] }));

    const seen = ["Groq", "DeepSeek", "llama.cpp"].includes(name) ? 0 : 1;
    expect(result.output).toMatch(new RegExp(`^${seen} .*cannot be shown`, "s"));
    expect(result.warnings.filter((message) => message.includes("refused an image"))).toHaveLength(1);
  });
});

describe("signatures that are no longer good", () => {
  test.each([
    "Claude",
    "OpenAI",
    "Gemini",
    "Gemini by chat completions",
    "Gemini on OpenRouter",
    "Claude on OpenRouter",
  ])("%s: a run resumes under another account", async (name) => {
    const store = `sqlite:${project()}/runs.db`;
    const options = { store, actions: [action("paint", undefined, { kind: "write", irreversible: true })] };
    const model = ({ results }) =>
      results.length === 0
        ? { calls: [call("paint")] }
        : results.length < 3
          ? { calls: [call("glob", { pattern: "*" })] }
          : "Painted.";
    const before = await hostOn(name, model, options);
    const { runId, approvals } = await before.run(ask({ tools: ["paint", "glob"] }));
    const after = await hostOn(name, model, options);
    await after.host.approve(approvals[0].id, { by: "ada" });

    const result = await after.resume(runId);

    expect(result).toMatchObject({ status: "completed", output: "Painted." });
    expect(result.warnings).toContainEqual(expect.stringContaining("refused its earlier reasoning"));
    // What it thought after the repair went back whole, and was taken.
    expect(after.server.requests.slice(-3).map(({ refused }) => refused)).toEqual([undefined, undefined, undefined]);
    expect(after.server.requests.at(-1).raw).toMatch(
      /"(signature|encrypted_content|thought_?[sS]ignature|data)":"(?!skip)/,
    );
  });
});

test.each([
  ["Groq", "reasoning"],
  ["Cerebras", "reasoning"],
  ["DeepSeek", "reasoning_content"],
  ["Claude on OpenRouter", "reasoning_details"],
])("%s gets its reasoning back in %s, at the first try", async (name, field) => {
  const { run, server } = await hostOn(name, callsOnce(call("glob", { pattern: "*" })));
  await run(ask({ tools: ["glob"] }));
  expect(server.refusals()).toEqual([]);
  const reply = server.requests[1].body.messages.find(({ role }) => role === "assistant");
  expect(JSON.stringify(reply[field])).toContain("Thought 1.");
});

test.each(["Groq", "Cerebras", "Mistral"])("%s is spared reasoning that came from elsewhere", async (name) => {
  const { run } = await hostOn(name, ({ results }) => results[0]);
  const messages = foreignMessages("abcdefghi");
  messages[1].content.unshift({ type: "reasoning", text: "Let me look." });

  const result = await run({ id: "ask", type: "prompt", messages });

  expect(result).toMatchObject({ status: "completed", output: "teal" });
  expect(result.warnings).toContainEqual(expect.stringContaining("refused reasoning in the conversation"));
});

test("only the tool that is blamed gets a plainer schema", async () => {
  const bounded = { type: "object", properties: { n: { type: "number", maximum: 5 } } };
  const actions = [
    action("bounded", bounded),
    action("odd", { type: "object", properties: { list: { type: "array" } } }),
  ];
  const { run, server } = await hostOn("OpenAI", () => "Teal.", { actions });

  const { warnings } = await run(ask({ tools: ["bounded", "odd"] }));

  expect(warnings).toEqual([expect.stringContaining("refused the schema of odd")]);
  expect(server.requests.at(-1).body.tools.find(({ name }) => name === "bounded").parameters).toEqual(bounded);
});

test("of too many pictures, Claude keeps the newest", async () => {
  const workspace = project({ "screen.png": png(2500) });
  const model = ({ results, images }) =>
    results.length < 23 ? { calls: [call("read", { path: "screen.png", limit: results.length + 1 })] } : `${images}`;
  const { run, server } = await hostOn("Claude", model, { workspace });

  expect(await run(ask({ tools: ["read"] }))).toMatchObject({ output: "3" });
  expect(server.refusals()).toHaveLength(1);
});

test("a PDF in a result is left out for llama.cpp", async () => {
  const { run } = await hostOn("llama.cpp", ({ results }) => results[0]);
  const messages = foreignMessages("a");
  messages[2].content[0].result.media = [{ type: "file", mediaType: "application/pdf", data: "JVBERg==" }];
  expect((await run({ id: "ask", type: "prompt", messages })).output).toMatch(/^teal\n.*cannot be shown/);
});

test("a picture that the question is about is never left out", async () => {
  const { run, server } = await hostOn("DeepSeek", () => "A guess.");
  const content = [
    { type: "text", text: "What colour is this?" },
    { type: "image", mediaType: "image/png", data: png(10).toString("base64") },
  ];

  const result = await run({ id: "ask", type: "prompt", messages: [{ role: "user", content }] });

  expect(result).toMatchObject({ status: "failed", error: { code: "MODEL_REJECTED" } });
  expect(server.requests).toHaveLength(1);
});

test.each([
  ["Azure", { maxOutputTokens: 500 }, {}, { max_completion_tokens: 500 }],
  ["DeepSeek", { maxOutputTokens: 20_000 }, {}, { max_tokens: undefined }],
  ["xAI", {}, { reasoning: true }, { reasoning_effort: undefined }],
  ["OpenAI", {}, { id: "vendor/gpt-4o", reasoning: true }, { reasoning: undefined }],
])("%s: the settings %j and %j are sent in a form that it takes", async (name, step, profile, sent) => {
  const { run, server } = await hostOn(name, () => "Teal.", {}, { profile });

  const result = await run(ask(step));

  expect(result).toMatchObject({ output: "Teal.", warnings: [expect.stringContaining("refused")] });
  for (const [field, value] of Object.entries(sent)) expect(server.requests.at(-1).body[field]).toBe(value);
});

test("a long description is cut for Azure", async () => {
  const actions = [action("look", undefined, { description: "Looks. ".repeat(200) })];
  const { run } = await hostOn("Azure", callsOnce(call("look")), { actions });
  expect(await run(ask({ tools: ["look"] }))).toMatchObject({ output: "teal" });
});

test("half of a character in a result does not end a task on Claude", async () => {
  const actions = [action("look", undefined, { run: () => "teal 🚪".slice(0, -1) })];
  const { run } = await hostOn("Claude", callsOnce(call("look")), { actions });
  expect(await run(ask({ tools: ["look"] }))).toMatchObject({ output: "teal \uFFFD" });
});

test("an Expert's question may have a name that no provider takes", async () => {
  const { host, finish } = await hostOn("Gemini", ({ tools }) => ({
    calls: [call(tools[0], { text: "Which door?" })],
  }));
  const skills = {
    talk: { type: "interactiveSkill", tools: { "1. ask the user": { inputSchema: { type: "object" } } } },
  };

  const result = await finish(host.runExpert({ key: "painter", instruction: "Ask.", skills }, "Paint it."));

  expect(result.approvals).toMatchObject([{ kind: "input", tool: "1. ask the user" }]);
});

test("a refusal of what the operator asked for is not repaired", async () => {
  const profile = { options: { openai: { reasoningSummary: "auto" } } };
  const { run, server } = await hostOn("OpenAI, unverified", () => "Teal.", {}, { profile });

  const result = await run(ask());

  expect(result.error).toMatchObject({ code: "MODEL_REJECTED", message: expect.stringContaining("must be verified") });
  expect(server.requests).toHaveLength(1);
});

test("repairs use up no retries, are told once, and stay within their run", async () => {
  const { run, server } = await hostOn("OpenAI, unverified", () => "Teal.", { limits: { modelRetries: 0 } });

  const result = await run(ask(), ask({ id: "again", prompt: "And the gate?", tools: ["glob"] }));

  expect(result.status).toBe("completed");
  expect(result.warnings).toHaveLength(2);
  expect(ofType(result.events, "model.retrying")).toEqual([]);
  expect((await run(ask())).warnings).toHaveLength(2);
  expect(server.requests.filter(({ refused }) => !refused)).toHaveLength(3);
});

describe("a refusal that gives no reason", () => {
  function refusing(isRefused, status = 400, words = "Request contains an invalid argument.") {
    const api = anthropic();
    const read = (request, state) => {
      demand(!isRefused(request), `${words} Request id: ${state.newId()}`, status);
      return api.read(request, state);
    };
    return hostOn("Claude", ({ images }) => (images > 0 ? "A door." : "Teal."), {}, { api: { ...api, read } });
  }

  test("with two causes is traced to both", async () => {
    const { run } = await refusing(({ raw }) => /"effort"|cache_control/.test(raw));
    const { warnings } = await run(ask({ systemPrompt: "Be brief." }));
    expect(warnings).toEqual([expect.stringContaining("cache markers"), expect.stringContaining("reasoning effort")]);
  });

  test.each([
    [400, "Request contains an invalid argument."],
    [500, "The image service failed."],
  ])("that passes by itself changes nothing: %i %s", async (status, words) => {
    let requests = 0;
    const { run } = await refusing(() => ++requests === 1, status, words);
    const messages = foreignMessages("a");
    messages[2].content[0].result.media = [{ type: "image", mediaType: "image/png", data: png(9).toString("base64") }];
    expect(await run({ id: "ask", type: "prompt", messages })).toMatchObject({ output: "A door.", warnings: [] });
  });

  test("is traced to its cause, and the wrong guesses are not kept", async () => {
    const { run, server } = await refusing(({ body }) => body.output_config?.effort);

    const result = await run(ask({ systemPrompt: "Be brief." }));

    expect(result).toMatchObject({
      output: "Teal.",
      warnings: [expect.stringContaining("refused the reasoning effort")],
    });
    expect(server.requests.at(-1).raw).toMatch(/block_binding.*cache_control/);
  });

  test("fails the run if nothing helps, after a few different requests", async () => {
    const { run, server } = await refusing(() => true);

    const result = await run(ask({ systemPrompt: "Be brief." }));

    expect(result).toMatchObject({ error: { code: "MODEL_REJECTED" }, warnings: [] });
    // As it was, twice; then three suspects alone, in pairs and together.
    expect(server.requests).toHaveLength(9);
    expect(new Set(server.requests.map(({ raw }) => raw)).size).toBe(8);
  });
});

test.each(["Claude", "OpenAI", "Gemini", "Gemini on OpenRouter"])(
  "%s: a window smaller than was thought leads to a summary",
  async (name) => {
    let turns = 0;
    const model = ({ tools }) => {
      if (tools.length === 0) return "Read so far.";
      return ++turns <= 8 ? { calls: [call("read", { path: "page.txt", limit: turns })] } : "Teal.";
    };
    const workspace = project({ "page.txt": "word ".repeat(800) });
    const { run, server } = await hostOn(name, model, { workspace }, { window: 5000 });

    expect(await run(ask({ tools: ["read"] }))).toMatchObject({ output: "Teal.", warnings: [] });
    expect(server.refusals().length).toBeGreaterThan(0);
  },
);

test("OpenRouter's error gives the upstream reason", async () => {
  const { run } = await hostOn("Gemini on OpenRouter", () => "A guess.");
  const content = [{ type: "image", mediaType: "image/png", data: "AAAA" }];
  const { error } = await run({ id: "ask", type: "prompt", messages: [{ role: "user", content }] });
  expect(error.message).toMatch(/Provider returned error.*Invalid image/);
});
