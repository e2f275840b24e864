import { describe, expect, test } from "vitest";
import { ofType } from "../support/host.ts";
import { ask, call, commandOn, hostOn } from "./services.ts";
import { anthropic } from "./stand-ins/anthropic.ts";

const outputSchema = { type: "object", properties: { colour: { type: "string" } }, required: ["colour"] };
const agent = (step) => ({ "agent.yaml": { schemaVersion: "1.0", steps: [step] } });
const noRetries = { limits: { modelRetries: 0 } };
const streamed = (events) =>
  ofType(events, "text.delta")
    .map(({ text }) => text)
    .join("");

describe("the value is the final answer", () => {
  test.each([
    '<think>Perhaps ```json\n{"colour":"red"}\n``` but no.</think>{"colour":"teal"}',
    '\n<think>{"colour":"red"}? No.</think>\n\n{"colour":"teal"}',
    'Perhaps ```{"colour":"red"}``` but no.\n</think>\n\n{"colour":"teal"}',
    'Perhaps ```{"colour":"red"}```. No, teal.</think>{"colour":"teal"}',
    '[THINK]Red?[/THINK]```json\n{"colour":"teal"}\n```',
  ])("after the thinking in %j", async (text) => {
    const { run, server } = await commandOn("a local server", () => text, agent(ask({ outputSchema })));
    const { code, stdout } = await run("run", "agent.yaml");
    expect([code, JSON.parse(stdout), server.requests.length]).toEqual([0, { colour: "teal" }, 1]);
  });

  test("inline thinking is not streamed, and goes back to the model as it was written", async () => {
    const model = ({ results }) => (results.length === 0 ? { calls: [call("glob", { pattern: "*" })] } : "Teal.");
    const { run, server } = await hostOn("llama.cpp", model);

    const result = await run(ask({ tools: ["glob"] }));

    expect([result.output, streamed(result.events)]).toEqual(["Teal.", "Teal."]);
    // Thoughts are numbered by request, and the first two were refused for their system message.
    expect(server.requests.at(-1).seen.replied).toEqual(["<think>\nThought 3.\n</think>\n\n"]);
  });

  test.each([
    ["a local server", "Models write <think> and </think> around it."],
    ["a local server", "The template ends with:\n```\n</think>\n```"],
    ["a local server", "<thought>An element.</thought> More."],
    ["Azure", "Step 1: find the line\n</think>\nStep 2: remove it."],
    ["DeepSeek", "Step 1: find the line\n</think>\nStep 2: remove it."],
    ["Claude", "<think>as you asked</think> Teal."],
  ])("%s: %j is all answer", async (name, text) => {
    const result = await (await hostOn(name, () => text)).run(ask());
    expect([result.output, streamed(result.events)]).toEqual([text, text]);
  });

  test("a closing tag alone is warned of, and is left alone inside JSON", async () => {
    const model = ({ instructions }) => (instructions ? '{"colour":"</think>"}' : "Red?\n</think>\nTeal.");
    const { run } = await hostOn("a local server", model);
    expect(await run(ask())).toMatchObject({ output: "Teal.", warnings: [expect.stringContaining("no opening tag")] });
    expect(await run(ask({ outputSchema }))).toMatchObject({ output: { colour: "</think>" }, warnings: [] });
  });

  test.each(["OpenAI", "OpenAI, unverified"])(
    "%s: commentary is not part of it, and goes back with its phase",
    async (name) => {
      const model = ({ said }) => ({
        commentary: "Let me check.",
        text: said.length === 1 ? "{}" : '{"colour":"teal"}',
      });
      const { run, server } = await hostOn(name, model);

      expect((await run(ask())).output).toBe("{}");
      expect((await run(ask({ outputSchema }))).output).toEqual({ colour: "teal" });
      expect(server.requests.at(-1).body.input.filter(({ role }) => role === "assistant")).toEqual([
        { role: "assistant", content: "Let me check.", phase: "commentary" },
        { role: "assistant", content: "{}", phase: "final_answer" },
      ]);
    },
  );
});

