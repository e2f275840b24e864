import { join } from "node:path";
import { expect, test } from "vitest";
import { listing, scriptedServer, text, tool } from "../../packages/mcp/test/fixtures/scripted.ts";
import { calling, exported } from "../replay/support.ts";
import { project } from "../support/cli.ts";
import { echo, fullAuto, manifest, ofType, policyWith, prompt, testHost } from "../support/host.ts";

const sentence = "The ferry leaves at 07:40.";
const both = `${sentence}\n{"hits":1}`;
const ferry = (result = { content: [text(sentence)], structuredContent: { hits: 1 } }) => ({
  ...scriptedServer({ pages: listing(tool("find"), tool("book")), results: { find: result } }),
  readTools: ["find"],
});
const step = (name, input = {}) => ({ id: name, type: "tool", tool: name, input, includeInFinalOutput: true });
const ask = prompt("ask", "When?", { tools: ["ferry__*"] });
const notices = ({ events }) => ofType(events, "notice").map(({ message }) => message);
const lastResults = ({ requests }) => requests.at(-1).results.map(({ output }) => output);

test("a model is shown a result's text too, across a resume and a replay, while steps and programs get its value", async () => {
  const { run, resume, host, model } = await testHost([calling("ferry__find"), calling("ferry__book"), "Booked."], {
    policy: policyWith({ approval: "guarded-auto" }),
    connections: { ferry: ferry() },
  });
  const code = "return await sdk.ferry.find({});";
  const script = { id: "script", type: "script", tools: ["ferry__find"], code, includeInFinalOutput: true };
  const { runId, approvals } = await run(manifest([step("ferry__find"), script, ask]));
  expect(lastResults(model)).toEqual([both]);

  await host.approve(approvals[0].id);
  expect(await resume(runId)).toMatchObject({ status: "completed", output: [{ hits: 1 }, { hits: 1 }] });
  expect(lastResults(model)).toEqual([both, "book"]);
  expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
});

