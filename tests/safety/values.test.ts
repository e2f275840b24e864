import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { policy, setUp } from "../cli/fixtures.ts";
import { ofType, project, reins } from "../support/cli.ts";
import { fullAuto, manifest, prompt, startReceiver, testHost } from "../support/host.ts";

const tool = (id, name, input, rest = {}) => ({ id, type: "tool", tool: name, input, outputVariable: id, ...rest });
const script = (code, tools) => ({ id: "program", type: "script", code, tools });
const loopOver = (source) => ({ id: "each", type: "loop", loop: { source }, steps: [prompt("say", "{{ item }}")] });
const calling = (name, input) => ({ calls: [{ name, input }] });
const notices = (events) => ofType(events, "notice").map(({ message }) => message);
const latin1 = Buffer.from("café £5\nplain\n", "latin1");
const list = Array.from({ length: 500 }, (_, index) => `${index} ${"x".repeat(95)}\n`).join("");

async function inWorkspace(files, replies = undefined, options = {}) {
  const cwd = project(files);
  const host = await testHost(replies, { workspace: cwd, policy: fullAuto, ...options });
  return { ...host, cwd, steps: (...steps) => host.run(manifest(steps)) };
}

describe("a file larger than a model's page", () => {
  test("is looped over and written back whole by the command", async () => {
    const steps = [
      tool("list", "read", { path: "list.txt" }),
      {
        ...loopOver("list"),
        steps: [{ id: "never", type: "approval", prompt: "?", when: "false" }],
      },
      tool("save", "write", { path: "list.txt", content: "# List\n{{ list }}" }),
    ];
    const files = { "list.txt": list, "a.yaml": manifest(steps), "p.yaml": policy({ approval: "full-auto" }) };
    const { run, cwd } = await setUp(files);
    const { code, events } = await run("run", "a.yaml", "--policy", "p.yaml", "--json");
    expect(code).toBe(0);
    expect(ofType(events, "iteration.completed")).toHaveLength(500);
    expect(readFileSync(join(cwd, "list.txt"), "utf8")).toBe(`# List\n${list}`);
  });

  test("reaches a program whole, and a model in pages", async () => {
    const { steps, model } = await inWorkspace({ "list.txt": list }, [calling("read", { path: "list.txt" }), "ok"]);
    const counted = await steps(script('return (await sdk.read({ path: "list.txt" })).length', ["read"]));
    expect(counted.output).toBe(list.length);
    await steps(prompt("look", "x", { tools: ["read"] }));
    expect(model.requests[1].results[0].output).toMatch(/Go on with read \{"path":"list.txt","offset":\d+\}\.\]$/);
  });

  test("gives a step every line of a range, and a page for byteOffset", async () => {
    const { steps } = await inWorkspace({ "list.txt": list });
    const range = await steps(tool("r", "read", { path: "list.txt", offset: 2, limit: 400 }));
    expect(range.output.text).toBe(`${list.split("\n").slice(1, 401).join("\n")}\n`);
    const { output } = await steps(tool("r", "read", { path: "list.txt", byteOffset: 0 }));
    expect(output).toMatchObject({ firstLine: 1, next: { byteOffset: output.text.length } });
  });
});

describe("a step gets all of a result or an error", () => {
  test("from grep: every match, and whole lines", async () => {
    const long = `${"a".repeat(400)} hit ${"b".repeat(400)}`;
    const { steps } = await inWorkspace({ "f.txt": `${long}\n${"hit\n".repeat(1500)}` });
    const { output } = await steps(tool("g", "grep", { pattern: "hit" }));
    expect(output.matches).toHaveLength(1501);
    expect(output.matches[0]).toEqual({ path: "f.txt", line: 1, text: long });
  });

  test.each([
    ["read", { path: "list.txt" }],
    ["shell", { command: "cat list.txt" }],
    ["rows", {}],
  ])("from %s under a rule's maxOutputBytes", async (name, input) => {
    const { steps } = await inWorkspace({ "list.txt": list }, undefined, {
      actions: [{ name: "rows", kind: "read", run: () => list.split("\n") }],
      authorize: () => ({ decision: "allow", constraints: { maxOutputBytes: 1000 } }),
    });
    expect((await steps(tool("t", name, input))).error.code).toBe("OUTPUT_TOO_LARGE");
  });

  test("and a write whose result was refused is not simply retried", async () => {
    let calls = 0;
    const { steps } = await inWorkspace({}, undefined, {
      actions: [{ name: "send", kind: "write", run: () => `${calls++} ${list}` }],
      authorize: () => ({ decision: "allow", constraints: { maxOutputBytes: 1000 } }),
    });
    expect(await steps(tool("t", "send", {}, { retry: 1 }))).toMatchObject({ reason: "in-doubt" });
    expect(calls).toBe(1);
  });

  test("and a loop says so if its source is no list", async () => {
    const { run } = await testHost();
    const { events } = await run(manifest([loopOver("page")], { variables: { page: { text: "a\nb" } } }));
    expect(notices(events)).toEqual([expect.stringContaining('The loop "each" makes no pass')]);
  });
});

