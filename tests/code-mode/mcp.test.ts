import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { command, ofType, project, start } from "../support/cli.ts";
import { manifest } from "../support/host.ts";
import { attempt, script, shop } from "./shop.ts";

async function connect(transport, options = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, input) => client.callTool({ name, arguments: input });
  return { client, call, value: async (name, input) => (await call(name, input)).structuredContent };
}

function overStdio(cwd, args = [], env = {}) {
  const [program, ...leading] = command;
  return connect(
    new StdioClientTransport({ command: program, args: [...leading, "mcp", ...args], cwd, env, stderr: "ignore" }),
  );
}

const waiting = { error: { code: "APPROVAL_REQUIRED" } };

describe("over stdio", () => {
  test("it lists what the principal may see, adds up caps, and completes when the client leaves", async () => {
    const { cwd, json, ran } = shop({ "note.txt": "hello" }, { envelope: { blastRadius: 3 } });
    const { client, call, value } = await overStdio(cwd);
    const { tools } = await client.listTools();
    const named = (wanted) => tools.find(({ name }) => name === wanted);
    expect(named("orders__get")).toMatchObject({
      inputSchema: { required: ["id"] },
      annotations: { readOnlyHint: true },
    });
    expect(named("run_code")).toMatchObject({ description: /refund/, annotations: { readOnlyHint: false } });
    expect(JSON.stringify(tools)).not.toContain("wipe");
    expect((await call("read", { path: "note.txt" })).content[0].text).toContain("hello");
    expect(await call("orders__get", { id: "x" })).toMatchObject({ isError: true });
    expect(await value("nothing", {})).toMatchObject({ error: { code: "UNKNOWN_TOOL" } });

    const code = "console.log('hi'); return (await sdk.orders.tag({ id: 0 })).tagged";
    expect((await call("run_code", { code })).content).toMatchObject([{ text: "0" }, { text: "Console:\nhi" }]);
    const replies = await Promise.all([1, 2, 3, 4, 5].map((id) => value("orders__tag", { id })));
    expect([replies.filter(({ error }) => error?.code === "DENIED").length, ran("tag").length]).toEqual([3, 3]);
    await client.close();
    await expect.poll(() => json("runs"), { timeout: 30_000 }).toMatchObject([{ name: "mcp", status: "completed" }]);
  });

  test("it lists schemas in the form that harnesses keep, and leaves other inputs to run_code", async () => {
    const inputs = { either: { oneOf: [{ properties: { a: true } }] }, text: { type: "string" } };
    const actions = `export default Object.entries(${JSON.stringify(inputs)}).map(([name, input]) =>
      ({ name, input, description: name, kind: "read", run: (given) => given }));`;
    const cwd = project({ "reins.config.yaml": { actions: "./actions.mjs" }, "actions.mjs": actions });
    const { client, call } = await overStdio(cwd);

    const listed = (await client.listTools()).tools.filter(({ name }) => name in inputs);

    expect(listed.map(({ inputSchema }) => inputSchema)).toEqual([{ type: "object", properties: { a: {} } }]);
    expect((await call("run_code", { code: "return sdk.text('hi')" })).content).toMatchObject([{ text: "hi" }]);
  });

  test("an approval is used by exactly one repeat of exactly its call, and a denial is reported", async () => {
    const { cwd, run, json, ran } = shop();
    const { call, value } = await overStdio(cwd);
    const refund = (id) => value("orders__refund", { id });
    const first = await call("orders__refund", { id: 1 });
    const [{ id, runId }] = first.structuredContent.approvals;
    expect(first).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(id) }] });
    expect(await refund(1)).toMatchObject({ ...waiting, approvals: [{ id }] });
    expect(await json("approvals")).toMatchObject([
      { id, input: { id: 1 }, preview: expect.stringContaining("wouldRefund") },
    ]);

    expect((await run("approve", id, "--by", "ada")).stderr).toContain("when its client repeats the call");
    expect([await refund(2), ran("refund")]).toMatchObject([waiting, []]);
    const [through, again] = await Promise.all([refund(1), refund(1)]);
    expect([through, again, ran("refund")]).toMatchObject([{ refunded: 1 }, waiting, [1]]);
    await run("deny", again.approvals[0].id, "--by", "bo", "--note", "Once is enough.");
    expect(await refund(1)).toEqual({ error: { code: "DENIED", message: "bo refused it: Once is enough." } });
    expect((await json("trace", runId)).calls).toMatchObject([
      { status: "completed", approvals: [{ answer: { by: "ada" } }] },
      { status: "proposed", input: { id: 2 } },
      { status: "failed", approvals: [{ answer: { by: "bo" } }] },
    ]);
  });

  test("a killed server is left alone by resume --all, and goes on under its id with its caps and its program", async () => {
    const { cwd, run, json, ran } = shop({}, { envelope: { blastRadius: 3 } });
    const code = `${attempt} await sdk.orders.get({ id: 1 });
      return { refunds: await Promise.all([1, 2].map((id) => attempt(sdk.orders.refund({ id })))) };`;
    const first = await overStdio(cwd, ["--run-id", "desk"], { DIE_AT: "email 9" });
    const { approvals } = await first.value("run_code", { code });
    expect(approvals).toHaveLength(2);
    await expect(first.call("orders__email", { id: 9 })).rejects.toThrow();
    await run("approve", ...approvals.map(({ id }) => id));
    expect(await run("resume", "--all")).toMatchObject({ code: 0, stderr: expect.stringContaining("No run is ready") });
    expect(await run("resume", "desk")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("mcp --run-id desk"),
    });

    const second = await overStdio(cwd, ["--run-id", "desk"]);
    expect(await second.value("run_code", { code })).toEqual({ refunds: [{ refunded: 1 }, { refunded: 2 }] });
    expect(await second.value("orders__email", { id: 9 })).toMatchObject({ error: { code: "IN_DOUBT" } });
    expect((await second.value("orders__tag", { id: 1 })).error.message).toContain("envelope.blastRadius");
    await second.client.close();
    await expect
      .poll(() => json("show", "desk"), { timeout: 30_000 })
      .toMatchObject({ suspension: { reason: "client" } });

    const third = await overStdio(cwd, ["--run-id", "desk", "--in-doubt", "skip"]);
    expect(await third.value("orders__email", { id: 9 })).toMatchObject({ skipped: true });
    expect(["get", "refund", "email"].map(ran)).toEqual([[1], [1, 2], [9]]);
  });

  test("a call gets the same decision from a program, a tool step, an MCP client and policy check", async () => {
    const calls = [
      ["orders__get", { id: 1 }],
      ["orders__refund", { id: 1 }],
      ["orders__tag", { id: 501 }],
      ["admin__wipe", { id: 1 }],
      ["read", { path: "../outside" }],
    ];
    const code = `for (const [name, input] of ${JSON.stringify(calls)}) await sdk[name](input).catch(() => {});`;
    // The call that asks is last, as nothing runs after a step that waits.
    const steps = [0, 2, 3, 4, 1].map((at) => ({
      id: `s${at}`,
      type: "tool",
      tool: calls[at][0],
      input: calls[at][1],
      onError: "continue",
    }));
    const { cwd, run, json } = shop(
      { "program.yaml": script(code, { tools: ["*"] }), "steps.yaml": manifest(steps) },
      { rules: [{ tool: "orders.tag", when: "input.id > 500", decision: "deny" }] },
    );
    const { call } = await overStdio(cwd, ["--run-id", "desk"]);
    for (const [name, input] of calls) await call(name, input);
    const decisionsOf = async (...args) => {
      const decided = ofType((await run(...args, "--json")).events, "authority.decided");
      return calls
        .map(([name]) => decided.find(({ tool }) => tool === name))
        .map(({ decision, rule, reason }) => ({ decision, rule, reason }));
    };
    const viaMcp = await decisionsOf("events", "desk");
    expect(viaMcp.map(({ decision }) => decision)).toEqual(["allow", "ask", "deny", "deny", "deny"]);
    expect(await decisionsOf("run", "program.yaml")).toEqual(viaMcp);
    expect(await decisionsOf("run", "steps.yaml")).toEqual(viaMcp);
    expect(await json("policy", "check", "orders.refund", '{"id":1}')).toMatchObject(viaMcp[1]);
  });

  test("it serves a connection's tools, under the same policy", async () => {
    const [program, ...leading] = command;
    const inner = shop();
    const args = [...leading, "mcp", "--config", `${inner.cwd}/reins.config.yaml`];
    const connections = { shop: { command: program, args, mode: "read_write", readTools: ["orders__get"] } };
    const { value } = await overStdio(shop({}, { connections }).cwd);
    expect(await value("shop__orders__get", { id: 7 })).toEqual({ id: 7, lost: true });
    expect([await value("shop__orders__tag", { id: 7 }), inner.ran("tag")]).toMatchObject([waiting, []]);
  });

  test("input that is not MCP ends nothing but the connection, with standard output left to the protocol", async () => {
    const { cwd, json } = shop();
    const { code, stdout } = await start(["mcp"], { cwd, input: "not json\n{}\n" }).result;
    expect([code, stdout.split("\n").filter((line) => line && !JSON.parse(line).jsonrpc)]).toEqual([0, []]);
    expect(await json("runs")).toMatchObject([{ status: "completed" }]);
  });
});

