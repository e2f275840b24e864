// What a follow-up keeps of the runs before it, besides their messages. Every model is scripted.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openHost } from "@reins/host";
import { serve } from "@reins/server";
import { expect, onTestFinished, test } from "vitest";
import { policy, setUp } from "../cli/fixtures.ts";
import { repositoryWith } from "../coder/support.ts";
import { fullAuto, manifest, prompt, testHost } from "../support/host.ts";
import { callsWork, helper, work } from "./support.ts";

const finished = async (started) => (await started).result();
const isAsked = ({ messages }) => messages.at(-1).role === "user";

/** Answers "a.txt one" by writing that. */
function writer(request) {
  const [, path, content] = /^(\S+\.txt) (\w+)/.exec(request.prompt) ?? [];
  return path && isAsked(request) ? { calls: [{ name: "write", input: { path, content } }] } : "Done.";
}

test("a failed run that is continued still says why it failed, unless it had since been resumed", async () => {
  const script = [{ status: 401 }, { status: 401 }, callsWork, "Done.", "Done."];
  const { host } = await testHost(() => script.shift(), {
    actions: [work()],
    rules: [{ tool: "work", decision: "ask" }],
  });
  for (const runId of ["failed", "resumed"]) await finished(host.runExpert(helper, "Go.", { runId }));
  expect(await finished(host.resume("resumed"))).toMatchObject({ status: "suspended" });

  for (const id of ["failed", "resumed"]) {
    await finished(host.runExpert(helper, "Again.", { runId: `after-${id}`, continue: id }));
  }

  expect(await host.get("failed")).toMatchObject({
    status: "cancelled",
    continuedBy: "after-failed",
    error: { code: "MODEL_AUTH" },
    steps: [{ status: "failed" }],
  });
  expect(await host.get("resumed")).not.toHaveProperty("error");
});

test("a follow-up stays under the policy that the conversation was started with", async () => {
  const policies = { "strict.yaml": policy({ filesystem: "read-only" }), "loose.yaml": fullAuto };
  const { cwd } = await setUp(policies, writer, { policy: fullAuto, snapshots: false });
  async function say(text, options, chosenPolicy?) {
    const host = await openHost({ cwd, policy: chosenPolicy });
    onTestFinished(() => host.close());
    const run = await host.ask(text, options);
    return { ...(await run.result()), warnings: run.warnings.map(({ message }) => message).join() };
  }
  await say("Look around.", { runId: "first" }, "strict.yaml");

  expect(await say("a.txt one", { runId: "second", continue: "first" })).toMatchObject({ status: "completed" });
  expect(await say("a.txt one", { runId: "third", continue: "second" })).toMatchObject({
    status: "completed",
    warnings: expect.stringMatching(/stays under.*strict\.yaml/),
  });
  expect(existsSync(join(cwd, "a.txt"))).toBe(false);

  await say("a.txt one", { continue: "third" }, "loose.yaml");
  expect(existsSync(join(cwd, "a.txt"))).toBe(true);
});

test("the next follow-up is told, once, of an undo of any turn, and of a redo after that", async () => {
  const workspace = repositoryWith({ ".claude/commands/look.md": "Look around." });
  const { host, prompts } = await testHost(writer, { workspace, policy: fullAuto, snapshots: true });
  let last: string | undefined;
  async function say(text, runId?) {
    last = (await finished(host.ask(text, { runId, continue: last }))).runId;
    return prompts().at(-1);
  }
  await say("a.txt one", "a");
  await say("b.txt one", "b");

  await host.undo("a");
  await host.undo("b", { dryRun: true });
  expect(await say("/look")).toBe("Look around.\n\n(I have undone your changes to a.txt.)");
  expect((await host.replay(last)).difference).toBeUndefined();

  await host.undo("b");
  await host.undo("b", { redo: true });
  await host.undo("a", { redo: true });
  expect(await say("Go on.")).toBe("Go on.\n\n(I have brought back your changes to a.txt.)");
  expect(await say("Go on.")).toBe("Go on.");
});

