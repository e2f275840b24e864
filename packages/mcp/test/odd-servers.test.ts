import { expect, test } from "vitest";
import { listing, scriptedServer, text, tool } from "./fixtures/scripted.ts";
import { here, open } from "./support.ts";

const namesOf = ({ tools }) => tools.map(({ remoteName }) => remoteName);
const png = Buffer.from("89504e470d0a1a0a0000000d", "hex").toString("base64");

test("a schema that names no type describes the arguments, and its tool is callable", async () => {
  const anyOf = [{ required: ["id"] }, { required: ["name"] }];
  const pages = listing(tool("empty", { inputSchema: {} }), tool("either", { inputSchema: { anyOf } }), {
    name: "bare",
  });
  const server = await open(scriptedServer({ pages }));
  expect(server.tools.map(({ inputSchema }) => inputSchema)).toEqual([
    { type: "object", properties: {} },
    { type: "object", properties: {}, anyOf },
    { type: "object", properties: {} },
  ]);
  expect(server.warnings).toEqual([]);
  expect(await server.call("empty")).toBe("empty");
});

test("an odd entry of the list costs only itself, and is named", async () => {
  const pages = listing(
    null,
    tool(7),
    tool("scalar", { inputSchema: { type: "string" } }),
    tool("twice", { description: "Old." }),
    tool("twice", { description: "New." }),
    tool("lost", { inputSchema: { properties: { a: { $ref: "#/$defs/Gone" } } } }),
    tool("nulls", { description: null, outputSchema: null, annotations: "none" }),
    tool("find files/v2", { outputSchema: "text" }),
  );
  const server = await open(scriptedServer({ pages }));
  expect(namesOf(server)).toEqual(["twice", "lost", "nulls", "find files/v2"]);
  expect(server.tools[0].description).toBe("New.");
  expect(server.warnings).toEqual([
    'The MCP server "tracker" lists a tool with no name, which is left out.',
    expect.stringMatching(/"scalar" with an input schema that does not describe an object, so it is left out/),
    expect.stringMatching(/"twice" more than once/),
    expect.stringMatching(/"lost" with invalid parts in its input schema.*"properties\/a\/\$ref"/),
    expect.stringMatching(/"find files\/v2" with an output schema that is not an object/),
  ]);
  for (const name of namesOf(server)) expect(await server.call(name)).toBe(name);
});

test("a tool that the connection does not offer causes no warning", async () => {
  const pages = listing(tool("good"), tool("bad", { inputSchema: 3 }));
  expect((await open({ ...scriptedServer({ pages }), tools: ["good"] })).warnings).toEqual([]);
});

const page = (name, nextCursor) => ({ tools: [tool(name)], nextCursor });
test.each([
  ["ends with null", { first: page("a", "2"), 2: page("b", null) }, []],
  ["ends with an empty cursor that it refuses", { first: page("a", 2), 2: page("b", "") }, []],
  ["starts again at an empty cursor", { first: page("a", "2"), 2: page("b", ""), "": page("a", "2") }, [/repeats/]],
  ["loops", { first: page("a", "2"), 2: page("b", "first") }, [/repeats the pages/]],
  ["refuses a later page", { first: page("a", "2"), 2: page("b", "3") }, [/refused page 3/]],
  ["has a page with no list", { first: page("a", "2"), 2: page("b", "3"), 3: { tools: null } }, [/on page 3/]],
])("a list that %s keeps its tools", async (_, pages, warnings) => {
  const server = await open(scriptedServer({ pages }));
  expect(namesOf(server)).toEqual(["a", "b"]);
  expect(server.warnings).toEqual(warnings.map((pattern) => expect.stringMatching(pattern)));
});

test("odd fields of the handshake that Reins does not use cost nothing", async () => {
  const capabilities = { tools: { listChanged: null }, prompts: null, logging: true };
  const server = await open(scriptedServer({ capabilities, serverInfo: { name: "a" }, pages: listing(tool("a")) }));
  expect(await server.call("a")).toBe("a");
});

test("a server with no tools capability says so", async () => {
  const server = await open(scriptedServer({ capabilities: { prompts: {} } }));
  expect(server).toMatchObject({ tools: [], warnings: [expect.stringMatching(/"tracker" declares no tools/)] });
});

test("replies with a null error or a byte order mark are read, and other output is named", async () => {
  const pages = listing(tool("a"));
  const tidy = await open(scriptedServer({ pages, envelope: { error: null }, prefix: "\uFEFF" }));
  expect(await tidy.call("a")).toBe("a");
  expect(tidy.warnings).toEqual([]);
  const noisy = await open(scriptedServer({ pages, prefix: "Ready.\n" }));
  expect(noisy.warnings).toEqual([expect.stringMatching(/other text than MCP on standard output/)]);
});

