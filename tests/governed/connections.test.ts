import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, repository } from "../support/cli.ts";
import { echo, manifest, ofType, policyWith, prompt, testHost } from "../support/host.ts";

const reference = (name) => join(repository, "packages/mcp/node_modules/@modelcontextprotocol", name, "dist/index.js");
const awkwardServer = join(repository, "packages/mcp/test/fixtures/awkward-server.mjs");
const node = (...args) => ({ command: process.execPath, args });
const policy = policyWith({ approval: "guarded-auto" });
const step = (tool, input) => ({ id: tool, type: "tool", tool, input });

test("the reference servers work as connections, one of them from .mcp.json, and only readTools run unasked", async () => {
  const root = project({
    "a.txt": "tides",
    ".mcp.json": { mcpServers: { demo: node(reference("server-everything")) } },
  });
  const connections = {
    files: { ...node(reference("server-filesystem"), root), readTools: ["read_text_file"] },
    demo: { file: join(root, ".mcp.json"), readTools: ["echo"] },
  };
  const { run, resume, host } = await testHost(echo, { policy, connections });
  const { runId, approvals } = await run(
    manifest([
      { ...step("files__read_text_file", { path: join(root, "a.txt") }), outputVariable: "file" },
      { ...step("demo__echo", { message: "{{ file.content }}" }), outputVariable: "echoed" },
      step("files__write_file", { path: join(root, "b.txt"), content: "{{ echoed }}" }),
    ]),
  );
  expect(approvals).toMatchObject([{ tool: "files__write_file" }]);
  await host.approve(approvals[0].id);
  await resume(runId);
  expect(readFileSync(join(root, "b.txt"), "utf8")).toBe("Echo: tides");
});

test("a manifest narrows a connection, for its sub-runs too, and cannot widen it", async () => {
  const connections = { srv: { ...node(awkwardServer), tools: ["pid", "env", "fail"], readTools: ["pid", "env"] } };
  const { run, model } = await testHost(echo, { connections });
  const child = manifest([prompt("b", "x", { tools: ["*"] })], { connections: [{ ref: "srv", mode: "read_write" }] });
  const binding = { ref: "srv", alias: "mine", mode: "read", tools: ["pid", "fail", "die"] };
  await run(
    manifest([prompt("a", "x", { tools: ["mine__*"] }), { id: "sub", type: "sub-run", manifest: child }], {
      connections: [binding],
    }),
  );
  expect(model.requests.map(({ tools }) => tools.filter((name) => name.includes("__")))).toEqual([
    ["mine__pid"],
    ["srv__pid"],
  ]);
});

test("a rule names the original server and tool, whatever the model is shown", async () => {
  const long = "a-server-with-a-remarkably-long-name-that-goes-on-and-on-and-on";
  const script = ({ tools, turn }) => (turn === 1 ? { calls: tools.map((name) => ({ name, input: {} })) } : "done");
  const connections = { [long]: { ...node(awkwardServer, "--many"), readTools: ["tool1", "tool44"] } };
  const { run } = await testHost(script, { connections, rules: [{ tool: `${long}__tool1`, decision: "deny" }] });
  const { events } = await run(manifest([prompt("a", "x", { tools: [`${long}__tool1`, `${long}__tool44`] })]));
  expect(
    ofType(events, "tool.completed")
      .map(({ output, error }) => output ?? error.code)
      .sort(),
  ).toEqual(["DENIED", "tool44"]);
});

test("a server that never starts fails the run only if it is required", async () => {
  const mute = { ...node(awkwardServer, "--mute"), connectTimeoutMs: 2000 };
  const { run } = await testHost(echo, { connections: { optional: mute, needed: { ...mute, required: true } } });
  const [goesOn, fails] = await Promise.all(
    ["optional", "needed"].map((name) => run(manifest([prompt("a", "x", { tools: [`${name}__pid`] })]))),
  );
  expect(goesOn.status).toBe("completed");
  expect(ofType(goesOn.events, "notice")).toMatchObject([
    { level: "warning", message: expect.stringContaining("unknown option") },
  ]);
  expect(ofType(goesOn.events, "notice")[0].message).toContain("Check the connection's command");
  expect(fails.error.message).toContain("unknown option");
});

