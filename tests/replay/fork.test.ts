import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { policy, setUp } from "../cli/fixtures.ts";
import { project, reins } from "../support/cli.ts";
import { echo, manifest, ofType, prompt, testHost } from "../support/host.ts";
import { action, calling, edited, exported } from "./support.ts";

const chain = (length) =>
  manifest(
    Array.from({ length }, (_, at) =>
      prompt(`s${at + 1}`, `${at + 1} {{ ${at ? `v${at}` : "topic"} }}`, { outputVariable: `v${at + 1}` }),
    ),
    { name: "chain", variables: { topic: { type: "string" } } },
  );

async function forked(host, runId, options) {
  const run = await host.fork(runId, options);
  const events = await Array.fromAsync(run.events());
  return { ...(await run.result()), events, warnings: run.warnings.map(({ message }) => message) };
}

test("forking ten steps from the ninth makes two model calls, replay makes none, and an edit shows", async () => {
  let calls = 0;
  const files = { "agent.yaml": chain(10), "edited.yaml": edited(chain(10), '"4 {{', '"four {{') };
  const { run, cwd } = await setUp(files, () => `reply ${++calls}`);
  await run("run", "agent.yaml", "--var", "topic=tides", "--run-id", "first");
  expect(calls).toBe(10);

  const fork = await run("fork", "first", "--from", "s9", "--run-id", "second");
  expect([fork.code, fork.stdout, calls]).toEqual([0, "reply 12\n", 12]);
  expect(fork.stderr).toMatch(/forked from first[\s\S]*s8 \(kept\)/);
  expect(await run("replay", "second")).toMatchObject({ code: 0, stdout: "Run second replays as recorded.\n" });

  const stale = await run("fork", "first", "--from", "s10", "--manifest", "edited.yaml");
  expect(stale.stderr).toMatch(/warning: The step "s4" is kept.*\n- 4 reply 3\n\+ four reply 3\n/);

  await run("export", "first", "--out", "first.jsonl");
  const elsewhere = project({ ...files, "first.jsonl": readFileSync(join(cwd, "first.jsonl")) });
  const replay = (...args) => reins(["replay", "first.jsonl", ...args], { cwd: elsewhere });
  expect((await replay("--manifest", "agent.yaml")).code).toBe(0);
  const { code, stdout } = await replay("--manifest", "edited.yaml");
  expect(code).toBe(1);
  expect(stdout).toContain('Step "s4": prompt is not as recorded.\n  - 4 reply 3\n  + four reply 3');
  expect([calls, existsSync(join(elsewhere, ".reins"))]).toEqual([13, false]);
}, 120_000);

test("the commands list changed decisions, and refuse bad input", async () => {
  const files = {
    "agent.yaml": manifest([prompt("look", "Look", { tools: ["read"] })]),
    "a.txt": "a",
    "strict.yaml": policy({ tools: [] }),
  };
  const { run, cwd } = await setUp(files, [calling("read", { path: "a.txt" }), "Done."]);
  await run("run", "agent.yaml", "--run-id", "first");
  writeFileSync(join(cwd, "cut.jsonl"), "{");
  const [judged, ...refused] = await Promise.all([
    run("replay", "first", "--policy", "strict.yaml"),
    run("replay", "nothing"),
    run("replay", "cut.jsonl"),
    run("fork", "first", "--from", "lok"),
  ]);
  expect(judged.code).toBe(1);
  expect(judged.stdout).toContain('read {"path":"a.txt"}: allow (runtime.approval) would be deny (runtime.tools).');
  expect(refused.map(({ code }) => code)).toEqual([2, 2, 2]);
  expect(refused[2]?.stderr).toContain('Did you mean "look"?');
}, 120_000);

