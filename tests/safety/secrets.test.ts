import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { memoryStore } from "@reins/store-memory";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { gate, policy, setUp } from "../cli/fixtures.ts";
import { ofType, project, reins } from "../support/cli.ts";
import { fullAuto, manifest, prompt, startReceiver, testHost } from "../support/host.ts";

const key = "sk-Qz7madeUp4Jw9Xv2Lk8Rt5Yb3Nm6Hc1Pd0Fg";
const settings = `name = demo\nAPI_KEY = ${key}\nport = 80\n`;
const seen = settings.replace(key, "[redacted]");
const tool = (id, name, input) => ({ id, type: "tool", tool: name, input, outputVariable: id });
const calling = (name, input) => ({ calls: [{ name, input }] });
const readSettings = tool("text", "read", { path: "app.ini" });
const fileIn = (cwd, name) => readFileSync(join(cwd, name), "utf8");

/** Every run of eight characters of a secret that a text holds. */
const piecesOf = (secret, text) =>
  Array.from(secret.slice(7), (_, at) => secret.slice(at, at + 8)).filter((piece) => text.includes(piece));

beforeEach(() => void vi.stubEnv("OPENAI_API_KEY", key));
afterEach(() => void vi.unstubAllEnvs());

async function inWorkspace(files = {}, replies = undefined, options = {}) {
  const cwd = project({ "app.ini": settings, ...files });
  const host = await testHost(replies, { workspace: cwd, policy: fullAuto, ...options });
  const steps = (...list) => host.run(manifest(list));
  const lastResult = (turn) => host.model.requests[turn].results.at(-1);
  return { ...host, cwd, steps, lastResult };
}

describe("a mark that stands for a secret", () => {
  const agent = prompt("work", "x", { tools: ["read", "write", "edit", "shell", "store"] });
  const stored = [];
  const actions = [{ name: "store", kind: "write", input: { type: "object" }, run: (input) => stored.push(input) }];

  test.each([
    ["write", { path: "app.ini", content: `${seen}debug = 1\n` }],
    ["write", { path: "copy.json", content: '{ "reworded": "[redacted]" }' }],
    ["edit", { path: "app.ini", old: "port = 80", new: "OTHER = [redacted]" }],
    ["shell", { command: `cat > app.ini <<'END'\n${seen}END` }],
    ["store", { token: "[redacted]" }],
  ])("is not handed to %s, and the hint's edit works", async (name, input) => {
    const { steps, cwd, lastResult } = await inWorkspace(
      {},
      [
        calling("read", { path: "app.ini" }),
        calling(name, input),
        calling("edit", { path: "app.ini", old: "port = 80", new: "port = 81" }),
        "done",
      ],
      { actions },
    );
    await steps(agent);
    expect(lastResult(1).output).toBe(seen);
    expect(lastResult(2).error).toEqual({ code: "REDACTED_VALUE", message: expect.stringContaining("use edit") });
    expect(fileIn(cwd, "app.ini")).toBe(settings.replace("80", "81"));
    expect(stored).toEqual([]);
  });

  test("is not written over its file by a run that never read it", async () => {
    const { steps, cwd } = await inWorkspace();
    expect((await steps(tool("w", "write", { path: "app.ini", content: seen }))).error.code).toBe("REDACTED_VALUE");
    expect(fileIn(cwd, "app.ini")).toBe(settings);
  });

  test("is still known in a continued conversation", async () => {
    const replies = [
      calling("read", { path: "app.ini" }),
      "ok",
      calling("write", { path: "copy", content: seen }),
      "ok",
    ];
    const { host, cwd, lastResult } = await inWorkspace({}, () => replies.shift());
    const expert = { key: "helper", instruction: "Help.", tools: ["read", "write"] };
    const { runId } = await (await host.runExpert(expert, "Read it.")).result();
    await (await host.runExpert(expert, "Copy it.", { continue: runId })).result();
    expect(lastResult(3).error.code).toBe("REDACTED_VALUE");
    expect(existsSync(join(cwd, "copy"))).toBe(false);
  });

  const copy = (content) => tool("copy", "write", { path: "copy", content });
  test.each([
    ["a tool step", [copy("# Copy\n{{ text }}")]],
    ["a loop's pass", [{ id: "each", type: "loop", loop: { source: "text" }, steps: [copy("{{ item }}")] }]],
    [
      "a sub-run",
      [{ id: "sub", type: "sub-run", manifest: manifest([copy("{{ text }}")], { variables: { text: "" } }) }],
    ],
    ["a script", [{ id: "s", type: "script", code: "return vars.text.length" }]],
    ["code", [{ id: "c", type: "code", language: "bash", code: 'wc -c "$AGENT_VARIABLES_FILE"' }]],
  ])("fails %s that would use it", async (_name, later) => {
    const { steps } = await inWorkspace();
    const { error, events } = await steps(readSettings, ...later);
    expect(error.code).toBe("REDACTED_VALUE");
    expect(ofType(events, "notice")[0].message).toContain('The output of "text" has [redacted]');
  });

  test("is not sent by a webhook, even by another host after a wait, and the run replays", async () => {
    const { url, webhooks, requests } = await startReceiver();
    const options = { store: memoryStore(), webhooks };
    const first = await inWorkspace({}, undefined, options);
    const hook = { id: "h", type: "webhook", url: `${url}/?q={{ text }}`, after: ["wait"] };
    const { runId } = await first.steps(readSettings, gate("wait", { after: ["text"] }), hook);
    const second = await inWorkspace({}, undefined, options);
    await second.host.approve((await second.host.approvals())[0].id);
    expect((await second.resume(runId)).error.code).toBe("REDACTED_VALUE");
    expect(requests).toEqual([]);
    expect((await second.host.replay(runId)).matches).toBe(true);
  });

  test("is an error in a program, which cannot disguise it", async () => {
    const { steps } = await inWorkspace();
    const code = 'return (await sdk.read({ path: "app.ini" })).toUpperCase()';
    expect((await steps({ id: "s", type: "script", code, tools: ["read"] })).error.code).toBe("REDACTED_VALUE");
  });

  test("is not given to later code in a file", async () => {
    const { steps } = await inWorkspace();
    const bash = (id, code, rest) => ({ id, type: "code", language: "bash", code, ...rest });
    const { error } = await steps(
      bash("make", `printf %s%s ${key.slice(0, 9)} ${key.slice(9)} > output/key.txt`),
      bash("use", 'cat "$AGENT_INPUT_DIRECTORY/key.txt"', { after: ["make"] }),
    );
    expect(error).toMatchObject({ code: "REDACTED_VALUE", message: expect.stringContaining("key.txt") });
  });

  test("is told apart from a user's own [redacted], in a variable or a file", async () => {
    const letter = "Dear [redacted], the fee is paid.\n";
    const { run, cwd } = await inWorkspace({ "letter.txt": letter });
    const steps = [
      readSettings,
      tool("letter", "read", { path: "letter.txt" }),
      { ...copy("{{ letter }}{{ note }}"), after: ["text"] },
    ];
    const variables = { note: "Signed: [redacted]" };
    expect((await run(manifest(steps, { variables: { note: "" } }), { variables })).status).toBe("completed");
    expect(fileIn(cwd, "copy")).toBe(`${letter}Signed: [redacted]`);
  });

  test("may also come from the host's redactResult", async () => {
    const redactResult = (output) => (typeof output === "string" ? output.replace("4111", "[redacted]") : output);
    const { steps } = await inWorkspace({ card: "card 4111" }, undefined, { redactResult });
    const { error } = await steps(tool("text", "read", { path: "card" }), copy("{{ text }}"));
    expect(error.code).toBe("REDACTED_VALUE");
  });
});

