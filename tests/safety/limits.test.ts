// Nothing that a model, a server or a file supplies can hang or abort the host.
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { describe, expect, onTestFinished, test } from "vitest";
import { listing, scriptedServer, text, tool } from "../../packages/mcp/test/fixtures/scripted.ts";
import { manifest, policy, prompt, setUp } from "../cli/fixtures.ts";
import { project, reins } from "../support/cli.ts";
import { echo, fullAuto, ofType, testHost } from "../support/host.ts";

const words = { type: "string", pattern: "^(\\w+\\s?)*$" };
const sentence = "The quick brown fox jumps over the lazy dog and then runs far away!";
const withHeap = (megabytes) => ({ NODE_OPTIONS: `--max-old-space-size=${megabytes}` });

/** A server whose every reply is `start`, and then `piece` for ever. */
async function endlessServer(start, piece, status = 200) {
  function* body() {
    yield start;
    for (;;) yield piece;
  }
  const server = createServer((_request, response) => {
    response.writeHead(status, { "content-type": "text/event-stream" });
    Readable.from(body()).pipe(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

describe("a JSON Schema", () => {
  test("whose pattern backtracks without end fails the step, and the hint's pattern gives a verdict", async () => {
    const files = {
      "slow.yaml": manifest(prompt("a", "Go", { outputSchema: words })),
      "mended.yaml": manifest(prompt("a", "Go", { outputSchema: { ...words, pattern: "^[\\w\\s]*$" } })),
    };
    const { run } = await setUp(files, () => sentence);

    const slow = await run("run", "slow.yaml");
    expect(slow.code).toBe(1);
    expect(slow.stderr).toContain("takes too long");
    expect(slow.stderr).toContain("^[\\w\\s]*$");
    expect((await run("run", "mended.yaml")).stderr).toContain("does not match pattern");
  });

  test("whose references multiply, or lead in a circle, is an error that says so", async () => {
    const $defs = { d40: { type: "number" } };
    for (let level = 0; level < 40; level++) {
      const next = { $ref: `#/$defs/d${level + 1}` };
      $defs[`d${level}`] = { allOf: [next, next] };
    }
    const { run } = await testHost(() => "1");
    const codeFor = async (outputSchema) => (await run(manifest(prompt("a", "Go", { outputSchema })))).error.code;

    expect(await codeFor({ $ref: "#/$defs/d0", $defs })).toBe("SCHEMA_TOO_SLOW");
    expect(await codeFor({ anyOf: [{ $ref: "#" }] })).toBe("INVALID_SCHEMA");
  });

  test("of a server's tool refuses the call that it cannot check in time, and checks the next", async () => {
    const inputSchema = { type: "object", properties: { query: words } };
    const pages = listing({ ...tool("find"), inputSchema });
    const server = scriptedServer({ pages, results: { find: { content: [text("found")] } } });
    const find = (query) => ({ calls: [{ name: "docs__find", input: { query } }] });
    const { run } = await testHost([find(sentence), find("no!"), find("plain words"), "Done."], {
      policy: fullAuto,
      connections: { docs: server },
    });

    const { events } = await run(manifest(prompt("a", "Go", { tools: ["docs__*"] })));

    const outcomes = ofType(events, "tool.completed").map(({ error, output }) => error?.code ?? output);
    expect(outcomes).toEqual(["SCHEMA_TOO_SLOW", "INVALID_ARGUMENTS", "found"]);
  });

  test("gives a verdict on a long list in which every item is wrong", async () => {
    const outputSchema = { type: "object", properties: { rows: { type: "array", items: { type: "string" } } } };
    const { run } = await testHost(() => JSON.stringify({ rows: Array(200_000).fill(1) }), {
      limits: { outputRepairs: 0 },
    });
    expect((await run(manifest(prompt("a", "Go", { outputSchema })))).error.message).toContain("rows/0");
  });
});

test("a filter that searches a long text for each of many items is stopped", async () => {
  const variables = [
    { key: "rows", type: "json", value: Array(100_000).fill({ word: "ab" }) },
    { key: "book", type: "string", value: "a".repeat(4_000_000) },
  ];
  const { run } = await testHost(echo);
  const { error } = await run({ ...manifest(prompt("a", "Go", { when: "rows[.word in book]" })), variables });
  expect(error.message).toContain("a filter takes more than 5 seconds");
});

test("32 MiB of NULs on each stream of a command is cut, in a small heap", async () => {
  const command = "head -c 33554432 /dev/zero; head -c 33554432 /dev/zero >&2";
  const files = {
    "a.yaml": manifest(prompt("a", "Go", { tools: ["shell"] })),
    "p.yaml": policy({ approval: "full-auto" }),
  };
  const script = [{ calls: [{ name: "shell", input: { command } }] }, "done"];
  const { cwd, server } = await setUp(files, script, { sandbox: "none" });

  const result = await reins(["run", "a.yaml", "--policy", "p.yaml"], { cwd, env: withHeap(600) });

  expect(result).toMatchObject({ code: 0, stdout: "done\n" });
  expect(JSON.stringify(server.requests.at(-1))).toContain("[Each stream was cut to 33554432 bytes.]");
});

test.each([
  ["list.yaml", `x: [${"1,".repeat(1_000_001)}]`, "more than 1000000 values"],
  ["escapes.yaml", `x: "${"\\q".repeat(400_000)}"`, "Invalid escape"],
  ["list.json", `[${"{},".repeat(2_500_000)}1]`, "more than 1000000 values"],
  ["inline.toml", `x = [${`{${"a.".repeat(90)}a=1},`.repeat(40_000)}]`, "more than 1000000 values"],
  ["dotted.toml", `${"a.".repeat(4_000_000)}a = 1`, "more than 100 levels"],
])("%s is refused in a small heap", async (name, content, reason) => {
  const { code, stderr } = await reins(["validate", name], { cwd: project({ [name]: content }), env: withHeap(256) });
  expect(stderr).toContain(reason);
  expect(code).toBe(2);
});

test("importing some other large JSON file is refused in a small heap", async () => {
  const cwd = project({ "data.json": `[${"{},".repeat(10_000_000)}1]` });
  const { code, stderr } = await reins(["import", "data.json"], { cwd, env: withHeap(256) });
  expect(stderr).toContain("not a line of an exported run");
  expect(code).toBe(2);
});

test("a long result that nests deeply does not grow when it is saved for paging", async () => {
  const rows = Array(100).fill(JSON.parse("[".repeat(300) + "]".repeat(300)));
  const docs = scriptedServer({ pages: listing(tool("find")), results: { find: { structuredContent: { rows } } } });
  const script = [{ calls: [{ name: "docs__find", input: {} }] }, "Done."];
  const { run } = await testHost(script, { policy: fullAuto, connections: { docs } });
  const { events } = await run(manifest(prompt("a", "Go", { tools: ["docs__*"] })));
  expect(ofType(events, "artifact.created")[0].artifact.size).toBeLessThan(2 * JSON.stringify(rows).length);
});

test("arguments and results that nest too deeply fail their call, and the task goes on", async () => {
  const nested = (levels) => JSON.parse("[".repeat(levels) + "]".repeat(levels));
  const pages = listing(tool("find"), tool("odd", { annotations: nested(600) }));
  const docs = scriptedServer({ pages, results: { find: { content: [], structuredContent: { rows: nested(600) } } } });
  const find = (input) => ({ calls: [{ name: "docs__find", input }] });
  const files = {
    "a.yaml": manifest(prompt("a", "Go", { tools: ["docs__*"] })),
    "p.yaml": policy({ approval: "full-auto" }),
  };
  const { run } = await setUp(files, [find({ rows: nested(600) }), find({}), "done"], { connections: { docs } });

  const { code, events } = await run("run", "a.yaml", "--policy", "p.yaml", "--json");

  expect(code).toBe(0);
  expect(ofType(events, "tool.completed").map(({ error }) => error.code)).toEqual([
    "INVALID_ARGUMENTS",
    "LIMIT_EXCEEDED",
  ]);
});

describe("a reply that never ends", () => {
  const filler = "word ".repeat(20_000);
  const delta = `data: ${JSON.stringify({ choices: [{ delta: { content: filler } }] })}\n\n`;

  test.each([
    ["a model's text", "", delta, 200, "MODEL_REPLY_TOO_LARGE"],
    ["a model's line", "data: ", filler, 200, "MODEL_REJECTED"],
    ["a provider's comments", "", `: ${filler}\n\n`, 200, "MODEL_REPLY_TOO_LARGE"],
    ["a provider's refusal", "", filler, 401, "MODEL_AUTH"],
  ])("%s fails the step", async (_what, start, piece, status, code) => {
    const providers = { local: { type: "openai-compatible", baseUrl: await endlessServer(start, piece, status) } };
    const { host } = await testHost(echo, { providers, models: { default: "local/test" } });
    const run = await host.run(manifest(prompt("a")));
    expect((await run.result()).error).toMatchObject({ code });
  });

  test("an event of an MCP server fails its connection", async () => {
    const docs = { transport: "sse", url: await endlessServer("data: ", filler), connectTimeoutMs: 600_000 };
    const { run } = await testHost(echo, { connections: { docs } });
    const step = { id: "a", type: "tool", tool: "docs__find", input: {} };
    expect(JSON.stringify(await run(manifest(step)))).toContain("over 67108864 bytes");
  });
});