test("a fork keeps the policy that its run was started with, across its own resumes, unless it is given another", async () => {
  const gate = { id: "gate", type: "approval", prompt: "Go on?" };
  const save = { id: "save", type: "tool", tool: "write", input: { path: "out.txt", content: "x" } };
  const { run, json, cwd } = await setUp(
    {
      "agent.yaml": manifest([save]),
      "gated.yaml": manifest([gate, save]),
      "loose.yaml": policy({ approval: "full-auto" }),
      "strict.yaml": policy({ filesystem: "read-only" }),
    },
    ["unused"],
    { policy: "loose.yaml" },
  );
  const fork = (...flags) => run("fork", "first", "--from", "save", ...flags);
  const denied = { code: 1, stderr: expect.stringContaining("runtime.filesystem") };
  expect(await run("run", "agent.yaml", "--run-id", "first", "--policy", "strict.yaml")).toMatchObject(denied);

  expect(await fork()).toMatchObject(denied);
  expect(await fork("--compute", "process")).toMatchObject(denied);
  expect((await fork("--manifest", "gated.yaml")).code).toBe(3);
  expect(await run("approve", (await json("approvals"))[0].id, "--resume")).toMatchObject(denied);
  rmSync(join(cwd, "strict.yaml"));
  expect(await fork()).toMatchObject({ code: 2, stderr: expect.stringContaining("strict.yaml") });
  expect(existsSync(join(cwd, "out.txt"))).toBe(false);

  expect((await fork("--policy", "loose.yaml")).code).toBe(0);
  expect(existsSync(join(cwd, "out.txt"))).toBe(true);
}, 120_000);

test("a fork is a whole run of its own, which says where it came from and pays only for what it ran", async () => {
  const { host, run } = await testHost(({ prompt }) => ({ text: prompt, usage: { inputTokens: 4, outputTokens: 1 } }));
  const first = await run(chain(4), { variables: { topic: "tides" } });
  const fork = await forked(host, first.runId, { from: "s4", budget: { maxTotalTokens: 10 } });

  expect(fork).toMatchObject({ output: first.output, usage: { totalTokens: 5 }, warnings: [] });
  expect(fork.events[0]).toMatchObject({ type: "run.started", forkedFrom: { runId: first.runId, stepId: "s4" } });
  expect((await host.get(fork.runId)).forkedFrom).toEqual({ runId: first.runId, stepId: "s4" });
  const stored = await Array.fromAsync(host.events(fork.runId));
  expect(stored.map(({ seq }) => seq)).toEqual(stored.map((_, at) => at + 1));
  expect(ofType(stored, "step.completed").map(({ kept }) => kept)).toEqual([true, true, true, undefined]);
  expect(await forked(host, fork.runId, { from: "s3" })).toMatchObject({
    output: first.output,
    usage: { totalTokens: 10 },
  });

  const { replay } = await exported(host, fork.runId);
  expect((await replay({ manifest: chain(4) })).matches).toBe(true);
  expect((await replay({ manifest: edited(chain(4), '"2 {{', '"two {{') })).difference).toMatchObject({ stepId: "s2" });
});

test("a fork names each kept step that an edit or a variable would have changed, and no other", async () => {
  const { host, run, prompts } = await testHost();
  const { runId } = await run(chain(5), { variables: { topic: "tides" } });
  const both = edited(edited(chain(5), '"3 {{', '"three {{'), '"5 {{', '"five {{');
  const fork = await forked(host, runId, { from: "s5", manifest: both, variables: { topic: "waves" } });

  expect(fork.warnings).toEqual([
    expect.stringMatching(/^The step "s1" is kept.*\n- 1 tides\n\+ 1 waves\nTo run it again, fork from "s1"/),
    expect.stringContaining('The step "s3" is kept'),
  ]);
  expect(prompts().slice(5)).toEqual(["five <4 <3 <2 <1 tides>>>>"]);
});