test("a worktree that was applied in an earlier turn is applied again from there, and undone to a call", async () => {
  const workspace = repositoryWith({ "a.txt": "none" });
  const { host } = await testHost(writer, { workspace, policy: fullAuto });
  const content = () => readFileSync(join(workspace, "a.txt"), "utf8");
  await finished(host.ask("a.txt one", { runId: "1", worktree: true }));
  await host.apply("1");

  await finished(host.ask("Think.", { runId: "2", continue: "1" }));
  expect(await host.changes("2")).toMatchObject({ canApply: false, canUndo: true });
  await finished(host.ask("a.txt two", { runId: "3", continue: "2" }));
  await host.apply("3");
  expect(content()).toBe("two");

  // The worktree is then as it began, and the user's files are not.
  await finished(host.ask("a.txt none", { runId: "4", continue: "3" }));
  await host.apply("4");
  expect(content()).toBe("none");

  // Each turn's write has the same path.
  const [first] = (await host.changes("4")).folders[0].calls;
  expect((await host.diff("4", { call: first.path })).patch).toMatch(/^-two$.*^\+none$/ms);
  await host.undo("4", { to: first.callId });
  expect(content()).toBe("one");
});

test("a result that was cut in an earlier run can be paged in that conversation, and in no other", async () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `This is line ${index + 1}.`);
  const actions = [{ name: "work", description: "Lists.", kind: "read", run: () => lines.join("\n") }];
  let path: string | undefined;
  function script(request) {
    path ??= /artifact:\w+/.exec(JSON.stringify(request.results))?.[0];
    if (!isAsked(request) || request.prompt === "Wait.") return JSON.stringify(request.results.at(-1)).slice(0, 400);
    if (request.prompt === "List.") return callsWork;
    return { calls: [{ name: "read", input: { path, offset: 2500, limit: 1 } }] };
  }
  const { host } = await testHost(script, { actions, policy: fullAuto });
  const reader = { ...helper, tools: ["work", "read"] };
  await finished(host.runExpert(reader, "List.", { runId: "1" }));
  await finished(host.runExpert(reader, "Wait.", { runId: "2", continue: "1" }));

  expect((await finished(host.runExpert(reader, "Page.", { continue: "2" }))).output).toContain("This is line 2500.");
  expect((await finished(host.runExpert(reader, "Page."))).output).toContain("This run has no artifact:");
});

test("a fork warns that a step which was steered runs again without the message", async () => {
  const { host } = await testHost();
  const gate = { id: "gate", type: "approval", prompt: "Go?" };
  const steps = [gate, prompt("one", "One."), prompt("two", "Two.")];
  const started = host.run(manifest(steps), { execution: { mode: "sequential" } });
  const { runId, approvals } = await finished(started);
  await host.send(runId, "Leave the styles alone.");
  await host.approve(approvals[0].id);
  await finished(host.resume(runId));

  const warningsFrom = async (from) => (await host.fork(runId, { from })).warnings.map(({ message }) => message).join();
  expect(await warningsFrom("one")).toContain('The step "one" read messages');
  expect(await warningsFrom("two")).not.toContain("read messages");
});

test("over HTTP, a first message in parts may be as large as a later one, and no other body may", async () => {
  const { host } = await testHost(() => "Seen.");
  const server = await serve(host, { port: 0 });
  onTestFinished(() => server.close());
  async function statusOf(query) {
    const headers = { "content-type": "application/json", authorization: `Bearer ${server.token}` };
    const body = JSON.stringify({ expert: "coder", query });
    return (await fetch(new URL("/api/runs", server.url), { method: "POST", headers, body })).status;
  }
  const data = Buffer.alloc(2 * 1024 * 1024).toString("base64");

  expect(await statusOf([{ type: "image", mediaType: "image/png", data }])).toBe(201);
  expect(await statusOf(data)).toBe(413);
});
