import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listing, scriptedServer, tool } from "../../packages/mcp/test/fixtures/scripted.ts";
import { reference } from "../../packages/mcp/test/support.ts";
import { action, calling, exported } from "../replay/support.ts";
import { deadEnd, harnesses, harnessNames, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const refund = tool("refund_order", {
  description: "Pay an order's price back.",
  inputSchema: { type: "object", properties: { order: { type: "integer" } }, required: ["order"] },
});
const filler = Array.from({ length: 60 }, (_, index) => tool(`report_${index}`));
const connections = { shop: scriptedServer({ pages: listing(refund, tool("refund_all"), ...filler) }) };
const ask = (more = {}) => manifest([prompt("ask", "Refund 7.", { tools: ["shop__*", "read"], ...more })]);
const search = (query) => calling("search_tools", { query });
const forward = (name, input) => calling("call_tool", { name, input });
const outputsOf = (model) => model.requests.at(-1).results.map(({ output, error }) => error?.code ?? output);

test("a model finds a tool and calls it, and the approval, events and trace have the real call", async () => {
  const store = `sqlite:${join(project(), "runs.db")}`;
  const script = ({ results }) =>
    [search("refund an order"), forward("shop__refund_order", { order: 7 }), "Done."][results.length];
  const first = await testHost(script, { connections, store });
  const { runId, approvals, events } = await first.run(ask());
  expect(first.model.requests[0].tools).toEqual(["read", "search_tools", "call_tool"]);
  expect(outputsOf(first.model)[0].tools[0]).toEqual({ ...refund, name: "shop__refund_order" });
  expect(approvals).toMatchObject([{ tool: "shop__refund_order", input: { order: 7 } }]);
  expect(ofType(events, "tool.proposed")[1]).toMatchObject({ tool: "shop__refund_order", via: "call_tool" });

  // The task goes on as it began, under another limit too.
  const { host, model, resume } = await testHost(script, { connections, store, limits: { maxListedTools: 1000 } });
  await host.approve(approvals[0].id);
  expect((await resume(runId)).output).toBe("Done.");
  const [before, after] = [first.model.requests.at(-1), model.requests[0]];
  expect(after.tools).toEqual(before.tools);
  expect(after.messages.slice(0, before.messages.length)).toEqual(before.messages);
  expect(after.results[1]).toMatchObject({ name: "call_tool", output: "refund_order" });
  expect(JSON.stringify(await host.trace(runId))).toContain("shop__refund_order");
  expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
});

test("a task that began with its tools listed resumes and replays so", async () => {
  const store = `sqlite:${join(project(), "runs.db")}`;
  const script = ({ results }) => (results.length === 0 ? calling("shop__refund_order", { order: 7 }) : "Done.");
  const first = await testHost(script, { connections, store, limits: { maxListedTools: 1000 } });
  const { runId, approvals } = await first.run(ask());
  const { host, model, resume } = await testHost(script, { connections, store });
  await host.approve(approvals[0].id);
  expect((await resume(runId)).output).toBe("Done.");
  expect(model.requests[0].tools).toHaveLength(63);
  expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
});

test("only what was granted is found or called, and rules judge the real arguments", async () => {
  const script = [
    search("refund"),
    forward("shop__refund_all", {}),
    forward("orders__refund", {}),
    forward("bank__refund", {}),
    forward("shop__refund_order", { order: 13 }),
    forward("shop__refund_order", { order: "seven" }),
    calling("call_tool", { name: "shop__report_1", order: 7 }),
    forward("call_tool", { name: "shop__refund_all" }),
    forward("shop__refund_order", '{"order": 7}'),
    "Done.",
  ];
  const { run, model } = await testHost(script, {
    connections,
    policy: fullAuto,
    actions: ["orders.refund", "bank.refund"].map((name) => action(name, () => expect.unreachable())),
    rules: [{ tool: "shop__refund_order", when: "input.order == 13", decision: "deny" }],
  });
  // The step asks for the bank's Action, which the principal may not use. It does not ask for the other two refunds.
  const principal = { id: "clerk", envelope: { actions: ["orders.*"] } };
  await run(ask({ tools: ["shop__refund_order", "shop__report_*", "bank.refund"] }), { principal });
  const [found, ...rest] = outputsOf(model);
  expect(found).toMatchObject({ tools: [{ name: "shop__refund_order" }], otherMatches: [] });
  const invalid = "INVALID_ARGUMENTS";
  expect(rest).toEqual(["UNKNOWN_TOOL", "UNKNOWN_TOOL", "DENIED", "DENIED", invalid, invalid, invalid, "refund_order"]);
});

test("a rule about every tool leaves the search alone, and one that names it does not", async () => {
  const onlyShop = { tool: "*", when: "tool.realm != 'shop'", decision: "deny" };
  async function outputsUnder(...rules) {
    const script = [search("refund an order"), forward("read", { path: "a" }), "Done."];
    const { run, model } = await testHost(script, { connections, rules });
    await run(ask());
    return outputsOf(model);
  }
  expect(await outputsUnder(onlyShop)).toMatchObject([{ otherMatches: [] }, "DENIED"]);
  expect((await outputsUnder({ tool: "search_tools", decision: "deny" }))[0]).toBe("DENIED");
});

test("a user's tools keep the names search_tools and call_tool, and can still be called by them", async () => {
  const names = ["search_tools", "call_tool"];
  const script = [
    ...names.map((name) => calling(name, {})),
    calling("reins_search_tools", { query: "order" }),
    "Done.",
  ];
  const actions = names.map((name) => action(name, () => `own ${name}`));
  const { run, model } = await testHost(script, { connections, actions, policy: fullAuto });
  await run(ask({ tools: ["shop__*", ...names] }));
  expect(model.requests[0].tools).toEqual(["reins_search_tools", "reins_call_tool"]);
  expect(outputsOf(model)).toMatchObject([
    "own search_tools",
    "own call_tool",
    { tools: [{ name: "shop__refund_order" }] },
  ]);
});

test("in code mode the search gives declarations, and a program calls what it found", async () => {
  const code = "return await sdk.shop.refund_order({ order: 7 });";
  const script = [search("refund an order"), calling("run_code", { code }), "Done."];
  const { host, run, model } = await testHost(script, { connections, policy: fullAuto });
  const { runId } = await run(ask({ mode: "code" }));
  expect(model.requests[0].tools).toEqual(["run_code", "search_tools"]);
  expect(JSON.stringify(model.requests[0])).not.toContain("refund_order");
  const [{ declarations }, result] = outputsOf(model);
  expect(declarations).toMatch(/^declare const sdk.*shop: \{.*refund_order\(input: \{\s*order: number/s);
  expect(declarations).not.toContain("report_");
  expect(result).toBe("refund_order");
  expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
});

test("among the reference servers' tools, plain words find the right one", async () => {
  const wanted = {
    "rename a file": "files__move_file",
    "make a new directory": "files__create_directory",
    "when was this file last modified": "files__get_file_info",
    "find files matching a pattern": "files__search_files",
    "replace lines in a text file": "files__edit_file",
    "read several files at once": "files__read_multiple_files",
    "sum of two numbers": "all__get-sum",
    "environment variables": "all__get-env",
    "compress a file": "all__gzip-file-as-resource",
    all__echo: "all__echo",
  };
  const calls = Object.keys(wanted).flatMap((query) => search(query).calls);
  const { run, model } = await testHost([{ calls }, "Done."], {
    limits: { maxListedTools: 10 },
    connections: {
      files: { command: process.execPath, args: [reference("server-filesystem"), project()] },
      all: { command: process.execPath, args: [reference("server-everything"), "stdio"] },
    },
  });
  await run(ask({ tools: ["files__*", "all__*"] }));
  const best = outputsOf(model).map(({ tools }) => tools.slice(0, 3).map(({ name }) => name));
  expect(best).toEqual(Object.values(wanted).map((name) => expect.arrayContaining([name])));
});

describe.runIf(hasHarnesses)("a harness", () => {
  test.each(harnessNames)("%s searches, calls, and is resumed with the calls as it made them", async (runtime) => {
    const server = await modelServer(({ tools, body }) => {
      const named = (name, input) =>
        calling(
          tools.find((offered) => offered.endsWith(name)),
          input,
        );
      const sent = JSON.stringify(body);
      if (!tools.some((name) => name.endsWith("call_tool")) || sent.includes("Refunded in full")) return "Done.";
      if (!sent.includes("price back")) return named("search_tools", { query: "refund an order" });
      return named("call_tool", { name: "shop__refund_order", input: { order: 7 } });
    });
    const results = { refund_order: { content: [{ type: "text", text: "Refunded in full" }] } };
    const { host, run, resume } = await testHost(undefined, {
      workspace: project(),
      connections: { shop: scriptedServer({ pages: listing(refund, ...filler), results }) },
      providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
      runtimes: {
        [runtime]: { command: harnesses[runtime].command, provider: "scripted", env: (await deadEnd()).env },
      },
    });
    const { runId, approvals } = await run(ask({ runtime }));
    expect(approvals).toMatchObject([{ tool: "shop__refund_order", input: { order: 7 } }]);
    await host.approve(approvals[0].id);
    expect((await resume(runId)).output).toBe("Done.");
    expect(JSON.stringify(server.requests.map(({ body }) => body))).not.toContain("report_1");
    expect(server.requests.at(-1).results.map(({ name }) => name)).not.toContainEqual(expect.stringMatching(/refund/));
    expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
  });
});
