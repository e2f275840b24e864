import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { memoryStore } from "@reins/store-memory";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { gate, policy, setUp } from "../cli/fixtures.ts";
import { ofType, project, reins } from "../support/cli.ts";
import { fullAuto, manifest, prompt, startReceiver, testHost } from "../support/host.ts";
import { startInboxServer } from "./inbox-server.ts";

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
    expect(lastResult(1).output).toBe("1|name = demo\n2|API_KEY = [redacted]\n3|port = 80");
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
});

describe("text that redactResult has masked", () => {
  const redactResult = (output) => JSON.parse(JSON.stringify(output).replaceAll("ann@example.com", "[redacted]"));
  const note = "mail ann@example.com today\nbye\n";
  const masking = () => inWorkspace({ note }, undefined, { redactResult });
  const readNote = tool("note", "read", { path: "note" });

  test("is the value, even in a run that has hidden a secret", async () => {
    const { steps, cwd } = await masking();
    const copy = { ...tool("w", "write", { path: "copy", content: "{{ note }}" }), after: ["text"] };
    const code = 'return await sdk.read({ path: "note" })';
    const script = { id: "s", type: "script", code, tools: ["read"], after: ["w"] };
    const { output } = await steps(readSettings, readNote, copy, script);
    expect(output).toBe("mail [redacted] today\nbye\n");
    expect(fileIn(cwd, "copy")).toBe(output);
  });

  test("is not written over the file that it was read from, which edit still changes", async () => {
    const { steps, cwd, host } = await masking();
    const { error, runId } = await steps(readNote, tool("w", "write", { path: "./note", content: "{{ note }}" }));
    expect(error.code).toBe("REDACTED_VALUE");
    expect((await host.replay(runId)).matches).toBe(true);
    await steps(readNote, tool("e", "edit", { path: "note", old: "bye\n", new: "{{ note }}" }));
    expect(fileIn(cwd, "note")).toBe("mail ann@example.com today\nmail [redacted] today\nbye\n");
  });
});

describe("a run of the last release that read a key and then waited", () => {
  async function resumeIn(files) {
    const cwd = project(files);
    const run = (...args) => reins(args, { cwd, env: { OPENAI_API_KEY: key } });
    await run("import", join(import.meta.dirname, "fixtures/key-0.1.0.jsonl"));
    const [approval] = JSON.parse((await run("approvals", "--json")).stdout);
    await run("approve", approval.id);
    return { cwd, run, ...(await run("resume", "key", "--json")) };
  }
  const config = { "reins.config.yaml": { policy: "p.yaml" }, "p.yaml": policy({ approval: "full-auto" }) };

  test.each([`key=${key}\n`, `# Logs show [redacted]\nkey=${key}\n`])(
    "does not write its mark over %j",
    async (out) => {
      const { cwd, events } = await resumeIn({ ...config, out });
      expect(ofType(events, "run.failed")[0].error.code).toBe("REDACTED_VALUE");
      expect(fileIn(cwd, "out")).toBe(out);
    },
  );

  test("warns where it writes the mark elsewhere, and replays", async () => {
    const { events, code, run } = await resumeIn(config);
    expect(code).toBe(0);
    expect(JSON.stringify(ofType(events, "notice"))).toContain("the mark may stand for a secret");
    expect(await run("replay", "key")).toMatchObject({ code: 0 });
  });
});

describe("a variable or a setting", () => {
  const using = (text) => tool("w", "write", { path: "out", content: `Fixes ${text}-12` });
  const inherited = (name, value) => {
    vi.stubEnv(name, value);
    return { environment: [name] };
  };
  const written = (name, value) => ({ connections: { git: { command: "true", env: { [name]: value } } } });
  const referred = (name, value) => {
    vi.stubEnv(name, value);
    return written("OPTION", `\${${name}}`);
  };
  const ways = [inherited, written, referred];

  test.each([
    ["JIRA_PROJECT_KEY", "PLATFORM"],
    ["SORT_KEY", "created_at"],
    ["GIT_AUTHOR_NAME", "Jane Smith"],
    ["AUTHOR", "Jane Smith"],
    ["TOKENIZER", "cl100k_base"],
  ])("%s=%s is ordinary text", async (name, value) => {
    for (const way of ways) {
      const { steps, cwd } = await inWorkspace({}, undefined, way(name, value));
      await steps(using(value));
      expect(fileIn(cwd, "out")).toBe(`Fixes ${value}-12`);
    }
  });

  test.each([
    ["STRIPE_KEY", "q8Zr2mXv91Lp"],
    ["SHOP_API_KEY", "marmalade"],
    ["clientSecret", "marmalade"],
    ["DB_PASSWORD", "/marmalade"],
    ["Authorization", "marmalade"],
  ])("%s=%s is refused by name, until it is listed under notSecret", async (name, value) => {
    for (const way of ways) {
      const strict = await inWorkspace({}, undefined, way(name, value));
      const { message } = await strict.steps(using(value)).catch((error) => error);
      expect(message).toContain(way === written ? `the setting connections.git.env.${name}` : `the variable ${name}`);
      expect(message).not.toContain(value);
      const told = await inWorkspace({}, undefined, { ...way(name, value), notSecret: [name] });
      expect((await told.steps(using(value))).status).toBe("completed");
    }
  });
});

describe("a token from `credentials`", () => {
  const ann = { id: "ann", tenant: "a" };
  const token = "token-customer";
  const inbox = tool("mail", "mail__inbox", {});
  const readToken = tool("text", "read", { path: "seen" });

  async function mailHost() {
    const { url } = await startInboxServer();
    const connections = { mail: { url, auth: { type: "oauth", profile: "mail" } } };
    return inWorkspace({ seen: `Dear ${token}` }, undefined, { connections, credentials: () => token });
  }

  test("is a secret in its principal's runs, and after a resume", async () => {
    const { run, host, resume } = await mailHost();
    const steps = [inbox, gate("wait", { after: ["mail"] }), { ...readToken, after: ["wait"] }];
    const { runId } = await run(manifest(steps), { principal: ann });
    const [{ id }] = await host.approvals();
    await expect(host.approve(id, { response: token })).rejects.toThrow('a token of the connection "mail"');
    await host.approve(id);
    expect((await resume(runId)).output).toBe("Dear [redacted]");
    await expect(run(manifest([prompt("a", token)]), { principal: ann })).rejects.toThrow("holds one of");
  });

  test("is ordinary text for everybody else", async () => {
    const { run } = await mailHost();
    const first = await run(manifest([inbox, { ...readToken, after: ["mail"] }]), { principal: ann });
    expect(first.output).toBe("Dear [redacted]");
    for (const principal of [
      { ...ann, tenant: "b" },
      { ...ann, id: "bob" },
    ]) {
      const { output } = await run(manifest([readToken], { variables: { v: token } }), { principal });
      expect(output).toBe(`Dear ${token}`);
    }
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