describe("text that is not UTF-8", () => {
  test.each([
    ["read", tool("t", "read", { path: "menu.txt" })],
    ["a range", tool("t", "read", { path: "menu.txt", limit: 1 })],
    ["UTF-16", tool("t", "read", { path: "wide.txt" })],
    ["grep", tool("t", "grep", { pattern: "caf" })],
    ["shell", tool("t", "shell", { command: "cat menu.txt" })],
    ["an edit that would mix encodings", tool("t", "edit", { path: "menu.txt", old: "plain", new: "thé" })],
    ["code", { id: "t", type: "code", language: "bash", code: "printf 'caf\\xe9'" }],
  ])("fails a step: %s", async (_name, step) => {
    const { steps } = await inWorkspace({ "menu.txt": latin1, "wide.txt": Buffer.from("\uFEFFcafé", "utf16le") });
    expect((await steps(step)).error.code).toBe("NOT_UTF8");
  });

  test("is named to a model, which cannot write its view back but can edit the rest", async () => {
    const { steps, model, cwd } = await inWorkspace({ "menu.txt": latin1 }, [
      calling("read", { path: "menu.txt" }),
      calling("write", { path: "menu.txt", content: latin1.toString() }),
      calling("edit", { path: "menu.txt", old: "plain", new: "tea" }),
      "done",
    ]);
    await steps(prompt("fix", "x", { tools: ["read", "write", "edit"] }));
    expect(model.requests[1].results[0].output).toContain("is not UTF-8");
    expect(model.requests[2].results.at(-1).error.code).toBe("NOT_UTF8");
    expect(readFileSync(join(cwd, "menu.txt"), "latin1")).toBe("café £5\ntea\n");
  });

  test("is not confused with a file that holds the replacement character", async () => {
    const { steps } = await inWorkspace({ "f.txt": "a \uFFFD b\n" });
    const { status } = await steps(
      tool("r", "read", { path: "f.txt" }),
      tool("g", "grep", { pattern: "a" }),
      tool("s", "shell", { command: "cat f.txt" }),
      tool("w", "write", { path: "f.txt", content: "{{ r }}more" }),
    );
    expect(status).toBe("completed");
  });

  test("from a server is read in the charset that it names, and otherwise refused", async () => {
    const server = createServer((request, response) => {
      response.setHeader("content-type", request.url === "/named" ? "text/plain; charset=iso-8859-1" : "text/plain");
      response.end(latin1);
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const address = `127.0.0.1:${server.address().port}`;
    const { steps } = await inWorkspace({}, undefined, {
      webhooks: { allow: [`http://${address}/*`] },
      web: { allowPrivate: [address] },
      policy: policy({ approval: "full-auto", network_access: true, tools: ["read", "web_fetch"] }),
    });
    const hook = (path) => steps({ id: "h", type: "webhook", url: `http://${address}/${path}` });
    const fetched = (path) => steps(tool("f", "web_fetch", { url: `http://${address}/${path}` }));
    const results = [await hook("named"), await hook("bare"), await fetched("named"), await fetched("bare")];
    server.close().closeAllConnections();
    expect(results).toMatchObject([
      { output: "café £5\nplain\n" },
      { error: { code: "NOT_UTF8" } },
      { output: { text: "café £5\nplain\n" } },
      { error: { code: "NOT_UTF8" } },
    ]);
  });

  test.each([
    ["is not UTF-8", latin1, "AGENTS.md is not valid UTF-8"],
    ["is cut", "é".repeat(40_000), "AGENTS.md is over 64 KiB"],
  ])("in AGENTS.md: the user is told when it %s", async (_how, content, expected) => {
    const { steps } = await inWorkspace({ "AGENTS.md": content });
    const { events } = await steps(prompt("a", "x", { tools: ["read"] }));
    expect(notices(events)).toEqual([expect.stringContaining(expected)]);
  });
});

test("AGENTS.md reaches the model with plain line ends, whichever it has", async () => {
  const { steps } = await inWorkspace({ "AGENTS.md": "one\rtwo\r\nthree" });
  const { events } = await steps(prompt("a", "x", { tools: ["read"] }));
  expect(ofType(events, "task.started")[0].instructions).toContain("one\ntwo\nthree");
});

describe("a number that would not keep its digits", () => {
  const warningsIn = (stderr) => [...stderr.matchAll(/"([^"]+)" is read as the number/g)].map((match) => match[1]);

  test("is warned of in a default, a tool's input and a webhook's body", async () => {
    const text = `schemaVersion: 1.0
variables:
  version: 1.10
  zip: 01234
  id: 1234567890123456789
  price: { type: number, value: 2.50 }
  plain: 1.5
steps:
  - { id: a, type: tool, tool: glob, when: "false", input: { pattern: x, n: 1e3 } }
  - { id: b, type: webhook, url: "http://127.0.0.1/", body: [0x10] }
`;
    const { run } = await setUp({ "a.yaml": text });
    const { stdout, stderr } = await run("validate", "a.yaml");
    expect(warningsIn(stdout + stderr)).toEqual(["1.10", "01234", "1234567890123456789", "1e3", "0x10"]);
  });

  test.each([
    ["v.yaml", "n: 1.10"],
    ["v.json", '{ "n": 1.10 }'],
    ["v.toml", "n = 1.10"],
  ])("is warned of in --vars %s", async (name, text) => {
    const { run } = await setUp({
      "a.yaml": manifest([prompt("a", "{{ n }}")], { variables: { n: 1 } }),
      [name]: text,
    });
    expect(warningsIn((await run("run", "a.yaml", "--vars", name)).stderr)).toEqual(["1.10"]);
  });

  test("is warned of or refused in --var", async () => {
    const { run } = await setUp({ "a.yaml": manifest([prompt("a", "{{ n }}")], { variables: { n: 1 } }) });
    expect((await run("run", "a.yaml", "--var", "n=1.10")).stderr).toContain("1.10 is read as 1.1");
    const long = await run("run", "a.yaml", "--var", "n=1234567890123456789");
    expect(long.code).not.toBe(0);
    expect(long.stderr).toContain("type: string");
  });

  test("is kept as text in a webhook's answer and a loop's source, even after a byte order mark", async () => {
    const body = '[1234567890123456789, 7, "1234567890123456789 \\" 1234567890123456789"]';
    const { url, webhooks } = await startReceiver(() => ({ body, headers: { "content-type": "application/json" } }));
    const { steps, host } = await inWorkspace({ "ids.json": `\uFEFF${body}` }, undefined, { webhooks });
    const items = ["1234567890123456789", 7, '1234567890123456789 " 1234567890123456789'];
    expect((await steps({ id: "h", type: "webhook", url })).output).toEqual(items);
    const { output, runId } = await steps(tool("ids", "read", { path: "ids.json" }), loopOver("ids"));
    expect(output).toEqual(items.map((item) => `<${item}>`));
    expect((await host.replay(runId)).matches).toBe(true);
  });
});

test("a run of the last release keeps its pages, marks and numbers in a resume and a replay", async () => {
  const token = "ghp_madeUp0123456789madeUp0123456789abcd";
  const cwd = project({ "reins.config.yaml": { environment: ["GITHUB_TOKEN"] } });
  const run = (...args) => reins(args, { cwd, env: { GITHUB_TOKEN: token, OPENAI_API_KEY: "lm-studio" } });
  await run("import", join(import.meta.dirname, "fixtures/views-0.1.0.jsonl"));
  expect(await run("replay", "views")).toMatchObject({ code: 0 });
  const [approval] = JSON.parse((await run("approvals", "--json")).stdout);
  await run("approve", approval.id);
  const [{ output }] = ofType((await run("resume", "views", "--json")).events, "run.completed");
  expect(output.slice(0, 4)).toMatchObject([
    { next: { path: "list.txt" } },
    "caf\uFFFD \uFFFD5",
    "[1234567890123456789]",
    "KEY=[redacted]\n",
  ]);
  expect(existsSync(join(cwd, "note.txt"))).toBe(false);
  expect(await run("replay", "views")).toMatchObject({ code: 0 });
});
