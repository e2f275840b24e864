import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

import { assertReplays, scriptedModel } from "@reins/testkit";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { project } from "../support/cli.ts";
import { echo, fullAuto, manifest, ofType, prompt, startReceiver, testHost } from "../support/host.ts";
import { action, calling, edited, exported } from "./support.ts";

const same = { matches: true, decisions: [] };

describe("a run of every kind of step", () => {
  const definition = (url) =>
    manifest(
      [
        prompt("plan", "Plan {{ topic }}.", { outputVariable: "plan", tools: ["orders.get"] }),
        {
          id: "each",
          type: "loop",
          loop: { source: "items", concurrency: 2 },
          outputVariable: "notes",
          steps: [prompt("note", "Note {{ item }}")],
        },
        { id: "child", type: "sub-run", manifest: manifest([prompt("inner", "Inner")]) },
        { id: "gate", type: "approval", prompt: "Send {{ plan }}?" },
        { id: "hook", type: "webhook", url: `${url}/in?token=first`, body: { text: "Plan: {{ plan }}" } },
        { id: "code", type: "code", language: "bash", code: 'echo hi; echo file > "$AGENT_OUTPUT_DIRECTORY/a.txt"' },
        { id: "get", type: "tool", tool: "orders.get", input: { id: 7 } },
        prompt("never", "Never", { when: "topic == 'none'" }),
        { id: "look", type: "prompt", messages: [{ role: "user", content: [{ type: "file", artifact: "a.txt" }] }] },
        prompt("last", "Last"),
      ],
      { variables: { topic: { type: "string" }, items: ["a", "b", "c"] } },
    );

  async function recorded() {
    const receiver = await startReceiver();
    const script = (request) => (request.tools.length && request.turn === 1 ? calling("orders__get") : echo(request));
    const { host, run, resume } = await testHost(script, {
      webhooks: receiver.webhooks,
      sandbox: "none",
      instructions: "Be brief.",
      workspace: project({ "AGENTS.md": "Use tabs." }),
      actions: [action("orders.get", () => Math.random())],
    });
    const original = definition(receiver.url);
    const { runId, approvals } = await run(original, { variables: { topic: "tides" } });
    await host.approve(approvals[0].id);
    expect((await resume(runId)).status).toBe("completed");
    return { original, receiver, ...(await exported(host, runId)) };
  }

  test("replays from its file on a host that has nothing, and leaves nothing there", async () => {
    const { replay, bare, receiver, original } = await recorded();
    expect(await replay()).toMatchObject({ ...same, status: "completed" });
    expect(await replay({ manifest: original })).toMatchObject(same);
    expect(await replay({ manifest: edited(original, '"Never"', '"Not ever"') })).toMatchObject(same);
    expect(receiver.requests).toHaveLength(1);
    expect(await bare.runs()).toEqual([]);
  });

  test("shows each edit at its step and field", async () => {
    const { replay, original } = await recorded();
    const last = JSON.stringify(prompt("last", "Last"));
    const edits = [
      ["Plan {{ topic }}.", "Plan {{ topic }} well.", "changed", "plan", "prompt"],
      ['["orders.get"]', '["orders.get","read"]', "changed", "plan", "tools"],
      ['"Last"', '"Last","model":"fast"', "changed", "last", "model"],
      ['"Last"', '"Last","systemPrompt":"Rhyme."', "changed", "last", "instructions"],
      ['"Last"', '"Last","runtime":"codex"', "changed", "last", "runtime"],
      ['"Last"', '"Last","when":"false"', "changed", "last", "status"],
      ['"b","c"', '"B","c"', "changed", "each[1]/note", "prompt"],
      ['"b","c"', '"b","c","d"', "missing", "each[3]/note", "step"],
      ['"b","c"', '"b"', "changed", "each", "output"],
      ['"Inner"', '"Outer"', "changed", "child/inner", "prompt"],
      ["Send {{", "Post {{", "changed", "gate", "prompt"],
      ["Plan: {{", "Idea: {{", "changed", "hook", "body.text"],
      ["token=first", "token=second", "changed", "hook", "query"],
      ["echo hi", "echo ho", "changed", "code", "code"],
      ['{"id":7}', '{"id":8}', "changed", "get/call", "input.id"],
      ["== 'none'", "!= 'none'", "changed", "never", "status"],
      [last, `${JSON.stringify(prompt("new", "New"))},${last}`, "missing", "new", "step"],
      [`,${last}`, "", "leftover", "last", "step"],
      ['"outputVariable":"notes"', '"outputVariable":"notes","includeInFinalOutput":true', "changed", "", "output"],
    ];
    for (const [from, to, kind, path, field] of edits) {
      const { matches, difference } = await replay({ manifest: edited(original, from, to) });
      expect({ to, matches, ...difference }).toMatchObject({ to, matches: false, kind, path, field });
      expect(difference?.diff).not.toContain("second");
    }
  });

  test("replays from wherever a crash might have cut its record", async () => {
    const { replay, file, original } = await recorded();
    const [header, ...lines] = readFileSync(file, "utf8").trimEnd().split("\n");
    const [records, blobs] = ['{"record"', '{"blob"'].map((start) => lines.filter((line) => line.startsWith(start)));
    for (let end = 1; end < records.length; end++) {
      writeFileSync(file, [header, ...records.slice(0, end), ...blobs, JSON.stringify({ end })].join("\n"));
      expect([end, (await replay({ manifest: original })).difference]).toEqual([end, undefined]);
    }
  }, 120_000);

  test("fails a vitest test with a diff", async () => {
    const { bare, file, original } = await recorded();
    await assertReplays(bare, file, { manifest: original });
    await expect(assertReplays(bare, file, { manifest: edited(original, "Plan {{", "Map {{") })).rejects.toThrow(
      'Step "plan": prompt is not as recorded.\n- Plan tides.\n+ Map tides.',
    );
  });
});