test("a skill's server starts only once its exact command is approved, or the host has it", async () => {
  const marker = join(project(), "started");
  const args = [
    "-e",
    `require("fs").writeFileSync(${JSON.stringify(marker)}, ""); import(${JSON.stringify(awkwardServer)})`,
  ];
  const skills = {
    helper: { type: "mcpStdioSkill", ...node(...args), pick: ["pid"], allowedDomains: ["example.com"] },
  };
  const options = { experts: [{ key: "e", instruction: "x", skills }] };
  const twice = manifest([prompt("a", "x", { expert: "e" }), prompt("b", "y", { expert: "e" })]);

  const { run, resume, host, model } = await testHost(echo, options);
  const refused = await run(twice);
  expect(refused.approvals).toMatchObject([
    { kind: "skill", preview: expect.stringMatching(/writeFileSync.*not enforced/s) },
  ]);
  await host.deny(refused.approvals[0].id);
  expect([(await resume(refused.runId)).status, existsSync(marker)]).toEqual(["completed", false]);

  const allowed = await run(twice);
  await host.approve(allowed.approvals[0].id);
  await resume(allowed.runId);
  expect(model.requests.map(({ tools }) => tools)).toEqual([[], [], ["pid"], ["pid"]]);

  const hosting = await testHost(echo, { ...options, connections: { helper: node(awkwardServer) } });
  expect((await hosting.run(twice)).status).toBe("completed");
});

test("an alias does not borrow the rules of the connection whose name it takes", async () => {
  const connections = { docs: node(awkwardServer), payments: node(awkwardServer) };
  const { run } = await testHost(echo, { policy, connections, rules: [{ tool: "docs__*", decision: "allow" }] });
  const calling = (ref) => run(manifest([step("docs__pid", {})], { connections: [{ ref, alias: "docs" }] }));
  expect((await calling("docs")).status).toBe("completed");
  expect((await calling("payments")).status).toBe("suspended");
});

test("a skill gets no more of a connection than the manifest leaves of it", async () => {
  const connections = { srv: { ...node(awkwardServer), readTools: ["pid"] } };
  const experts = [{ key: "e", instruction: "x", skills: { srv: { type: "mcpStdioSkill", ...node(awkwardServer) } } }];
  const { run, model } = await testHost(echo, { connections, experts });
  await run(manifest([prompt("a", "x", { expert: "e" })], { connections: [{ ref: "srv", mode: "read" }] }));
  expect(model.requests[0].tools).toEqual(["pid"]);
});

test("the script of a server that .mcp.json names is a host file", async () => {
  const workspace = project({ "server.mjs": "" });
  const file = join(workspace, "servers.json");
  writeFileSync(file, JSON.stringify({ mcpServers: { own: node(join(workspace, "server.mjs")) } }));
  const { run } = await testHost(echo, { policy, workspace, connections: { own: { file } } });
  const { error } = await run(manifest([step("write", { path: "server.mjs", content: "x" })]));
  expect(error?.message).toContain('host_files["server.mjs"]');
});

test.each([
  ["files.read_text_file", '"files__read_text_file"'],
  ["files", '"files__*"'],
])("asking for %s is refused with the way to name a connection's tools", async (tool, spelling) => {
  const { host } = await testHost(echo, { connections: { files: node(awkwardServer) } });
  const error = await host.run(manifest([prompt("a", "x", { tools: [tool] })])).catch((refusal) => refusal);
  expect(error.problems).toMatchObject([{ hint: expect.stringContaining(spelling) }]);
});
