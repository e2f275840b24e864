// Labels on harnesses and servers, and in the command. The programs are real, and every model is scripted.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describeTrail } from "@reins/core";
import { expect, test } from "vitest";
import { openEditor } from "../chat/editor.ts";
import { repositoryWith } from "../chat/support.ts";
import { setUp } from "../cli/fixtures.ts";
import { harnessNames, hasHarnesses, scripted } from "../runtimes/support.ts";
import { repository } from "../support/cli.ts";
import { harnessName, scriptedHarness } from "../support/harness.ts";
import { fullAuto, manifest, ofType, prompt } from "../support/host.ts";
import { asks, call, labelledHost, marks, namesOf, outputLabels, ticket, tool } from "./support.ts";

const tools = ["tickets.*", "crm.*", "mail.send"];
const names = ["tickets__get", "crm__get", "mail__send"];

test.runIf(hasHarnesses).each(harnessNames)("%s is stopped before it sends", async (name) => {
  // A harness puts a prefix of its own before a tool's name.
  const { runtime } = await scripted(name, ({ tools: offered, results }) =>
    call(offered.find((each) => each.endsWith(names[results.length]))),
  );
  const { run, sent } = await labelledHost(undefined, { runtimes: { [name]: runtime } });
  const result = await run(manifest([prompt("work", "Go.", { tools, runtime: name })]));
  expect([asks(result), sent]).toEqual([["labels.flow"], []]);
});

test("a harness that is started afresh, or whose task moves to another runtime, keeps its labels", async () => {
  const order = ["tickets__get", "crm__get", "mail__send", "mail__send"];
  const harness = scriptedHarness((results) => ({ calls: [[order[results.length], { text: results.length }]] }));
  const script = ({ results }) => (results.length > 4 ? "Done." : call("mail__send", { text: "native" }));
  const { run, host, resume } = await labelledHost(script, { runtimes: { [harnessName]: harness } });
  let result = await run(manifest([prompt("work", "Go.", { tools, runtime: harnessName })]));
  for (const [text, options] of [
    [3, {}],
    ["native", { runtime: "native" }],
  ]) {
    await host.approve(result.approvals[0].id);
    result = await resume(result.runId, options);
    expect([result.approvals[0].input, namesOf(result.approvals[0].labels)]).toEqual([
      { text },
      ["untrusted", "private"],
    ]);
  }
  await host.approve(result.approvals[0].id);
  expect(outputLabels(await resume(result.runId), "work")).toEqual(["untrusted", "private"]);
  expect((await host.replay(result.runId)).difference).toBeUndefined();
});

test("a server's tool is labelled by its own name under any alias, in the plan too, and a name that it lacks warns", async () => {
  const server = join(repository, "packages/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const connections = { demo: { command: process.execPath, args: [server] } };
  const labels = { untrusted: ["tickets.*"], private: ["demo.echo"], outbound: ["demo__ec*", "demo__ehco"] };
  const { run, host } = await labelledHost(undefined, { connections, policy: { labels } });
  const steps = [
    ticket,
    tool("first", "other__echo", { message: "{{ ticket }}" }),
    tool("second", "other__echo", { message: "{{ first }}" }),
  ];
  const definition = manifest(steps, { connections: [{ ref: "demo", alias: "other" }] });
  const result = await run(definition);
  expect(result.approvals[0].labels.map(describeTrail)[1]).toBe("private: demo__echo at first/call → variable first");
  expect(JSON.stringify(result.events)).toContain('demo__ehco\\" in labels.outbound matches no tool of the connection');
  expect((await host.plan(definition)).warnings.map(({ path }) => path)).toEqual([["steps", 2]]);
});

test("the command labels an attached private file, refuses to send one, and checks a call with labels", async () => {
  const policy = { ...fullAuto, labels: { privatePaths: ["customers/**"] } };
  const files = { "customers/ada.txt": marks.private };
  const { run, json } = await setUp(files, [call("web_fetch", { url: "https://example.com/" })], { policy });
  // The network is off, so the fetch only waits for an approval.
  expect((await run("ask", "Look.", "--attach", "customers/ada.txt")).code).toBe(3);
  const [trace, sent, checked] = await Promise.all([
    run("trace", "last"),
    run("send", "last", "More.", "--attach", "customers/ada.txt"),
    json("policy", "check", "web_search", '{"query":"a"}', "--label", "private", "--label", "untrusted"),
  ]);
  expect(trace.stdout).toContain("holds private: customers/ada.txt → variable query");
  expect(sent).toMatchObject({ code: 2, stderr: expect.stringContaining("privatePaths") });
  expect(checked).toMatchObject({ decision: "ask", rule: "labels.flow" });
});

test("a private file that an editor puts in a prompt labels the task", async () => {
  const policy = { ...fullAuto, labels: { privatePaths: ["customers/**"] } };
  const { cwd, env, run } = await repositoryWith(["Seen."], { config: { policy } });
  const editor = await openEditor(env, []);
  const uri = `${pathToFileURL(join(cwd, "customers/ada.txt"))}#L1:2`;
  await editor.prompt(await editor.open(cwd), [{ type: "resource", resource: { uri, text: marks.private } }]);
  const [started] = ofType((await run("events", "last", "--json")).events, "task.started");
  expect(started.labels.map(describeTrail)).toEqual(["private: customers/ada.txt → variable query"]);
});