test("a diff of long text shows the part that changed", async () => {
  const { host, run } = await testHost();
  const original = manifest([prompt("a", `${"line\n".repeat(500)}${"x".repeat(900)} old ${"y".repeat(900)}\nend`)]);
  const { difference } = await host.replay((await run(original)).runId, { manifest: edited(original, "old", "new") });
  expect(difference?.diff).toMatch(/^ {2}line\n {2}line\n- …x+ old y+…\n\+ …x+ new y+…\n {2}end$/);
});

describe("delegates", () => {
  const experts = (instruction) => [
    { key: "lead", instruction: "Lead.", delegates: ["helper"], runtime: ["native", "acme/robot"] },
    { key: "helper", instruction },
  ];
  const robot = {
    durability: "continued",
    async run(_task, context) {
      await context.replied({
        model: "robot",
        text: "Asking.",
        usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
      });
      const { output } = await context.callTool({ id: "c1", name: "delegate__helper", input: { query: "Help" } });
      return { text: `Robot: ${output}`, finishReason: "stop" };
    },
  };

  test.each(["native", "acme/robot"])("are replayed under %s, which need not be there", async (runtime) => {
    const script = (request) =>
      request.tools.length && request.turn === 1 ? calling("delegate__helper", { query: "Help" }) : echo(request);
    const { host, run } = await testHost(script, { experts: experts("Help out."), runtimes: { "acme/robot": robot } });
    const original = manifest([prompt("ask", "Go", { expert: "lead", runtime })]);
    const { runId, status } = await run(original);
    expect(status).toBe("completed");
    const { replay } = await exported(host, runId, { experts: experts("Help less.") });
    expect(await replay()).toMatchObject(same);
    const { difference } = await replay({ manifest: original });
    expect(difference).toMatchObject({ field: "instructions", diff: "- Help out.\n+ Help less." });
    expect(difference?.path).toMatch(/call\[0\]$/);
  });
});

test("a harness's task that was started twice, around an approval, replays", async () => {
  const robot = {
    durability: "continued",
    async run(_task, { resumed, callTool }) {
      await callTool({ id: `c${resumed}`, name: resumed ? "orders__get" : "orders__refund", input: {} });
      return { text: "Done.", finishReason: "stop" };
    },
  };
  const actions = [action("orders.get", () => 1), action("orders.refund", () => 2, { kind: "write" })];
  const { host, run, resume } = await testHost(echo, { actions, runtimes: { "acme/robot": robot } });
  const original = manifest([prompt("work", "Work", { runtime: "acme/robot", tools: ["orders.*"] })]);
  const { runId, approvals } = await run(original);
  await host.approve(approvals[0].id);
  await resume(runId);
  const { replay } = await exported(host, runId);
  expect(await replay({ manifest: original })).toMatchObject({ ...same, status: "completed" });
  expect((await replay({ policy: fullAuto })).decisions).toMatchObject([{ tool: "orders.refund" }]);
});