test("a fork keeps artifacts of its own, and can change the runtime", async () => {
  const robot = {
    durability: "continued",
    run: async ({ messages }) => ({ text: atob(messages[0].content[0].data), finishReason: "stop" }),
  };
  const { host, run } = await testHost(echo, { sandbox: "none", runtimes: { "acme/robot": robot } });
  const { runId } = await run(
    manifest([
      { id: "make", type: "code", language: "bash", code: 'printf made > "$AGENT_OUTPUT_DIRECTORY/a.txt"' },
      { id: "look", type: "prompt", messages: [{ role: "user", content: [{ type: "file", artifact: "a.txt" }] }] },
    ]),
  );
  const fork = await forked(host, runId, { from: "look", runtime: "acme/robot" });
  expect(fork).toMatchObject({ output: "made", warnings: [] });
  const { bare, file, replay } = await exported(host, fork.runId);
  expect((await replay()).matches).toBe(true);
  await bare.import(file);
  expect(Buffer.from(await bare.artifact(fork.runId, "a.txt")).toString()).toBe("made");
});

const gate = { id: "gate", type: "approval", prompt: "Refund?" };

test.each([
  ["an approval step", gate],
  [
    "an approval inside a kept step",
    { id: "child", type: "sub-run", manifest: manifest([prompt("why", "Why"), gate]) },
  ],
])("%s is asked again before a fork's later steps run", async (_, first) => {
  let refunds = 0;
  const { host, run, resume, prompts } = await testHost(echo, { actions: [action("orders.refund", () => ++refunds)] });
  const original = manifest([first, prompt("note", "Note"), { id: "refund", type: "tool", tool: "orders.refund" }]);
  const { runId } = await run(original, { ask: async () => ({ approved: true }) });
  const paid = prompts().length;

  const fork = await forked(host, runId, { from: "refund" });
  expect(fork).toMatchObject({ status: "suspended", approvals: [{ reason: expect.stringContaining("Refund?") }] });
  expect(refunds).toBe(1);
  await host.approve(fork.approvals[0].id);
  expect(await resume(fork.runId)).toMatchObject({ output: 2 });
  expect(prompts()).toHaveLength(paid);
  expect((await host.replay(fork.runId)).matches).toBe(true);
  expect((await forked(host, fork.runId, { from: "refund" })).status).toBe("suspended");
});

test("a kept step cannot pass on an approval that is now denied", async () => {
  const { host, run } = await testHost();
  const soft = { ...gate, onDeny: "continue", outputVariable: "answer" };
  const steps = [soft, prompt("relay", "{{ answer.approved }}", { outputVariable: "go" }), prompt("act", "{{ go }}")];
  const { runId } = await run(manifest(steps), { ask: async () => ({ approved: true }) });
  const answering = (approved) => forked(host, runId, { from: "act", ask: async () => ({ approved }) });
  expect(await answering(true)).toMatchObject({ status: "completed" });
  expect(await answering(false)).toMatchObject({ status: "failed", error: { code: "APPROVAL_DENIED" } });
});

test("a fork that is exported before it reaches a kept step brings that step's files", async () => {
  const { host, run } = await testHost(echo, { sandbox: "none" });
  const make = { id: "make", type: "code", language: "bash", code: 'printf made > "$AGENT_OUTPUT_DIRECTORY/a.txt"' };
  const last = { id: "last", type: "approval", prompt: "Done?" };
  const ask = async () => ({ approved: true });
  const fork = await forked(host, (await run(manifest([gate, make, last]), { ask })).runId, { from: "last" });
  const { bare, file } = await exported(host, fork.runId);
  await bare.import(file);
  await (await bare.resume(fork.runId, { ask })).result();
  expect(Buffer.from(await bare.artifact(fork.runId, "a.txt")).toString()).toBe("made");
});

test("an earlier step that never finished runs too", async () => {
  let isDown = true;
  const { host, run } = await testHost((request) =>
    isDown && request.prompt[0] === "2" ? { status: 400 } : echo(request),
  );
  const { runId } = await run(chain(3), { variables: { topic: "tides" } });
  isDown = false;
  expect(await forked(host, runId, { from: "s3" })).toMatchObject({
    output: "<3 <2 <1 tides>>>",
    warnings: [expect.stringContaining('"s2" has no result')],
  });
});
