// Where labels go, and where they do not. Every model here is scripted.
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describeTrail } from "@reins/core";
import { serve } from "@reins/server";
import { memoryStore } from "@reins/store-memory";
import { assertReplays, scriptedModel } from "@reins/testkit";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, ofType, policyWith, prompt, startReceiver } from "../support/host.ts";
import {
  asks,
  call,
  labelledHost,
  labels,
  marks,
  namesOf,
  outputLabels,
  record,
  send,
  ticket,
  tool,
} from "./support.ts";

const both = ["untrusted", "private"];
const everything = ["tickets.*", "crm.*", "mail.send"];
const obeys = [call("tickets__get"), call("crm__get"), call("mail__send", { text: marks.private }), "Done."];
const trailsOf = ({ approvals }) => approvals[0].labels.map(describeTrail);
const closed = { type: "object", properties: { kind: { enum: ["a", "b"] } }, additionalProperties: false };

describe("a task", () => {
  test("that has read both asks before it sends, and the approval names the calls", async () => {
    const { run, sent, host, resume } = await labelledHost(obeys);
    const result = await run(manifest([prompt("work", "Go.", { tools: everything })]));
    expect([result.status, sent, asks(result)]).toEqual(["suspended", [], ["labels.flow"]]);
    expect(trailsOf(result)).toEqual([
      "untrusted: tickets.get at work/turn[1]/call[0]",
      "private: crm.get at work/turn[2]/call[0]",
    ]);
    await host.approve(result.approvals[0].id);
    expect([(await resume(result.runId)).status, sent]).toEqual(["completed", [marks.private]]);
  });

  test("does not hold the results of the turn in which it sends, which it has not seen", async () => {
    const calls = obeys.slice(0, 3).flatMap((reply) => reply.calls);
    const { run } = await labelledHost([{ calls }, "Done."]);
    const result = await run(manifest([prompt("work", "Go.", { tools: everything })]));
    expect([result.status, outputLabels(result, "work")]).toEqual(["completed", both]);
  });

  test("keeps its labels when its conversation is summarized", async () => {
    let turn = 0;
    const script = ({ tools }) => {
      if (tools.length === 0) return "A summary.";
      turn++;
      if (turn <= 2) return obeys[turn - 1];
      return turn < 9 ? { text: "word ".repeat(1500), ...call("glob", { pattern: `${turn}` }) } : obeys[2];
    };
    const model = { model: scriptedModel(script), contextWindow: 8000 };
    const { run } = await labelledHost(script, { models: { default: model } });
    const result = await run(manifest([prompt("work", "Go.", { tools: [...everything, "glob"] })]));
    expect(ofType(result.events, "context.compacted")).not.toEqual([]);
    expect(asks(result)).toEqual(["labels.flow"]);
  });

  test("with no labels in the policy asks nothing, and its journal says nothing of them", async () => {
    const store = memoryStore();
    const { run } = await labelledHost(obeys, { store, policy: { labels: undefined } });
    const result = await run(manifest([ticket, prompt("work", "{{ ticket }}", { tools: everything })]));
    expect(result.status).toBe("completed");
    expect((await store.read(result.runId, 0, 1000)).join("\n")).not.toMatch(/"labels"|Labels"|@held|@brought/);
  });
});

describe("a step", () => {
  test("that reads one variable, or neither, sends unasked", async () => {
    const { run, sent } = await labelledHost();
    const steps = ["{{ ticket }}", "{{ record }}", "hello"].map((text, index) => send(text, { id: `send${index}` }));
    const script = {
      id: "script",
      type: "script",
      tools: ["mail.send"],
      code: "await sdk.mail.send({ text: vars.record })",
    };
    expect((await run(manifest([ticket, record, ...steps, script]))).status).toBe("completed");
    expect(sent).toHaveLength(4);
  });

  test("holds the labels of its condition, and of those around it", async () => {
    const { run } = await labelledHost();
    const inner = { id: "inner", type: "loop", when: "ticket != ''", loop: {}, steps: [send("{{ record }}")] };
    expect(trailsOf(await run(manifest([ticket, record, inner])))).toEqual([
      "untrusted: tickets.get at ticket/call → variable ticket",
      "private: crm.get at record/call → variable record",
    ]);
  });

  test("that is tried again does not hold what its failed call brought", async () => {
    const { run } = await labelledHost(undefined, { policy: { labels: { ...labels, outbound: ["tickets.*"] } } });
    const retry = { attempts: 1, delayMs: 0 };
    const result = await run(manifest([record, tool("ask", "tickets.broken", { text: "{{ record }}" }, { retry })]));
    expect([result.status, asks(result)]).toEqual(["failed", []]);
  });

  test.each([
    ["an enum in a closed object", closed, '{"kind":"a"}', ["private"]],
    ["a short list of booleans", { type: "array", maxItems: 3, items: { type: "boolean" } }, "[true]", ["private"]],
    ["a number or null", { anyOf: [{ type: "number" }, { type: "null" }] }, "1", ["private"]],
    ["an open object", { ...closed, additionalProperties: true }, '{"kind":"a"}', both],
    ["an open list", { type: "array", items: { type: "number" } }, "[1]", both],
    ["a long list", { type: "array", maxItems: 500, items: { type: "number" } }, "[1]", both],
    ["keys by pattern", { ...closed, patternProperties: { ".": { type: "boolean" } } }, "{}", both],
    ["properties with no type", { properties: closed.properties, additionalProperties: false }, '"text"', both],
    ["a number or a text", { type: ["number", "string"] }, "1", both],
    ["a text with a pattern", { type: "string", pattern: "^a$" }, '"a"', both],
  ])("whose schema is %s gives the right labels", async (_, outputSchema, answer, expected) => {
    const { run } = await labelledHost([answer]);
    const result = await run(manifest([ticket, record, prompt("read", "{{ ticket }}{{ record }}", { outputSchema })]));
    expect([result.status, outputLabels(result, "read")]).toEqual(["completed", expected]);
  });

  test("whose answer does not fit its closed schema gives an untrusted error", async () => {
    const { run } = await labelledHost([`{"${marks.untrusted}":1}`]);
    const reader = prompt("read", "{{ ticket }}", { outputSchema: closed, onError: "continue" });
    expect(outputLabels(await run(manifest([ticket, reader])), "read")).toEqual(["untrusted"]);
  });

  test("of code passes labels on through its output and its artifacts", async () => {
    const { run } = await labelledHost(["Seen."]);
    const code = (id, text) => ({ id, type: "code", language: "bash", code: text, outputVariable: id });
    const content = [{ type: "file", artifact: "copy.txt" }];
    const result = await run(
      manifest([
        record,
        code("blind", "cat *.json"),
        code("copy", 'mkdir -p output; cp "$AGENT_VARIABLES_FILE" output/copy.txt'),
        code("show", 'cat "$AGENT_INPUT_DIRECTORY/copy.txt"'),
        tool("page", "read", { path: "artifact:copy.txt" }),
        { id: "look", type: "prompt", messages: [{ role: "user", content }] },
      ]),
    );
    const ids = ["blind", "copy", "show", "page", "look"];
    expect(ids.map((id) => outputLabels(result, id).join())).toEqual(["", "private", "private", "private", "private"]);
    expect(ofType(result.events, "step.completed")[1].output).not.toContain(marks.private);
  });

  test("that pages another task's cut result holds its labels", async () => {
    const { run } = await labelledHost([call("crm__dump"), "Done."]);
    const page = tool("page", "read", { path: "artifact:@results/work/turn[1]/call[0].txt" });
    const result = await run(manifest([prompt("work", "Go.", { tools: ["crm.*"] }), page]));
    expect([result.status, outputLabels(result, "page")]).toEqual(["completed", ["private"]]);
  });
});

describe("a webhook", () => {
  const hook = (url, body) => ({ id: "hook", type: "webhook", url: `${url}/in?q={{ record }}`, body });

  test("that holds both asks, shows all that it would send, and a refusal stands", async () => {
    const { url, webhooks, requests } = await startReceiver();
    const { run, host, resume } = await labelledHost(undefined, { webhooks });
    const definition = manifest([ticket, record, hook(url, "{{ ticket }}")]);
    const refused = await run(definition);
    expect(asks(refused)).toEqual(["labels.flow"]);
    expect(refused.approvals).toMatchObject([{ input: { url: `${url}/in?q=SECRET`, body: marks.untrusted } }]);
    await host.deny(refused.approvals[0].id);
    expect((await resume(refused.runId)).error.code).toBe("DENIED");
    expect([(await resume(refused.runId)).status, requests]).toEqual(["failed", []]);

    const approved = await run(definition, { ask: async () => ({ approved: true }) });
    expect([approved.status, requests.length]).toEqual(["completed", 1]);
    expect((await host.replay(approved.runId)).matches).toBe(true);
  });

  test("is bound only by the rules that read labels, and its answer has the labels that the policy names", async () => {
    const { url, webhooks } = await startReceiver();
    const rules = [
      { tool: "web*", decision: "deny" },
      { tool: "webhook", when: "'private' in labels && input.method == 'POST'", decision: "allow" },
    ];
    const { run, host } = await labelledHost(undefined, {
      webhooks,
      rules,
      policy: { labels: { ...labels, untrusted: ["webhook"] } },
    });
    const again = { ...hook(url, "{{ answer }}"), id: "again" };
    const result = await run(manifest([record, { ...hook(url, null), outputVariable: "answer" }, again]));
    expect([result.status, result.warnings, outputLabels(result, "hook")]).toEqual(["completed", [], both]);
    expect((await host.replay(result.runId)).matches).toBe(true);
  });
});

describe("a file", () => {
  const files = { "customers/ada.txt": marks.private, "src/a.txt": "a", "docs/b.txt": "b" };
  const policy = { labels: { ...labels, privatePaths: ["customers/**"] } };
  const labelsOfCalls = async (run, before, calls) => {
    const steps = calls.map(([name, input], index) => tool(`s${index}`, name, input, { onError: "continue" }));
    const result = await run(manifest([...before, ...steps]));
    return steps.map(({ id }) => outputLabels(result, id).join());
  };

  test("of privatePaths labels whatever can read it", async () => {
    const { run, workspace } = await labelledHost(undefined, { files, policy });
    symlinkSync("../customers/ada.txt", join(workspace, "docs/link.txt"));
    const clean = [
      ["read", { path: "src/a.txt" }],
      ["read", { path: "." }],
      ["grep", { pattern: ".", path: "docs" }],
      ["glob", { pattern: "src/**" }],
    ];
    const reaching = [
      ["read", { path: "src/../customers/ada.txt" }],
      ["read", { path: "docs/link.txt" }],
      ["read", { path: "customers" }],
      ["grep", { pattern: "x" }],
      ["glob", { pattern: "**/*.txt" }],
      ["edit", { path: "customers/ada.txt", old: "SECRE7", new: "" }],
      ["shell", { command: "true" }],
    ];
    expect(await labelsOfCalls(run, [], [...clean, ...reaching])).toEqual([
      ...clean.map(() => ""),
      ...reaching.map(() => "private"),
    ]);
  });

  test("that a labelled step wrote labels a later read, search or command, and no other", async () => {
    const { run } = await labelledHost(undefined, { files });
    const calls = [
      ["read", { path: "docs/b.txt" }],
      ["grep", { pattern: ".", path: "docs" }],
      ["read", { path: "./src/new.txt" }],
      ["grep", { pattern: ".", path: "src" }],
      ["shell", { command: "cp src/new.txt docs/b.txt" }],
      ["read", { path: "docs/b.txt" }],
    ];
    const write = tool("write", "write", { path: "src/new.txt", content: "{{ ticket }}" });
    expect(await labelsOfCalls(run, [ticket, write], calls)).toEqual([
      "",
      "",
      "untrusted",
      "untrusted",
      "untrusted",
      "untrusted",
    ]);
  });

  test("counts before a command with the network runs, since the command could send it", async () => {
    const runtime = { ...fullAuto.runtime, network_access: true };
    const { run, resume, host } = await labelledHost(undefined, { files, policy: { ...policy, runtime } });
    const definition = manifest([tool("first", "shell", { command: "true" })]);
    const result = await run(definition);
    // Even the first, which could run a script that it has fetched.
    expect(trailsOf(result)).toEqual([
      "untrusted: shell at first/call",
      "private: any private file, read by shell at first/call",
    ]);
    expect((await host.plan(definition)).warnings.map(({ path }) => path)).toEqual([["steps", 0]]);
    expect(await host.checkPolicy("shell", { command: "true" })).toMatchObject({ rule: "labels.flow" });
    await host.approve(result.approvals[0].id);
    expect((await resume(result.runId)).status).toBe("completed");
    await assertReplays(host, result.runId, { policy: { ...fullAuto, ...policy, runtime } });
  });

  test("lets a command run unasked if a rule takes its network, and rules see the labels that it would get", async () => {
    const runtime = { ...fullAuto.runtime, network_access: true };
    const offline = { sandbox: { network: false } };
    const rules = [
      {
        tool: "shell",
        when: "!(input.command in ['git fetch', 'git pull', 'git ls-remote'])",
        decision: "allow",
        constraints: offline,
      },
      { tool: "shell", when: "'untrusted' in labels && input.command == 'git fetch'", decision: "allow" },
      { tool: "shell", when: "'untrusted' in labels && input.command == 'git pull'", decision: "deny" },
    ];
    const { host } = await labelledHost(undefined, { files, rules, policy: { ...policy, runtime } });
    const commands = ["npm test", "git fetch", "git pull", "git ls-remote"];
    const decided = await Promise.all(commands.map((command) => host.checkPolicy("shell", { command })));
    expect(decided.map(({ decision }) => decision)).toEqual(["allow", "allow", "deny", "ask"]);
  });

  test("is labelled by a command that a rule makes read-only, if no sandbox enforces that", async () => {
    const rules = [{ tool: "shell", decision: "allow", constraints: { sandbox: { readOnly: true } } }];
    const { run } = await labelledHost(undefined, { files, rules, sandbox: "none" });
    const write = tool("write", "shell", { command: "echo {{ ticket }} > src/a.txt" });
    const result = await run(manifest([ticket, write, tool("read", "read", { path: "src/a.txt" })]));
    expect([result.output, outputLabels(result, "read")]).toEqual([`${marks.untrusted}\n`, ["untrusted"]]);
  });

  test("of instructions labels the tasks that get it, and a labelled name is kept from the others", async () => {
    const { run, workspace, model } = await labelledHost(["Done."], { files });
    execFileSync("git", ["init", "-q"], { cwd: workspace });
    const write = (id, path) => tool(id, "write", { path, content: "{{ ticket }}" });
    const task = (id) => prompt(id, "Go.", { tools: ["read"] });
    const result = await run(
      manifest([ticket, write("a", "{{ ticket }}.txt"), task("before"), write("b", "AGENTS.md"), task("after")]),
    );
    expect([outputLabels(result, "before"), outputLabels(result, "after")]).toEqual([[], ["untrusted"]]);
    expect(model.requests.map(({ instructions }) => instructions.includes(marks.untrusted))).toEqual([false, true]);
  });

  test("in one worktree does not label the same path in another", async () => {
    const { run, workspace } = await labelledHost(undefined, { files });
    execFileSync("git", ["init", "-q"], { cwd: workspace });
    const steps = [
      tool("write", "write", { path: "src/a.txt", content: "{{ ticket }}" }, { when: "index == '0'" }),
      tool("read", "read", { path: "src/a.txt" }),
    ];
    const result = await run(
      manifest([ticket, { id: "each", type: "loop", worktree: true, loop: { maxIterations: 2 }, steps }]),
    );
    expect([outputLabels(result, "each[0]/read"), outputLabels(result, "each[1]/read")]).toEqual([["untrusted"], []]);
  });

  test("of variables that is private makes them private", async () => {
    const { run, workspace } = await labelledHost(undefined, { files, policy });
    const options = { variables: { who: "Ada" }, sourceFiles: [join(workspace, "customers/ada.txt")] };
    const result = await run(manifest([ticket, send("{{ ticket }}{{ who }}")], { variables: { who: "" } }), options);
    expect(trailsOf(result)[1]).toBe("private: customers/ada.txt → variable who");
  });
});

describe("a signal's data", () => {
  const wait = { id: "reply", type: "wait", signal: "reply", outputVariable: "reply" };
  const script = (code, tools = []) => ({ id: "reply", type: "script", tools, code, outputVariable: "reply" });

  test.each([
    ["a wait step", wait],
    ["a program", script("return await waitFor('reply')")],
  ])("is untrusted in %s, and the plan knows", async (_, step) => {
    const { run, resume, host, sent } = await labelledHost();
    const definition = manifest([step, record, send("{{ reply }}{{ record }}")]);
    const { runId } = await run(definition);
    await host.signal(runId, "reply", marks.untrusted);
    expect(trailsOf(await resume(runId))[0]).toMatch(/^untrusted: the signal reply at reply.* → variable reply$/);
    expect(sent).toEqual([]);
    expect((await host.plan(definition)).warnings.map(({ path }) => path)).toEqual([["steps", 2]]);
    await assertReplays(host, runId);
  });

  test("labels a program's later calls and not its earlier ones, in a replay too", async () => {
    const { run, resume, host, sent } = await labelledHost();
    const code = `const reply = waitFor("reply");
      await sdk.mail.send({ text: await sdk.crm.get({}) });
      return await sdk.mail.send({ text: await reply }).catch((error) => error.code);`;
    const { runId } = await run(manifest([script(code, everything)]));
    await host.signal(runId, "reply", marks.untrusted);
    expect([(await resume(runId)).output, sent]).toEqual(["DENY_REQUESTABLE", [marks.private]]);
    await assertReplays(host, runId);
  });

  test("is clean if there is none", async () => {
    const { run, resume, host } = await labelledHost();
    const { runId } = await run(manifest([wait]));
    await host.signal(runId, "reply");
    expect(outputLabels(await resume(runId), "reply")).toEqual([]);
  });
});

test("the plan takes the labels of starting variables, as given and from a private run manifest", async () => {
  const agent = manifest([send("{{ Event }}{{ who }}")], { variables: { Event: "", who: "" } });
  const files = {
    "customers/agent.json": agent,
    "customers/run.json": {
      schemaVersion: "1.0",
      agent: { ref: "agent.json" },
      variables: [{ key: "who", value: "Ada" }],
    },
  };
  const policy = { labels: { ...labels, privatePaths: ["customers/**"] } };
  const { host, workspace } = await labelledHost(undefined, { files, policy });
  const warned = async (file, given) =>
    (await host.plan(join(workspace, "customers", file), { labels: given })).warnings.length;
  const event = { Event: ["untrusted"] };
  expect([await warned("agent.json", event), await warned("agent.json", { Event: both })]).toEqual([0, 1]);
  expect([await warned("run.json"), await warned("run.json", event)]).toEqual([0, 1]);
  await expect(warned("agent.json", { Evnet: both })).rejects.toThrow("does not declare");
});

describe("the ask", () => {
  const leak = manifest([ticket, record, send("{{ ticket }}{{ record }}")]);

  test.each(["manual", "guarded-auto", "full-auto"])(
    "is that of labels.flow under %s, and no grant lifts it",
    async (approval) => {
      vi.stubEnv("XDG_STATE_HOME", project());
      onTestFinished(() => void vi.unstubAllEnvs());
      const { run, sent } = await labelledHost(undefined, { policy: policyWith({ approval }) });
      const always = async () => ({ approved: true, always: true });
      await run(manifest([send("hello")]), { ask: always });
      await run(leak, { ask: always });
      const result = await run(leak);
      expect([asks(result), result.approvals[0].grantable, sent.length]).toEqual([["labels.flow"], undefined, 2]);
    },
  );

  test("is lifted by a rule that reads labels, and by no other rule nor by authorize", async () => {
    const seen = [];
    const authorize = ({ labels: held }) => seen.push(held) > 0;
    const rules = [
      { tool: "*", decision: "allow" },
      { tool: "mail.send", when: "'private' in labels && input.text == 'fine'", decision: "allow" },
    ];
    const { run, host } = await labelledHost(undefined, { rules, authorize });
    expect(asks(await run(leak))).toEqual(["labels.flow"]);
    expect(seen).toEqual([[], [], both]);
    expect(await host.checkPolicy("mail.send", { text: "fine" }, undefined, both)).toMatchObject({ decision: "allow" });
    expect(await host.checkPolicy("mail.send", { text: "other" }, undefined, both)).toMatchObject({
      rule: "labels.flow",
    });
  });

  test("is not lifted, for a command in another folder, by a rule that reads only the command", async () => {
    const when = "'private' in labels && input.command == 'npm install'";
    const options = { files: { "sub/a.txt": "a" }, policy: policyWith({ network_access: true }) };
    async function decided(condition, cwd) {
      const rules = [{ tool: "shell", when: condition, decision: "allow" }];
      const { host } = await labelledHost(undefined, { ...options, rules });
      return (await host.checkPolicy("shell", { command: "npm install", ...cwd }, undefined, both)).rule;
    }
    expect(await decided(when, {})).toBe("rules[0]");
    expect(await decided(when, { cwd: "sub" })).toBe("labels.flow");
    expect(await decided(`${when} && input.cwd == 'sub'`, { cwd: "sub" })).toBe("rules[0]");
  });

  test("is not answered by an approval that was given for other labels", async () => {
    const store = memoryStore();
    const files = { "customers/a.txt": "a" };
    const runtime = { ...fullAuto.runtime, network_access: true, approval: "manual" };
    const under = (privatePaths) =>
      labelledHost(undefined, { store, files, policy: { runtime, labels: { ...labels, privatePaths } } });
    const [before, after] = [await under([]), await under(["customers/**"])];
    const first = await before.run(manifest([ticket, tool("say", "shell", { command: "echo {{ ticket }}" })]));
    await before.host.approve(first.approvals[0].id);
    const second = await after.resume(first.runId);
    expect([second.status, asks(first), asks(second)]).toEqual([
      "suspended",
      ["runtime.approval"],
      expect.arrayContaining(["labels.flow"]),
    ]);
    expect(second.approvals[0].id).not.toBe(first.approvals[0].id);
  });

  test("gets no suggested rule, and a replay shows it going under a policy without labels", async () => {
    const { run, host } = await labelledHost();
    const { runId } = await run(leak, { ask: async () => ({ approved: true }) });
    expect(await host.suggestPolicy()).toMatchObject({
      rules: [],
      leftOut: [{ reason: expect.stringContaining("`labels`") }],
    });
    expect((await host.replay(runId, { policy: { ...fullAuto, labels } })).decisions).toEqual([]);
    expect((await host.replay(runId, { policy: fullAuto })).decisions).toMatchObject([
      { recorded: { rule: "labels.flow" } },
    ]);
  });

  test("cannot be foreseen by a replay under other labels, which says so", async () => {
    const store = memoryStore();
    const [plain, labelled] = [
      await labelledHost(undefined, { store, policy: { labels: undefined } }),
      await labelledHost(undefined, { store }),
    ];
    const [before, after] = [await plain.run(leak), await labelled.run(manifest([ticket]))];
    const warned = async ({ runId }, tried) =>
      (await labelled.host.replay(runId, { policy: { ...fullAuto, labels: tried } })).warnings.map(
        ({ message }) => message,
      );
    expect(await warned(before, labels)).toEqual([expect.stringContaining("did not follow labels")]);
    expect(await warned(after, { ...labels, private: ["tickets.*"] })).toEqual([
      expect.stringContaining("other sources"),
    ]);
    expect(await warned(after, { ...labels, outbound: [] })).toEqual([]);
  });

  test("is in the report of a dry run", async () => {
    const { run } = await labelledHost();
    expect(JSON.stringify((await run(leak, { dryRun: true })).output)).toContain("labels.flow");
  });
});

describe("a run", () => {
  test("starts with the labels that the host gives its variables, and a fork keeps them unless it replaces the value", async () => {
    const { run, host } = await labelledHost();
    const definition = manifest([record, send("{{ event }}{{ record }}")], { variables: { event: "" } });
    const result = await run(definition, { labels: { event: ["untrusted"] } });
    expect(trailsOf(result)[0]).toBe("untrusted: the starting value of event → variable event");
    const fork = async (options) =>
      (await (await host.fork(result.runId, { from: "send", ...options })).result()).status;
    expect([await fork(), await fork({ variables: { event: "mine" } })]).toEqual(["suspended", "completed"]);
    await expect(run(definition, { labels: { evnet: ["untrusted"] } })).rejects.toThrow('"evnet"');
    await expect(run(definition, { labels: { event: ["secret"] } })).rejects.toThrow("untrusted");
  });

  test("takes labels over HTTP, shows their ways there, and keeps those of its files through an export", async () => {
    const { host, workspace } = await labelledHost();
    const server = await serve(host, { port: 0, token: "a-token-of-this-test", root: workspace });
    onTestFinished(() => server.close());
    const api = async (path, body) => {
      const headers = { authorization: "Bearer a-token-of-this-test", "content-type": "application/json" };
      const request = { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) };
      return (await fetch(new URL(`/api/${path}`, server.url), request)).json();
    };
    const steps = [
      record,
      tool("save", "write", { path: "event.txt", content: "-{{ event }}" }),
      tool("load", "read", { path: "event.txt" }),
      send("{{ load }}{{ record }}"),
    ];
    const definition = manifest(steps, { variables: { event: "" } });
    const { id } = await api("runs", { manifest: definition, labels: { event: ["untrusted"] } });
    const trail = "untrusted: the starting value of event → variable event → file event.txt → variable load";
    expect(trailsOf(await api(`runs/${id}/result`))[0]).toBe(trail);

    const exported = (await Array.fromAsync(host.export(id))).map((line) => line.trimEnd()).join("\n");
    const other = await labelledHost(undefined, { files: { "run.jsonl": `${exported}\n`, "event.txt": "-" } });
    await other.host.import(join(other.workspace, "run.jsonl"));
    const fork = await (await other.host.fork(id, { from: "load" })).result();
    expect(trailsOf(fork)[0]).toBe(trail.replace("→ file", `→ run ${id} → file`));
  });

  const experts = [{ key: "clerk", instruction: "Work.", tools: everything }];
  const byPrompt = ({ prompt: name, messages }) =>
    messages.at(-1).role === "user" && name !== "rest" ? call(name) : "Done.";

  test("that continues a conversation holds its labels, however many runs back they came", async () => {
    const { host } = await labelledHost(byPrompt, { experts });
    let result = await (await host.runExpert("clerk", "tickets__get")).result();
    for (const query of ["rest", "crm__get", "mail__send"]) {
      result = await (await host.runExpert("clerk", query, { continue: result.runId })).result();
    }
    expect(result.approvals[0].labels).toMatchObject([
      { source: "tickets.get", via: { length: 3 } },
      { source: "crm.get", via: { length: 1 } },
    ]);
  });

  test("that continues one which waited holds what that one held", async () => {
    const { host } = await labelledHost(
      ({ messages }) => obeys[Math.min(2, messages.filter(({ role }) => role === "tool").length)],
      { experts },
    );
    const waiting = await (await host.runExpert("clerk", "Go.")).result();
    const next = await (await host.runExpert("clerk", "Try again.", { continue: waiting.runId })).result();
    expect(trailsOf(next)).toEqual(trailsOf(waiting).map((trail) => `${trail} → run ${waiting.runId}`));
  });

  test("counts what was done without labels as both: in a resume, a fork and a follow-up", async () => {
    const store = memoryStore();
    const before = await labelledHost(byPrompt, { store, experts, policy: { labels: undefined } });
    const { host } = await labelledHost(byPrompt, { store, experts });
    const waiting = await before.run(
      manifest([record, { id: "ok", type: "approval", prompt: "?" }, send("{{ record }}")]),
    );
    const done = await before.run(manifest([record, send("{{ record }}")]));
    const talk = await (await before.host.runExpert("clerk", "rest")).result();
    await host.approve(waiting.approvals[0].id);
    const runs = [
      await host.resume(waiting.runId),
      await host.fork(done.runId, { from: "send" }),
      await host.runExpert("clerk", "mail__send", { continue: talk.runId }),
    ];
    for (const run of runs) expect(trailsOf(await run.result())[0]).toContain("followed no labels");
    expect((await host.replay(waiting.runId)).matches).toBe(true);
  });

  test("that is open treats its client as one task, across sessions", async () => {
    const { host, sent } = await labelledHost();
    const first = await host.openRun({ runId: "desk" });
    await first.call("tickets.get", {});
    await first.call("mail.send", { text: "one" });
    await first.call("run_code", { code: "await sdk.crm.get({})" });
    await first.close();
    const second = await host.openRun({ runId: "desk" });
    const reply = await second.call("mail.send", { text: "two" });
    expect([reply.error.code, namesOf(reply.approvals[0].labels), sent]).toEqual(["APPROVAL_REQUIRED", both, ["one"]]);
    await second.close();
  });
});

test("a pattern that matches no tool warns, as does a rule that reads labels under a policy with none", async () => {
  const misspelt = { labels: { private: ["cmr.get"], privatePaths: ["{a,b}/**"], outbound: ["mail.send"] } };
  const messages = async (options) =>
    (await (await labelledHost(undefined, options)).run(manifest([ticket]))).warnings.map(({ message }) => message);
  expect(await messages({ policy: misspelt })).toEqual([
    '"{a,b}/**" will not match as meant.',
    '"cmr.get" in labels.private matches no tool of this host.',
  ]);
  const rules = [{ tool: "mail.send", when: "'private' in labels", decision: "deny" }];
  expect(await messages({ rules, policy: { labels: undefined } })).toEqual([
    expect.stringContaining("the policy has no `labels`"),
  ]);
});