test("a program gets its recorded seed, clock and order of results", async () => {
  const actions = [action("wait.for", ({ ms }) => delay(ms, ms))];
  const { host, run } = await testHost(echo, { actions });
  const code = `const order = [];
    await Promise.all([90, 1, 45].map(async (ms) => order.push([await sdk.wait.for({ ms }), Date.now()])));
    return { order, random: Math.random() };`;
  const original = manifest([{ id: "race", type: "script", tools: ["wait.for"], code }]);
  const { runId, output } = await run(original);
  expect(output.order.at(-1)[0]).toBe(90);
  const { replay } = await exported(host, runId);
  expect(await replay()).toMatchObject(same);
  expect((await replay({ manifest: edited(original, "[90,", "[80,") })).difference).toMatchObject({
    field: "input.code",
  });
});

test("a model's program that waited for approval replays, and asks nobody", async () => {
  const code = `try { return await sdk.orders.refund({}) } catch (error) { return await error.request("Lost.") }`;
  const actions = [action("orders.refund", () => "refunded", { kind: "write", irreversible: true })];
  const { host, run, resume } = await testHost([calling("run_code", { code }), "Done."], { actions });
  const original = manifest([prompt("work", "Work", { mode: "code", tools: ["orders.*"] })]);
  const { runId, approvals } = await run(original);
  expect(await host.replay(runId, { manifest: original })).toMatchObject({ ...same, status: "suspended" });
  await host.approve(approvals[0].id);
  await resume(runId);
  const { replay } = await exported(host, runId);
  expect(await replay({ manifest: original })).toMatchObject({ ...same, status: "completed" });
});

test("an Expert's run is held to the Expert as it is now, and its MCP server is not started", async () => {
  const server = `import { writeFileSync } from "node:fs";
    import { createInterface } from "node:readline";
    writeFileSync(process.argv[2], "");
    const results = {
      initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "t", version: "1" } },
      "tools/list": { tools: [{ name: "search", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: "found" }] },
    };
    for await (const line of createInterface(process.stdin)) {
      const { id, method } = JSON.parse(line);
      const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
    }`;
  const agent = (instruction) =>
    `---\nname: finder\ndescription: Finds.\ntools: mcp__docs__search\n---\n${instruction}\n`;
  const folder = project({ "server.mjs": server, "finder.md": agent("Find it."), "edited.md": agent("Seek it.") });
  const [program, started, finder] = ["server.mjs", "started", "finder.md"].map((name) => join(folder, name));
  const connections = { docs: { command: process.execPath, args: [program, started], readTools: ["search"] } };
  const script = ({ results }) => (results.length > 0 ? JSON.stringify(results[0].output) : calling("docs__search"));
  const { host } = await testHost(script, { connections });
  const { runId, output } = await (await host.runExpert(finder, "Where?")).result();
  expect(output).toContain("found");
  rmSync(started);

  const { replay } = await exported(host, runId, { connections });
  expect(await replay({ manifest: finder })).toMatchObject(same);
  expect((await replay({ manifest: join(folder, "edited.md") })).difference?.diff).toBe("- Find it.\n+ Seek it.");
  expect(existsSync(started)).toBe(false);
});

test("a step taken out of a loop is left over, even if no output shows it", async () => {
  const { host, run } = await testHost();
  const looping = (...steps) => manifest([{ id: "each", type: "loop", loop: { maxIterations: 2 }, steps }]);
  const { runId } = await run(looping(prompt("aside", "Aside"), prompt("main", "Main")));
  const { difference } = await host.replay(runId, { manifest: looping(prompt("main", "Main")) });
  expect(difference).toMatchObject({ kind: "leftover", stepId: "aside", path: "each[0]/aside" });
});