describe("no piece of a secret is left by a cut", () => {
  const padded = (length) => `${"x".repeat(length)}${key}${"y".repeat(length)}`;
  const files = { "line.txt": padded(270), "page.txt": padded(50), "long.txt": padded(980) };
  const capped = (maxOutputBytes) => ({ authorize: () => ({ decision: "allow", constraints: { maxOutputBytes } }) });
  const fail = () => Promise.reject(new Error(padded(660)));
  const actions = [
    { name: "give", kind: "read", run: () => padded(230) },
    { name: "fail", kind: "read", run: fail },
  ];

  test.each([
    ["grep's 300 characters", "grep", { pattern: "^x", path: "line.txt" }, {}],
    ["the start of a page", "read", { path: "page.txt", byteOffset: 60 }, {}],
    ["the end of a page", "read", { path: "line.txt" }, { limits: { maxToolOutputBytes: 500 } }],
    ["a rule's cap on a result", "give", {}, capped(400)],
    ["the head of a command's output", "shell", { command: "cat long.txt; seq 999" }, capped(2000)],
    ["the tail of a command's output", "shell", { command: "printf %03000d 0; cat long.txt" }, capped(2000)],
    ["a long error", "fail", {}, { limits: { maxToolOutputBytes: 1000 } }],
  ])("at %s", async (_where, name, input, options) => {
    const { steps, model } = await inWorkspace(files, [calling(name, input), "ok"], { actions, ...options });
    const { events } = await steps(prompt("a", "x", { tools: [name] }));
    expect(piecesOf(key, JSON.stringify([events, model.requests[1].results]))).toEqual([]);
    expect(JSON.stringify(ofType(events, "tool.completed"))).toContain("[redacted]");
  });

  test("in a webhook's error", async () => {
    const { url, webhooks } = await startReceiver(() => ({ status: 400, body: padded(280) }));
    const { steps } = await inWorkspace({}, undefined, { webhooks });
    expect((await steps({ id: "h", type: "webhook", url })).error.message).toContain("x[redacted]y");
  });

  test("in a preview", async () => {
    const send = { name: "send", kind: "write", run: () => null, dryRun: () => padded(69_950) };
    const { steps, host } = await inWorkspace({}, undefined, { actions: [send], policy: policy() });
    await steps(tool("t", "send", {}));
    expect((await host.approvals())[0].preview).toContain("x[redacted]y");
  });

  test("at the end of what is read of AGENTS.md", async () => {
    const { steps } = await inWorkspace({ "AGENTS.md": padded(64 * 1024 - 20) });
    const { events } = await steps(prompt("a", "x", { tools: ["read"] }));
    expect(ofType(events, "task.started")[0].instructions).toContain("x[redacted]\n[The rest");
  });

  test("between two pieces of a streamed reply", async () => {
    const { steps } = await inWorkspace({}, [`It is ${key} or s`]);
    const { events } = await steps(prompt("a", "x"));
    const streamed = ofType(events, "text.delta").map(({ text }) => text);
    expect(streamed.join("")).toBe("It is [redacted] or s");
  });
});