describe("every way that a reply can end", () => {
  const endings = {
    Claude: {
      completed: ["end_turn", "stop_sequence"],
      OUTPUT_TRUNCATED: ["max_tokens", "model_context_window_exceeded"],
      CONTENT_FILTERED: ["refusal"],
      MODEL_NO_ANSWER: ["pause_turn", "compaction", "a_later_reason"],
    },
    OpenAI: {
      OUTPUT_TRUNCATED: ["max_output_tokens"],
      CONTENT_FILTERED: ["content_filter", "refusal"],
      MODEL_NO_ANSWER: ["a_later_reason"],
    },
    Gemini: {
      completed: ["STOP"],
      OUTPUT_TRUNCATED: ["MAX_TOKENS"],
      CONTENT_FILTERED: [
        "SAFETY",
        "RECITATION",
        "LANGUAGE",
        "BLOCKLIST",
        "PROHIBITED_CONTENT",
        "SPII",
        "IMAGE_SAFETY",
        "IMAGE_PROHIBITED_CONTENT",
        "IMAGE_RECITATION",
        "blockReason",
      ],
      MODEL_NO_ANSWER: [
        "OTHER",
        "MALFORMED_FUNCTION_CALL",
        "UNEXPECTED_TOOL_CALL",
        "TOO_MANY_TOOL_CALLS",
        "MISSING_THOUGHT_SIGNATURE",
        "MALFORMED_RESPONSE",
        "NO_IMAGE",
        "IMAGE_OTHER",
        "FINISH_REASON_UNSPECIFIED",
      ],
    },
    DeepSeek: {
      completed: ["stop", "eos", "eos_token", "end_turn", "STOP"],
      OUTPUT_TRUNCATED: ["length", "model_length", "max_tokens"],
      CONTENT_FILTERED: ["content_filter", "sensitive"],
      MODEL_NO_ANSWER: ["insufficient_system_resource", "error", "abort"],
    },
  };
  const cases = Object.entries(endings).flatMap(([name, outcomes]) =>
    Object.entries(outcomes).flatMap(([outcome, words]) => words.map((word) => [name, word, outcome])),
  );

  test.each(cases)("%s's %s is %s, and is counted", async (name, ending, outcome) => {
    const { run, server } = await hostOn(name, () => ({ text: "Te", ending }), noRetries);

    const result = await run(ask());

    expect(result.error?.code ?? result.status).toBe(outcome);
    expect(result.usage.totalTokens).toBe(server.bill.inputTokens + server.bill.outputTokens);
    if (outcome === "MODEL_NO_ANSWER") expect(result.error.message).toContain(ending);
  });

  test.each(cases.filter(([, , outcome]) => outcome === "MODEL_NO_ANSWER"))(
    "no call runs from %s's %s",
    async (name, ending) => {
      const { run } = await hostOn(name, () => ({ calls: [call("glob", { pattern: "*" })], ending }), noRetries);
      const result = await run(ask({ tools: ["glob"] }));
      expect([result.error.code, ofType(result.events, "tool.proposed")]).toEqual(["MODEL_NO_ANSWER", []]);
    },
  );

  test("the reason for a refusal is told", async () => {
    const { warnings } = await (await hostOn("Claude", () => ({ ending: "refusal" }))).run(ask());
    expect(warnings).toEqual([expect.stringContaining("It was blocked.")]);
  });

  test.each([
    ["OpenAI", { commentary: "I will look now." }],
    ["DeepSeek", { thinking: "It must be teal." }],
    ["a local server", { text: "<think>It must be" }],
    ["a local server", { ending: "tool_calls" }],
    ["a local server", { text: 'Looking.\n<tool_call>\n{"name": "glob", "arguments": {}}\n</tool_call>' }],
    ["a local server", { text: '{"name": "glob", "parameters": {"pattern": "*"}}' }],
  ])("%s: %j is no answer", async (name, turn) => {
    const result = await (await hostOn(name, () => turn, noRetries)).run(ask({ tools: ["glob"] }));
    expect(result.error?.code).toBe("MODEL_NO_ANSWER");
  });

  test("an answer that only looks like a call is an answer", async () => {
    const text = "<function>spawn_thread</function>, or <tool_call>spawn_thread</tool_call>";
    expect((await (await hostOn("a local server", () => text)).run(ask({ tools: ["read"] }))).output).toBe(text);
  });

  test.each(["Claude on OpenRouter", "llama.cpp"])(
    "%s may think and say nothing once its calls are done",
    async (name) => {
      const model = ({ results }) => (results.length === 0 ? { calls: [call("glob", { pattern: "*" })] } : "");
      const result = await (await hostOn(name, model, noRetries)).run(ask({ tools: ["glob"] }));
      const warnings = [...(name === "llama.cpp" ? ["has no system role"] : []), "the answer is empty"];
      expect(result).toMatchObject({ output: "", warnings: warnings.map((text) => expect.stringContaining(text)) });
    },
  );

  test.each([
    [{ text: "Teal.", ending: "normal" }, { onTruncation: "accept" }, "Teal."],
    [{ thinking: "Nothing to report." }, { requireOutput: false }, ""],
  ])("%j is taken, with a warning, by a step with the policy %j", async (turn, completionPolicy, output) => {
    const result = await (await hostOn("DeepSeek", () => turn)).run(ask({ completionPolicy }));
    expect(result).toMatchObject({ output, warnings: [expect.stringContaining("may not have finished")] });
  });

  test("an empty answer is allowed, and warned of unless the step expects it", async () => {
    const { run } = await hostOn("Claude", () => "");
    expect(await run(ask())).toMatchObject({ output: "", warnings: [expect.stringContaining("the answer is empty")] });
    expect(await run(ask({ completionPolicy: { requireOutput: false } }))).toMatchObject({ output: "", warnings: [] });
  });
});

