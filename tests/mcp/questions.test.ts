import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { serve } from "@reins/server";
import { expect, onTestFinished, test } from "vitest";
import { here, reference } from "../../packages/mcp/test/support.ts";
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