test("a server that prints only other text is quoted when it fails", async () => {
  const usage = { command: process.execPath, args: ["-e", "console.log('Usage: server --stdio')"] };
  await expect(open(usage)).rejects.toThrow('no MCP message: "Usage: server --stdio"');
});

test("an odd content block costs only itself, and an image is labelled by its bytes", async () => {
  const content = [
    text("Before."),
    { type: "video", url: "x" },
    null,
    { type: "text", text: { a: 1 } },
    { type: "image", data: png, mimeType: "image/jpeg" },
    { type: "image", data: "bm90IGFuIGltYWdl", mimeType: "image/png" },
    { type: "image", data: btoa("GIF8 is text"), mimeType: "image/gif" },
    { type: "resource", resource: { text: "After." } },
  ];
  const { run } = await open(scriptedServer({ pages: listing(tool("a")), results: { a: { content } } }));
  const { output, media } = await run("a");
  expect(output.split("\n")).toEqual([
    "Before.",
    expect.stringContaining('of type "video"'),
    expect.stringContaining("not an object"),
    '{"a":1}',
    "[image/png content of 12 bytes, not shown]",
    "[image/gif content of 12 bytes, not shown]",
    "After.",
  ]);
  expect(media).toEqual([{ type: "image", data: png, mediaType: "image/png" }]);
});

test("a model is shown the text and the structured content, but nothing twice", async () => {
  const cases = {
    both: [["It leaves at 07:40."], { hits: 1 }, 'It leaves at 07:40.\n{"hits":1}'],
    json: [['{ "b": 2,\n "a": 1 }'], { a: 1, b: 2 }, undefined],
    jsonAndMore: [["Found.", '{"a":1}'], { a: 1 }, 'Found.\n{"a":1}'],
    wrapped: [["tides"], { result: "tides" }, undefined],
    items: [['{"a":1}', '{"a":2}'], { result: [{ a: 1 }, { a: 2 }] }, undefined],
    list: [["Two."], [1, 2], "Two.\n[1,2]"],
    noText: [[], { a: 1 }, undefined],
  };
  const results = {
    failed: { content: [text("No.")], structuredContent: { code: 7 }, isError: true },
    nulls: { content: [text("Plain.")], structuredContent: null, isError: null },
  };
  for (const [name, [texts, structuredContent]] of Object.entries(cases)) {
    results[name] = { content: texts.map(text), structuredContent };
  }
  const pages = listing(...Object.keys(results).map((name) => tool(name)));
  const { run } = await open(scriptedServer({ pages, results }));
  for (const [name, [, output, shown]] of Object.entries(cases))
    expect(await run(name), name).toEqual({ output, shown });
  expect(await run("nulls")).toEqual({ output: "Plain." });
  await expect(run("failed")).rejects.toThrow('No.\n{"code":7}');
});

const unlocking = { pages: listing(tool("unlock")), unlocks: { unlock: listing(tool("extra")) } };
test.each([
  ["announces it without having said that it would", unlocking],
  ["has yet to announce it", { ...unlocking, capabilities: { tools: { listChanged: true } }, silent: true }],
])("a changed list is read again from a server that %s", async (_, script) => {
  const { connection, tools, call } = await open(scriptedServer(script));
  await connection.refresh();
  expect(connection.tools).toBe(tools);
  await call("unlock");
  await connection.refresh();
  expect(namesOf(connection)).toEqual(["extra"]);
  expect(namesOf({ tools })).toEqual(["unlock"]);
});

test("a changed list is read again in the newest protocol", async () => {
  const args = [here("fixtures/modern-server.mjs"), "--serve"];
  const { connection, call } = await open({ command: process.execPath, args, readTools: ["unlock"] });
  await connection.refresh();
  await call("unlock");
  await expect.poll(() => connection.refresh().then(() => namesOf(connection))).toContain("extra");
});

test("if the list cannot be read again, the earlier one is kept with a warning", async () => {
  const { connection, call } = await open(scriptedServer({ ...unlocking, unlocks: { unlock: {} } }));
  await call("unlock");
  await connection.refresh();
  expect(namesOf(connection)).toEqual(["unlock"]);
  expect(connection.warnings).toEqual([expect.stringMatching(/could not list its tools again.*No such page/)]);
});
