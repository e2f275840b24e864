import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { serve } from "@reins/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { here, reference } from "../../packages/mcp/test/support.ts";
import { bossApproves, outline, product } from "../../packages/server/test/product.ts";
import { openEditor, threadOf } from "../chat/editor.ts";
import { repositoryWith } from "../chat/support.ts";
import { calling, exported } from "../replay/support.ts";
import { project, reins, start } from "../support/cli.ts";
import { echo, fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const calls = (tool, input = {}) => manifest([{ id: "call", type: "tool", tool, input }]);
const noHold = { maxSleepMs: 0 };

function airline(more = {}, era = "legacy") {
  const log = join(project(), "log");
  const args = [here("fixtures/asking-server.mjs"), log, era];
  return {
    connections: { air: { command: process.execPath, args, readTools: ["quote", "impatient"], ...more } },
    done: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []),
  };
}

async function questionOf(run) {
  for await (const event of run.events()) if (event.type === "approval.requested") return event.approval;
}

test.each(["legacy", "modern"])("in the %s protocol, a write gets its answer over HTTP and runs once", async (era) => {
  const { connections, done } = airline({}, era);
  const { host } = await testHost(echo, { policy: fullAuto, connections });
  const server = await serve(host, { port: 0 });
  onTestFinished(() => server.close());
  const run = await host.run(calls("air__book"));
  const { id, kind, reason, preview, schema } = await questionOf(run);
  expect([kind, reason, schema.required]).toEqual(["input", 'The MCP server "air" asks: Which seat?', ["row"]]);
  expect(preview).toContain('side ("window" or "aisle", "aisle" by default)');

  const answer = (response) =>
    fetch(new URL(`/api/approvals/${id}/approve`, server.url), {
      method: "POST",
      headers: { authorization: `Bearer ${server.token}`, "content-type": "application/json" },
      body: JSON.stringify({ response }),
    });
  for (const wrong of [{ row: 0 }, { row: 2, sde: "window" }, "the front", undefined]) {
    const refusal = await answer(wrong);
    expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringContaining("does not fit")]);
  }
  // The inspector's box sends text.
  expect((await answer('{"row": 7}')).ok).toBe(true);
  expect(await run.result()).toMatchObject({ status: "completed", output: "7 aisle" });
  expect(done()).toEqual(["began book", "accept"]);
  expect(await (await exported(host, run.id)).replay()).toMatchObject({ matches: true });
});

test("a prompt asks again after an answer that does not fit, and its time does not count against the call", async () => {
  const { connections } = airline({ toolTimeoutMs: 1500 });
  const { run } = await testHost(echo, { policy: fullAuto, connections });
  const responses = ["soon", { row: 3, side: "window" }];
  const ask = () => delay(800, { approved: true, response: responses.shift() });
  const { output, events } = await run(calls("air__book"), { ask });
  expect(output).toBe("3 window");
  expect(ofType(events, "notice").map(({ message }) => message)).toEqual([expect.stringContaining("does not fit")]);
  expect((await run(calls("air__book"), { ask: async () => ({ approved: false }) })).output).toBe("decline");
});

test.each([
  ["nobody answers soon", "air__quote", noHold],
  ["the server stops waiting", "air__impatient", {}],
])("when %s, the run suspends, and a read is then sent again with the answer", async (_, tool, limits) => {
  const { connections } = airline();
  const { host, run, resume, model } = await testHost([calling(tool), "Done."], { connections, limits });
  const { runId, reason, approvals } = await run(manifest([prompt("ask", "Go.", { tools: [tool] })]));
  expect(reason).toBe("input");
  expect((await resume(runId)).approvals).toEqual(approvals);

  await host.approve(approvals[0].id, { response: { row: 4 } });
  expect((await resume(runId)).status).toBe("completed");
  expect(model.requests.at(-1).results[0].output).toBe("4 aisle");
  expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
});

test("a write whose question is declined after it was cut short is not sent again", async () => {
  const { connections, done } = airline();
  const { host, run, resume } = await testHost(echo, { policy: fullAuto, connections, limits: noHold });
  const { runId, approvals } = await run(calls("air__book"));
  await host.deny(approvals[0].id);
  expect((await resume(runId)).error).toMatchObject({ code: "DENIED" });
  expect(done()).toEqual(["began book"]);
});

test("after kill -9 the question is still pending, and the write is repeated only when the operator says so", async () => {
  const { connections, done } = airline();
  const cwd = project({ "reins.config.yaml": { connections, policy: fullAuto }, "agent.json": calls("air__book") });
  const first = start(["run", "agent.json", "--json"], { cwd });
  const { runId, approval } = await first.waitForEvent("approval.requested");
  first.child.kill("SIGKILL");
  await first.result;

  const answered = await reins(["approve", approval.id, "--response", '{"row": 9}', "--resume"], { cwd });
  expect([answered.code, answered.stderr]).toEqual([3, expect.stringContaining("after its server asked a question")]);
  expect(done()).toEqual(["began book"]);
  expect((await reins(["resume", runId, "--in-doubt", "retry"], { cwd })).stdout.trim()).toBe("9 aisle");
  expect(done()).toEqual(["began book", "began book", "accept"]);
});