describe("a reply that is no answer", () => {
  test("is asked for three times, fails the run, and is asked for again by a resume", async () => {
    let works = false;
    const model = () => (works ? "Teal." : { ending: "UNEXPECTED_TOOL_CALL" });
    const { run, server } = await commandOn("Gemini", model, agent(ask()));

    const failed = await run("run", "agent.yaml", "--run-id", "door");
    expect([failed.code, failed.stdout, server.requests.length]).toEqual([1, "", 3]);
    expect(failed.stderr).toContain("UNEXPECTED_TOOL_CALL. The model could not go on.");
    expect((await run("replay", "door")).code).toBe(0);

    works = true;
    expect(await run("resume", "door")).toMatchObject({ code: 0, stdout: "Teal.\n" });
    expect((await run("replay", "door")).code).toBe(0);
  });

  test("is left out of a conversation that goes on", async () => {
    let requests = 0;
    const model = ({ replied }) => (++requests === 1 ? { text: "Re", ending: "OTHER" } : `Teal${replied.length}`);
    const { host, finish, server } = await hostOn("Gemini", model);
    const expert = { key: "painter", instruction: "Answer." };

    const { runId } = await finish(host.runExpert(expert, "The door?"));
    await finish(host.runExpert(expert, "The gate?", { continue: runId }));

    expect(server.requests.at(-1).seen.replied).toEqual(["Teal0"]);
  });

  test("counts against the budget before it is asked for again", async () => {
    const { run, server } = await hostOn("Gemini", () => ({ ending: "OTHER" }), { limits: { maxTotalTokens: 5 } });
    expect(await run(ask())).toMatchObject({ status: "suspended", reason: "budget" });
    expect(server.requests).toHaveLength(1);
  });
});

test.each(["Claude", "OpenAI", "Gemini", "DeepSeek"])("%s's keep-alives count as signs of life", async (name) => {
  // Fifty of them take two seconds.
  const { run } = await hostOn(name, () => ({ text: "Teal.", keepAlives: 50 }), {
    limits: { modelIdleMs: 1200, modelRetries: 0 },
  });
  expect(await run(ask())).toMatchObject({ output: "Teal." });
});

test("a stream that breaks off with an error may have been billed, and the total says so", async () => {
  const api = anthropic();
  const overloaded = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
  const events = (turn, request, state) =>
    turn.text === "Re"
      ? [...api.events(turn, request, state).slice(0, -3), overloaded]
      : api.events(turn, request, state);
  const answers = ["Re", "Teal."];
  const { run } = await hostOn("Claude", () => answers.shift(), {}, { api: { ...api, events } });

  expect(await run(ask())).toMatchObject({ output: "Teal.", usage: { unreportedCalls: 1 } });
});
