import { describe, expect, test } from "vitest";
import { manifest, ofType, prompt, testHost } from "../support/host.ts";

const loop = (settings, steps, rest = {}) => ({ id: "each", type: "loop", loop: settings, steps, ...rest });
const outputOf = async (steps, variables, script) => {
  const result = await (await testHost(script)).run(manifest(steps, { variables }));
  return result.output ?? result.error ?? null;
};

describe("templates", () => {
  test("ignore case, index arrays, and give compact JSON for objects", async () => {
    const variables = { User: { Name: "Ada", tags: ["x", "y"], none: null } };
    const text = "{{user.name}} {{ user.tags[1] }} {{ user.tags.0 }} {{ user.tags }} [{{ user.none }}{{ user.gone }}]";
    expect(await outputOf([prompt("a", text)], variables)).toBe('<Ada y x ["x","y"] []>');
  });

  test("never read a value as a template, or reach a prototype", async () => {
    const variables = { a: "{{ b }} $&", b: "secret", c: {} };
    expect(await outputOf([prompt("a", "{{ a }}|{{ c.constructor }}|{{ b.length }}")], variables)).toBe(
      "<{{ b }} $&||>",
    );
  });
});

describe("the result", () => {
  const [a, b, c] = ["a", "b", "c"].map((id) => prompt(id, id));
  const marked = (step) => ({ ...step, includeInFinalOutput: true });
  test.each([
    ["is the last completed step's if none is marked", [a, b, { ...c, when: "false" }], "<b>"],
    ["is the one marked step's", [marked(a), b], "<a>"],
    ["lists several in manifest order", [marked(a), b, marked(c)], ["<a>", "<c>"]],
    ["leaves out a marked step that was skipped", [marked(a), marked({ ...b, when: "false" }), c], "<a>"],
  ])("%s", async (_name, steps, expected) => expect(await outputOf(steps)).toEqual(expected));
});

describe("a loop", () => {
  const body = [prompt("say", "{{ index }}:{{ item }}")];
  test.each([
    ["an array", ["a", "b"], {}, ["<0:a>", "<1:b>"]],
    ["an object's first array", { n: 1, list: ["a"], other: ["z"] }, {}, ["<0:a>"]],
    ["JSON in a string", '["a","b"]', {}, ["<0:a>", "<1:b>"]],
    ["lines", "a\r\n\n b ", {}, "<0:a>\n\n<1:b>"],
    ["a delimiter", "a, b", { delimiter: "," }, "<0:a>\n\n<1:b>"],
    ["a number, as nothing", 7, {}, ""],
    [
      "at most maxIterations items, skipped ones included",
      ["a", "b", "c"],
      { maxIterations: 2, condition: "item != 'a'" },
      ["<1:b>"],
    ],
    ["only the last result", ["a", "b"], { outputMode: "final" }, "<1:b>"],
  ])("takes %s", async (_name, source, settings, expected) => {
    expect(await outputOf([loop({ source: "{{ source }}", ...settings }, body)], { source })).toEqual(expected);
  });

  test("ends at its goal, carries variables, and tells later steps", async () => {
    const steps = [
      loop({ goal: "loop.current.iteration == 2", maxIterations: 5, resultVariable: "draft" }, [
        prompt("write", "{{ draft }}+{{ loop.previous.index }}", { outputVariable: "draft" }),
        prompt("review", "ignored"),
      ]),
      prompt("report", "{{ draft }} {{ loop.goalMet }} {{ loop.goalMetAtIteration }}"),
    ];
    expect(await outputOf(steps, { draft: "d" })).toBe("<<<d+>+0> true 2>");
  });

  test("that looks back at a pass's variables sees those of the steps before it", async () => {
    const each = loop({ maxIterations: 2, outputMode: "final" }, [prompt("b", "{{ loop.previous.variables.a }}")]);
    expect(await outputOf([prompt("a", "A", { outputVariable: "a" }), each])).toBe("<<A>>");
  });

  test("gives the outer item and position back after an inner loop", async () => {
    const inner = { ...loop({ source: "item" }, [prompt("x", "{{ item }}")]), id: "inner", outputVariable: "got" };
    const steps = [loop({ source: "rows" }, [inner, prompt("sum", "{{ loop.iteration }} {{ item }} {{ got }}")])];
    expect(await outputOf(steps, { rows: [[1], [2, 3]] })).toEqual(['<1 [1] ["<1>"]>', '<2 [2,3] ["<2>","<3>"]>']);
  });

  test("with onError: continue loses only the pass that failed", async () => {
    const script = ({ prompt }) => (prompt === "b" ? { status: 400 } : prompt);
    const steps = [loop({ source: "xs" }, [prompt("say", "{{ item }}")], { onError: "continue" })];
    const failure = { error: { code: "MODEL_REJECTED", message: expect.any(String) } };
    expect(await outputOf(steps, { xs: ["a", "b", "c"] }, script)).toEqual(["a", failure, "c"]);
  });

  test("runs passes together up to its concurrency, and keeps their order", async () => {
    let active = 0;
    let most = 0;
    const script = async ({ prompt }) => {
      most = Math.max(most, ++active);
      await new Promise((resolve) => setTimeout(resolve, 40 - 5 * Number(prompt)));
      active--;
      return prompt;
    };
    const steps = [loop({ source: "xs", concurrency: 3 }, [prompt("say", "{{ item }}")])];
    expect(await outputOf(steps, { xs: [0, 1, 2, 3, 4, 5] }, script)).toEqual(["0", "1", "2", "3", "4", "5"]);
    expect(most).toBe(3);
  });
});