test("a conversation that was compacted, and had results cut, replays under the recorded window", async () => {
  let calls = 0;
  const model = scriptedModel(({ tools }) =>
    tools.length === 0 ? "Summary." : ++calls < 9 ? calling("docs__get") : "Done.",
  );
  const { host, run } = await testHost(echo, {
    models: { default: { model, contextWindow: 3000 } },
    actions: [action("docs.get", () => `${calls} word `.repeat(calls === 2 ? 2000 : 300))],
  });
  const { runId, events, status } = await run(manifest([prompt("read", "Read.", { tools: ["docs.get"] })]));
  expect([status, ofType(events, "context.compacted").length > 0]).toEqual(["completed", true]);
  expect(await (await exported(host, runId)).replay()).toMatchObject(same);
});

describe("runs that went wrong", () => {
  const refused = { status: 400, text: "No." };

  test("retries are replayed without their delay, and taking them away is a difference", async () => {
    let tries = 0;
    const flaky = action("orders.get", () => (tries++ === 0 ? Promise.reject(new Error("Busy.")) : "ok"));
    const { host, run } = await testHost(() => (tries++ === 2 ? refused : "Fine."), { actions: [flaky] });
    const retry = { attempts: 1, delayMs: 7 };
    const original = manifest([
      { id: "get", type: "tool", tool: "orders.get", retry },
      prompt("ask", "Ask", { retry }),
    ]);
    const { runId, events } = await run(original);
    expect(ofType(events, "step.retrying")).toHaveLength(2);
    const patient = JSON.parse(JSON.stringify(original).replaceAll('"delayMs":7', '"delayMs":600000'));
    expect(await host.replay(runId, { manifest: patient })).toMatchObject(same);
    const { difference } = await host.replay(runId, { manifest: edited(original, '"attempts":1', '"attempts":0') });
    expect(difference).toMatchObject({ stepId: "get", field: "status", recorded: "tried again", replayed: "failed" });
  });

  test("a failed run replays to its failure, and again once it has been resumed", async () => {
    let isDown = true;
    const { host, run, resume } = await testHost((request) => (isDown && request.prompt === "1" ? refused : "Fine."));
    const loop = { id: "each", type: "loop", loop: { maxIterations: 3 }, steps: [prompt("ask", "{{ item }}")] };
    const original = manifest([prompt("first", "First"), loop]);
    const { runId } = await run(original);
    expect(await host.replay(runId)).toMatchObject({ ...same, status: "failed" });
    expect((await host.replay(runId, { manifest: manifest([prompt("new", "New"), ...original.steps]) })).matches).toBe(
      false,
    );
    expect((await host.replay(runId, { manifest: manifest([loop]) })).matches).toBe(false);
    isDown = false;
    await resume(runId);
    expect(await host.replay(runId, { manifest: original })).toMatchObject({ ...same, status: "completed" });
  });

  test("a timeout is taken from the record", async () => {
    const { host, run } = await testHost(({ prompt }) =>
      prompt === "Slow" ? { text: "Late", delayMs: 60_000 } : "Fine.",
    );
    const steps = [prompt("slow", "Slow")];
    const loop = { id: "each", type: "sub-run", manifest: manifest(steps), timeoutMs: 200, onError: "continue" };
    const { runId, status } = await run(manifest([loop, prompt("next", "Next")]));
    expect(status).toBe("completed");
    expect(await host.replay(runId)).toMatchObject(same);
  });

  test("a suspended run replays as far as it got, and a denied one to its denial", async () => {
    const { host, run, resume } = await testHost();
    const original = manifest([prompt("a", "A"), { id: "gate", type: "approval", prompt: "Go?" }, prompt("b", "B")]);
    const { runId, approvals } = await run(original);
    expect(await host.replay(runId, { manifest: original })).toMatchObject({ ...same, status: "suspended" });
    await host.deny(approvals[0].id);
    await resume(runId);
    expect(await host.replay(runId, { manifest: original })).toMatchObject({ ...same, status: "failed" });
  });

  test("any mix of failures, retries, repairs and resumes replays as recorded", async () => {
    const handling = fc.record(
      { retry: fc.constant({ attempts: 1, delayMs: 1 }), onError: fc.constant("continue") },
      { requiredKeys: [] },
    );
    const { steps } = fc.letrec((tie) => ({
      steps: fc
        .array(tie("step"), { minLength: 1, maxLength: 3 })
        .map((list) => list.map((step, at) => ({ ...step, id: `s${at}` }))),
      step: fc
        .tuple(
          handling,
          fc.oneof(
            { maxDepth: 2 },
            fc.constantFrom(
              { type: "prompt", prompt: "Plain" },
              { type: "prompt", prompt: "Typed", outputSchema: { type: "number" } },
              { type: "prompt", prompt: "Tools", tools: ["orders.get"] },
              { type: "tool", tool: "orders.get" },
            ),
            tie("steps").map((inner) => ({ type: "sub-run", manifest: manifest(inner) })),
            fc.tuple(tie("steps"), fc.constantFrom(1, 2)).map(([inner, concurrency]) => ({
              type: "loop",
              loop: { maxIterations: 2, concurrency },
              steps: inner,
            })),
          ),
        )
        .map(([how, what]) => ({ ...how, ...what })),
    }));
    let luck = [0];
    let draws = 0;
    const draw = () => luck[draws++ % luck.length];
    const actions = [action("orders.get", () => (draw() < 2 ? Promise.reject(new Error(`No ${draws}`)) : draws))];
    const script = ({ tools, turn }) => {
      const drawn = draw();
      if (drawn === 0) return refused;
      return tools.length && turn === 1
        ? calling("orders__get")
        : { text: drawn < 4 ? "words" : `${draws}`, delayMs: drawn % 3 };
    };
    const { host, run, resume } = await testHost(script, { actions, limits: { outputRepairs: 1 } });
    const numbered = (definition) => {
      let count = 0;
      return JSON.parse(JSON.stringify(definition).replace(/"id":"s\d"/g, () => `"id":"s${count++}"`));
    };
    const lucks = fc.array(fc.nat(6), { minLength: 5, maxLength: 30 });
    const property = fc.asyncProperty(steps, lucks, async (generated, given) => {
      luck = given;
      draws = 0;
      const original = numbered(manifest(generated));
      let { runId, status } = await run(original);
      for (let resumes = 0; ; resumes++) {
        expect((await host.replay(runId, { manifest: original })).difference).toBeUndefined();
        if (status !== "failed" || resumes === 2) break;
        ({ status } = await resume(runId));
      }
    });
    await fc.assert(property, { seed: 8, numRuns: 60, endOnFailure: true });
  }, 200_000);
});