test("a long text is cut for the model, and the value stays whole", async () => {
  const connections = { ferry: ferry({ content: [text("tide ".repeat(12_000))], structuredContent: { hits: 1 } }) };
  const { run, model } = await testHost([calling("ferry__find"), "Done."], { connections });
  const { events } = await run(manifest([ask]));
  expect(lastResults(model)).toEqual([expect.stringMatching(/\{"hits":1\}\n\[This result was cut/)]);
  expect(ofType(events, "tool.completed")[0].output).toEqual({ hits: 1 });
});

test.each([
  ["a field", (output) => (typeof output === "string" ? output : {}), {}, /hits/],
  ["some text", (output) => output.replace?.("07:40", "…") ?? output, both.replace("07:40", "…"), /07:40/],
])("when redactResult removes %s, it is neither shown nor recorded", async (_, redactResult, shown, removed) => {
  const options = { connections: { ferry: ferry() }, redactResult };
  const { run, model } = await testHost([calling("ferry__find"), "Done."], options);
  const { events } = await run(manifest([ask]));
  expect(lastResults(model)).toEqual([shown]);
  expect(JSON.stringify(events)).not.toMatch(removed);
});

test("an open run's client gets the value and what to show a model", async () => {
  const { host } = await testHost(echo, { connections: { ferry: ferry() } });
  const session = await host.openRun();
  expect(await session.call("ferry__find", {})).toEqual({ output: { hits: 1 }, shown: both });
  await session.close();
});

test("the next step sees a changed list, a task keeps its own, and the run replays", async () => {
  const shop = scriptedServer({
    pages: listing(tool("login")),
    unlocks: { login: listing(tool("login"), tool("buy")) },
  });
  const options = { policy: fullAuto, connections: { shop } };
  const script = ({ prompt, turn }) => (prompt === "Log in." && turn === 1 ? calling("shop__login") : "Done.");
  const { run, host, model } = await testHost(script, options);
  const steps = [prompt("first", "Log in.", { tools: ["shop__*"] }), prompt("next", "Look.", { tools: ["shop__*"] })];
  const { runId, output } = await run(manifest([...steps, step("shop__buy")]));
  expect(output).toBe("buy");
  expect(model.requests.map(({ tools }) => tools)).toEqual([
    ["shop__login"],
    ["shop__login"],
    ["shop__login", "shop__buy"],
  ]);
  expect(await (await exported(host, runId)).replay()).toMatchObject({ matches: true });
});

test("a schema that is old, broken or not kept to costs no call, and is named", async () => {
  const hits = { type: "object", properties: { hits: { type: "integer" } }, required: ["hits"] };
  const sameId = { $id: "https://example.com/a", type: "string" };
  const pages = listing(
    tool("old", { outputSchema: { $schema: "http://json-schema.org/draft-04/schema#", ...hits } }),
    tool("wrong", { outputSchema: hits }),
    tool("python", { inputSchema: { properties: { a: { type: "string", pattern: "(?P<a>.)" } } } }),
    tool("clash", { inputSchema: { properties: { a: sameId, b: sameId } } }),
  );
  const results = { old: { structuredContent: { hits: 1 } }, wrong: { structuredContent: { hits: "one" } } };
  const { run } = await testHost(echo, { policy: fullAuto, connections: { s: scriptedServer({ pages, results }) } });
  const result = await run(manifest(["old", "wrong", "python", "clash"].map((name) => step(`s__${name}`, { a: "x" }))));
  expect(result.output).toEqual([{ hits: 1 }, { hits: "one" }, "python", "clash"]);
  expect(notices(result)).toEqual([
    expect.stringMatching(/"python" with invalid parts.*properties\/a\/pattern/),
    expect.stringMatching(/s__wrong ran, but its result does not fit.*hits: /),
    expect.stringMatching(/Only its server checks the arguments of s__clash/),
  ]);
  expect((await run(manifest([step("s__python", { a: 1 })]))).error).toMatchObject({ code: "INVALID_ARGUMENTS" });
});

test("a broken server in .mcp.json blocks no other, and no other is started in its place", async () => {
  const good = { ...scriptedServer({ pages: listing(tool("find")) }), icon: "boat" };
  const file = join(project({ ".mcp.json": { mcpServers: { good, blank: { url: "" } } } }), ".mcp.json");
  const connections = { good: { file }, blank: { file, required: true }, other: { file, required: true } };
  const { run } = await testHost(echo, { policy: fullAuto, connections });
  const failure = (name) => run(manifest([step(name)])).then(({ error }) => error.message, String);

  const result = await run(manifest([step("good__find")]));
  expect(result.output).toBe("find");
  expect(notices(result)).toEqual([expect.stringMatching(/server "good": Unknown key "icon"/)]);
  expect(await failure("blank__find")).toMatch(/cannot be empty/);
  expect(await failure("other__find")).toMatch(/has no server "other"/);
});

test("a tool that is left out is named by doctor, and by a run that has the server as a skill", async () => {
  const server = scriptedServer({ pages: listing(tool("find"), { description: "It has no name." }) });
  const { host } = await testHost(echo, { connections: { ferry: server } });
  const diagnosis = (await host.doctor()).find(({ name }) => name === "connection ferry");
  expect(diagnosis).toMatchObject({ status: "warning", detail: expect.stringContaining("name") });

  const skills = { boats: { type: "mcpStdioSkill", command: server.command, args: server.args } };
  const run = await host.runExpert({ key: "clerk", instruction: "Help.", skills }, "When?", {
    ask: async () => ({ approved: true }),
  });
  const events = await Array.fromAsync(run.events());
  expect(notices({ events })).toEqual([expect.stringMatching(/boats.*name|ferry.*name/)]);
});

test("a number too long to be kept exactly is warned of, in arguments, a result and an answer", async () => {
  const id = '{"id":1234567890123456789}';
  const connections = { ferry: ferry({ content: [], structuredContent: JSON.parse(id) }) };
  const { run } = await testHost([{ calls: [{ name: "ferry__find", input: id }] }, id], { connections });

  const result = await run(manifest([{ ...ask, outputSchema: { type: "object" } }]));

  const places = notices(result).map((message) => /in the (\w+) of .* more than 15 digits/.exec(message)[1]);
  expect(places).toEqual(["arguments", "result", "answer"]);
});