describe("a sub-run", () => {
  const child = manifest([prompt("greet", "{{ who }} {{ tone }}")], {
    variables: { who: { type: "string" }, tone: "warm" },
  });

  test("gets only its mappings, and its events name their parent", async () => {
    const step = {
      id: "sub",
      type: "sub-run",
      manifest: child,
      variableMappings: { who: "user.name", tone: "user.gone" },
    };
    const { output, events, runId } = await (await testHost()).run(
      manifest([step], { variables: { user: { name: "Ada" }, tone: "cold" } }),
    );
    expect(output).toBe("<Ada warm>");
    expect(ofType(events, "model.completed")).toMatchObject([
      { stepId: "greet", parentId: runId, childId: `${runId}/sub` },
    ]);
  });

  test("without mappings waits for, and gets, the parent's variables", async () => {
    const steps = [prompt("name", "n", { outputVariable: "who" }), { id: "sub", type: "sub-run", manifest: child }];
    expect(await outputOf(steps, { tone: "cold" })).toBe("<<n> cold>");
  });

  test("fails on a value of the wrong type", async () => {
    expect(await outputOf([{ id: "sub", type: "sub-run", manifest: child }], { who: 3 })).toMatchObject({
      code: "INVALID_VARIABLE",
    });
  });
});

test("a whole conversation reaches the model, with only its text filled in", async () => {
  const { run, model } = await testHost();
  const messages = [
    { role: "system", content: [{ type: "text", text: "Be {{ tone }}." }] },
    { role: "user", content: [{ type: "image", data: "aGk=", mediaType: "image/png" }] },
    {
      role: "assistant",
      content: [{ type: "tool-call", call: { id: "c1", name: "look", input: { at: "{{ tone }}" } } }],
    },
    { role: "tool", content: [{ type: "tool-result", result: { callId: "c1", name: "look", output: 1 } }] },
    { role: "user", content: [{ type: "text", text: "So, {{ tone }}?" }] },
  ];
  await run(manifest([{ id: "a", type: "prompt", messages }], { variables: { tone: "brief" } }));
  expect(model.requests[0]).toMatchObject({
    instructions: "Be brief.",
    prompt: "So, brief?",
    results: [{ callId: "c1" }],
  });
  expect(JSON.stringify(model.requests[0].messages)).toContain("{{ tone }}");
});