describe("over HTTP", () => {
  async function serve(cwd, ...args) {
    const server = start(["mcp", "--http", "--json", ...args], { cwd });
    let address = { url: "", token: "", runId: "" };
    await server.waitFor(({ stdout }) => (address = stdout.includes("\n") && JSON.parse(stdout)));
    const headers = { authorization: `Bearer ${address.token}` };
    const client = (options) =>
      connect(new StreamableHTTPClientTransport(new URL(address.url), { requestInit: { headers } }), options);
    return { ...server, ...address, headers, client };
  }

  test("clients of the old and the new protocol share one run, which Ctrl-C ends", async () => {
    const { cwd, json } = shop({}, { envelope: { blastRadius: 1 } });
    const { url, client, child, result } = await serve(cwd);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    const old = await client();
    const modern = await client({ versionNegotiation: { mode: { pin: "2026-07-28" } } });
    expect((await modern.client.listTools()).tools).toEqual((await old.client.listTools()).tools);
    expect(await old.value("orders__tag", { id: 1 })).toEqual({ tagged: 1 });
    expect(await modern.value("orders__tag", { id: 2 })).toMatchObject({ error: { code: "DENIED" } });
    child.kill("SIGINT");
    expect((await result).code).toBe(0);
    expect(await json("runs")).toMatchObject([{ status: "completed" }]);
  });

  test("it refuses a wrong token, another origin, a bad body and a second server, and stops when cancelled", async () => {
    const { cwd, run, json, ran } = shop();
    const { url, headers, runId, result } = await serve(cwd);
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "orders__tag", arguments: { id: 1 } } };
    const statusOf = async (own, body = JSON.stringify(call)) => {
      const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
      const response = await fetch(url, { method: "POST", body, headers: { ...usual, ...own } });
      await response.text();
      return response.status;
    };
    expect([await statusOf({}), await statusOf({ authorization: "Bearer wrong" })]).toEqual([401, 401]);
    expect(await statusOf({ ...headers, origin: "https://example.com" })).toBe(403);
    expect([
      await statusOf(headers, "{"),
      await statusOf(headers, ""),
      await statusOf(headers, " ".repeat(5 << 20)),
    ]).toEqual([400, 400, 413]);
    expect([ran("tag"), await statusOf(headers), ran("tag")]).toEqual([[], 200, [1]]);

    expect(await run("mcp", "--http", "--port", new URL(url).port)).toMatchObject({ code: 2 });
    expect(await run("mcp", "--run-id", runId)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already running"),
    });
    await run("cancel", runId);
    expect([(await result).code, await json("runs")]).toMatchObject([130, [{ status: "cancelled" }]]);
  });
});