describe("a user's text", () => {
  const note = manifest([tool("w", "write", { path: "note.txt", content: "{{ v }}" })], { variables: { v: "" } });

  async function runWith(apiKey, text) {
    const { cwd } = await setUp({ "a.yaml": note, "p.yaml": policy({ approval: "full-auto" }) });
    const args = ["run", "a.yaml", "--policy", "p.yaml", "--var", `v=${text}`];
    return { cwd, ...(await reins(args, { cwd, env: { OPENAI_API_KEY: apiKey } })) };
  }

  test.each(["lm-studio", "sk-no-key-required"])("is not rewritten by the placeholder key %s", async (apiKey) => {
    const { cwd } = await runWith(apiKey, `Install ${apiKey} first`);
    expect(fileIn(cwd, "note.txt")).toBe(`Install ${apiKey} first`);
  });

  test("that holds a real key stops the run before it is recorded", async () => {
    const { cwd, code, stdout, stderr } = await runWith(key, `Use ${key}`);
    expect(code).toBe(2);
    expect(stderr).toContain('The value given for "v" holds one of the host\'s secrets');
    expect(piecesOf(key, stdout + stderr)).toEqual([]);
    expect(JSON.parse((await reins(["runs", "--json"], { cwd })).stdout)).toEqual([]);
  });

  test("is refused in a manifest too, with its place", async () => {
    const { steps } = await inWorkspace();
    await expect(steps(prompt("a", `Use ${key}`))).rejects.toMatchObject({
      problems: [{ path: ["steps", 0, "prompt"] }],
    });
  });

  test("is refused in a response, and the approval stays pending", async () => {
    const { steps, host, resume } = await inWorkspace();
    const { runId } = await steps(gate("ask"));
    const [{ id }] = await host.approvals();
    await expect(host.approve(id, { response: key })).rejects.toThrow("holds one of the host's secrets");
    expect((await resume(runId, { ask: async () => ({ approved: true, response: key }) })).status).toBe("suspended");
    await host.approve(id, { response: "fine" });
    expect((await resume(runId)).output.response).toBe("fine");
  });
});

test("of the variables in `environment`, those that hold credentials are hidden", async () => {
  const hidden = { GITHUB_TOKEN: "0a1b2c3d4e5f6a7b", DEPLOY: "ghp_madeUp0123456789madeUp", PGPASSWORD: "tr0ub4dor-x" };
  const shown = {
    GIT_AUTHOR_NAME: "Ann Example",
    SSH_AUTH_SOCK: "/tmp/agent.sock",
    GOOGLE_CREDENTIALS: "/etc/gcp.json",
  };
  const env = { ...hidden, ...shown, DATABASE_URL: "postgres://app:h0rse-battery@db/app" };
  const files = {
    "a.yaml": manifest([tool("e", "shell", { command: "env" })]),
    "p.yaml": policy({ approval: "full-auto" }),
  };
  const { cwd } = await setUp(files, [], { environment: Object.keys(env) });
  const { stdout } = await reins(["run", "a.yaml", "--policy", "p.yaml", "--run-id", "r", "--json"], { cwd, env });
  const everything = stdout + (await reins(["export", "r"], { cwd })).stdout;
  for (const value of [...Object.values(hidden), "h0rse-battery"]) expect(everything).not.toContain(value);
  for (const value of Object.values(shown)) expect(stdout).toContain(value);
});

test.each([
  ["by a reference", `\${MY_KEY}`],
  ["as it is", key],
  ["in the shape of a name", "gsk_Qz7madeUp4Jw9Xv2Lk8Rt5Yb3Nm6"],
])("a key put where a variable's name belongs, %s, is never printed", async (_how, apiKeyEnv) => {
  const providers = { local: { type: "openai-compatible", baseUrl: "http://127.0.0.1:9/v1", apiKeyEnv } };
  const { cwd } = await setUp({ "a.yaml": manifest([prompt("a", "x")]) }, [], { providers });
  for (const args of [["run", "a.yaml"], ["doctor"]]) {
    const { stdout, stderr } = await reins(args, { cwd, env: { MY_KEY: key } });
    expect(piecesOf(key, stdout + stderr)).toEqual([]);
    expect(stdout + stderr).toContain("looks like a key");
  }
});