describe("before a run exists", () => {
  const hook = { id: "h", type: "webhook", url: "https://hooks.example.com/x" };
  const carrying = [prompt("a", "{{ last }}", { outputVariable: "last" })];
  test.each([
    [
      "a misspelt variable",
      [prompt("a", "{{ topik }}")],
      { topic: "x" },
      /steps\[0\].prompt.*"topik".*Did you mean "topic"/,
    ],
    [
      "a variable that only a later step writes",
      [prompt("a", "{{ b }}"), prompt("b", "x", { outputVariable: "b" })],
      {},
      /No variable "b"/,
    ],
    [
      "a missing value",
      [prompt("a", "{{ topic }}")],
      { topic: { type: "string" } },
      /"topic" needs a value.*--var topic/,
    ],
    ["a default of the wrong type", [prompt("a", "x")], { n: { type: "number", value: "1" } }, /must be a number/],
    ["a duplicate id", [prompt("a", "x"), prompt("a", "y")], {}, /Duplicate step id "a"/],
    [
      "`after` a later step",
      [prompt("a", "x", { after: ["b"] }), prompt("b", "y")],
      {},
      /No earlier step has the id "b"/,
    ],
    ["a broken condition", [prompt("a", "x", { when: "1 +" })], {}, /steps\[0\].when/],
    [
      "overlapping passes that carry a variable",
      [loop({ maxIterations: 2, concurrency: 2 }, carrying)],
      {},
      /cannot overlap.*"last"/,
    ],
    [
      "overlapping passes with a goal",
      [loop({ maxIterations: 2, concurrency: 2, goal: "true" }, [prompt("a", "x")])],
      {},
      /a goal/,
    ],
    ["an unknown tool", [prompt("a", "x", { tools: ["gerp"] })], {}, /no tool "gerp".*Did you mean "grep"/],
    ["an unknown model", [prompt("a", "x", { model: { ref: "huge" } })], {}, /no model "huge"/],
    ["a webhook that the host does not allow", [hook], {}, /webhooks.allow/],
    ["a mistyped output schema", [prompt("a", "x", { outputSchema: { type: "text" } })], {}, /not a JSON Schema type/],
    [
      "a template in a heredoc",
      [{ id: "s", type: "tool", tool: "shell", input: { command: "cat <<E\n{{ a }}\nE" } }],
      { a: "" },
      /cannot be quoted/,
    ],
  ])("%s is refused", async (_name, steps, variables, message) => {
    const { host } = await testHost();
    const refusal = await host.run(manifest(steps, { variables })).catch((error) => error);
    expect(refusal).toMatchObject({ code: "INVALID_INPUT", message: expect.stringMatching(message) });
    expect(await host.runs()).toEqual([]);
  });

  test("values are parsed by their type, and checked", async () => {
    const { run, host } = await testHost();
    const agent = manifest([prompt("a", "{{ n }}{{ s }}{{ xs.0 }}", { when: "on" })], {
      variables: { n: 0, s: "", on: false, xs: [] },
    });
    expect((await run(agent, { textVariables: { n: "2", s: "007", on: "TRUE", xs: "[5]" } })).output).toBe("<20075>");
    await expect(host.run(agent, { textVariables: { n: "two", N: "1" } })).rejects.toThrow(
      /must be a number[\s\S]*"N".*does not declare/,
    );
  });

  test("a field with no effect is reported", async () => {
    const steps = [loop({}, [prompt("a", "x", { includeInFinalOutput: true, extensions: { x: 1 } })])];
    const { warnings } = await (await testHost()).run(manifest(steps));
    expect(warnings.map(({ path }) => path.at(-1)).sort()).toEqual(["extensions", "includeInFinalOutput"]);
  });

  test("a retry or an idempotency key that would not do what it says is reported", async () => {
    const hook = {
      id: "a",
      type: "webhook",
      url: "{{ item }}",
      idempotencyKey: "k",
      headers: { "Idempotency-Key": "k" },
    };
    const child = { id: "child", type: "sub-run", manifest: manifest([hook]) };
    const { warnings } = await (await testHost()).run(manifest([loop({}, [child], { retry: 1, onError: "continue" })]));
    expect(warnings.map(({ path }) => path.at(-1)).sort()).toEqual(["Idempotency-Key", "idempotencyKey", "retry"]);
  });
});

test.each([
  [{ maxOutputBytes: 5 }, "maxOutputBytes"],
  [{ maxInputBytes: 5 }, "maxInputBytes"],
  [{ maxMessagesPerPrompt: 1 }, "maxMessagesPerPrompt"],
  [{ maxToolCallsPerIteration: 2 }, "2 tool calls"],
  [{ providerTimeoutMs: 1 }, "providerTimeoutMs"],
])("breaking the limit %o fails the run", async (limits, named) => {
  const looping = "maxToolCallsPerIteration" in limits;
  const { run } = await testHost(() => ({
    text: "a long answer",
    delayMs: 20,
    calls: looping ? [{ name: "x", input: {} }] : [],
  }));
  const { error } = await run(manifest([prompt("a", "question", { systemPrompt: "s" })], { limits }));
  expect(error.message).toContain(named);
});

test("a condition that cannot be evaluated fails its step, under that step's `onError`", async () => {
  const test = () => {
    throw new Error("too costly");
  };
  const { run } = await testHost(undefined, { conditions: { compile: () => ({ reads: [], warnings: [], test }) } });
  const { output } = await run(manifest([prompt("a", "x", { when: "costly", onError: "continue" })]));
  expect(output).toEqual({ error: { code: "STEP_FAILED", message: "too costly" } });
});

test("a loop that asks for more concurrency than the host gives is told so", async () => {
  const { run } = await testHost(undefined, { limits: { concurrency: 2 } });
  const { warnings } = await run(manifest([loop({ maxIterations: 3, concurrency: 3 }, [prompt("a", "x")])]));
  expect(warnings).toMatchObject([{ message: expect.stringContaining("only 2") }]);
});