test("with no terminal, a held question is shown at once, and another process answers it with text kept as typed", async () => {
  const { connections } = airline();
  const cwd = project({ "reins.config.yaml": { connections, policy: fullAuto }, "agent.json": calls("air__tag") });
  const first = start(["run", "agent.json"], { cwd });
  let id: string;
  await first.waitFor(({ stderr }) => (id = /Which version.*reins approve (\S+) --response/s.exec(stderr)?.[1]));
  await reins(["approve", id, "--response", "1.10"], { cwd });
  expect(await first.result).toMatchObject({ code: 0, stdout: "v1.10\n" });
});

describe("in a product", () => {
  async function bookingChat(canApprove) {
    const { connections, done } = airline();
    const { as, host } = await product({
      script: ({ results: [result] }) => (result ? `Seat ${result.output}.` : calling("air__book", { fare: "staff" })),
      agents: { support: { key: "support", instruction: "Book.", tools: ["air__book"] } },
      hostOptions: { connections, policy: fullAuto },
      canApprove,
    });
    return { as, host, done };
  }

  test("a chat's client answers while the call is held, and the write runs once", async () => {
    const { as, done } = await bookingChat(() => true);
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "Go" });
    const { approval } = chat.lastMessage.parts.find(({ state }) => state === "approval-requested");
    expect(approval.requestReason).toContain("Which seat?");
    await chat.addToolApprovalResponse({ id: approval.id, approved: true, reason: '{"row": 7}' });
    await vi.waitFor(() => expect(outline(chat.lastMessage).at(-1)).toBe("Seat 7 aisle."), { timeout: 20_000 });
    expect(outline(chat.lastMessage)).toEqual(["tool-air__book output-available", "Seat 7 aisle."]);
    expect(done()).toEqual(["began book", "accept"]);
  });

  test("a customer who cannot answer sees neither the question nor the call's arguments", async () => {
    const { as, host } = await bookingChat(bossApproves);
    await as("ann").post("runs", { agent: "support", query: "Go" });
    await vi.waitFor(async () => expect(await host.approvals()).toHaveLength(1), { timeout: 20_000 });
    const { body, text } = await as("ann").get("approvals");
    expect(body).toHaveLength(1);
    expect(text).not.toMatch(/staff|Which seat/);
    expect((await as("boss").get("approvals")).text).toMatch(/staff.*Which seat/);
  });
});

test("an editor that has forms is asked in one, and the write runs once", async () => {
  const { connections, done } = airline();
  const experts = { experts: { clerk: { instruction: "Book.", tools: ["air__book"] } } };
  const { cwd, env, server } = await repositoryWith([calling("air__book"), calling("air__book"), "Done."], {
    approval: "full-auto",
    config: { connections, experts: "experts.yaml" },
    files: { "experts.yaml": experts },
  });
  const replies = [{ action: "accept", content: { row: 7 } }, { action: "decline" }];
  const fill = vi.fn(() => replies.shift());
  const editor = await openEditor(env, ["clerk"], undefined, fill);
  expect(await editor.prompt(await editor.open(cwd), "Go")).toBe("end_turn");
  expect(fill.mock.calls[0][0]).toMatchObject({
    message: 'The MCP server "air" asks: Which seat?',
    requestedSchema: { required: ["row"] },
    toolCallId: threadOf(editor.updates).find(({ toolCallId }) => toolCallId).toolCallId,
  });
  expect(server.requests.at(-1).results).toMatchObject([{ output: "7 aisle" }, { output: "decline" }]);
  expect(done()).toEqual(["began book", "accept", "began book", "decline"]);
});

test("a shared session takes no questions, since one could reach another tenant", async () => {
  const { connections } = airline({ shared: true });
  const { run } = await testHost(echo, { policy: fullAuto, connections });
  const { error, events } = await run(calls("air__book"));
  expect([error.code, ofType(events, "approval.requested")]).toEqual(["TOOL_FAILED", []]);
});

test("the reference server's form is answered, and its resources are read tools that rules govern", async () => {
  const everything = { command: process.execPath, args: [reference("server-everything"), "stdio"] };
  const { run } = await testHost(echo, {
    policy: fullAuto,
    connections: { all: { ...everything, resources: true }, plain: everything },
    rules: [{ tool: "all__read_resource", when: "input.uri == 'demo://secret'", decision: "deny" }],
  });
  const ask = async () => ({ approved: true, response: { name: "Ada" } });
  expect((await run(calls("all__trigger-elicitation-request"), { ask })).output).toContain("Ada");

  const { resources, templates } = (await run(calls("all__list_resources"))).output;
  expect(templates[0].uriTemplate).toContain("{");
  const { uri } = resources.find(({ name }) => name === "architecture.md");
  expect((await run(calls("all__read_resource", { uri }))).output).toContain("Architecture");
  expect((await run(calls("all__read_resource", { uri: "demo://none" }))).error.code).toBe("TOOL_FAILED");
  expect((await run(calls("all__read_resource", { uri: "demo://secret" }))).error.code).toBe("DENIED");
  expect((await run(calls("plain__read_resource", { uri }))).error.code).toBe("UNKNOWN_TOOL");
});