test("another policy is held against past calls, on a machine with other paths", async () => {
  const calls = [
    { name: "read", input: { path: "notes.txt" } },
    { name: "read", input: { path: "keys/a.pem" } },
    { name: "read", input: { path: ".env" } },
    { name: "shell", input: { command: "ls && git status" } },
    { name: "orders__get", input: {} },
  ];
  const safety = (paths, ask) => ({ protected_paths: paths, dangerous_shell_commands: { ask } });
  const policy = { ...fullAuto, safety: safety([".env"], []) };
  const { host, run } = await testHost([{ calls }, "Done."], {
    policy,
    sandbox: "none",
    workspace: project({ "notes.txt": "n", "keys/a.pem": "k", ".env": "e" }),
    actions: [action("orders.get", () => 1)],
    authorize: ({ tool }) => tool.id !== "orders.get",
  });
  const { runId } = await run(manifest([prompt("work", "Work", { tools: ["read", "shell", "orders.get"] })]));
  const { replay } = await exported(host, runId);

  expect(await replay({ policy })).toMatchObject(same);
  const { matches, decisions } = await replay({ policy: { ...policy, safety: safety(["*.pem"], ["git *"]) } });
  expect(matches).toBe(false);
  expect(decisions.map(({ input, recorded, replayed }) => [input, recorded.decision, replayed.decision])).toEqual(
    expect.arrayContaining([
      [calls[1].input, "allow", "deny"],
      [calls[2].input, "deny", "allow"],
      [calls[3].input, "allow", "ask"],
    ]),
  );
  expect(decisions).toHaveLength(3);
});

test("a tenant cannot replay or fork another's run, and a dry run is refused", async () => {
  const { host, run } = await testHost();
  const { runId } = await run(manifest([prompt("a", "A")]), { principal: { id: "u", tenant: "acme" } });
  await expect(host.forTenant("other").replay(runId)).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  await expect(host.forTenant("other").fork(runId, { from: "a" })).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  const dry = await run(manifest([prompt("a", "A")]), { dryRun: true });
  await expect(host.replay(dry.runId)).rejects.toThrow("is a dry run");
});
