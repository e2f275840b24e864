import { expect, test } from "vitest";
import { listing, scriptedServer, tool } from "../../packages/mcp/test/fixtures/scripted.ts";
import { calling } from "../replay/support.ts";
import { fullAuto, manifest, prompt, testHost } from "../support/host.ts";

const blob = (mimeType, bytes) => ({ mimeType, blob: Buffer.from(bytes).toString("base64") });
const resources = {
  "doc://notes": blob("text/markdown", "Grüße"),
  "doc://data": blob("application/json; charset=utf-8", "{}"),
  "doc://latin": blob("text/plain", [0xe9]),
  "doc://zip": blob("application/zip", "PK"),
  "doc://long": { text: "word\n".repeat(2000) },
};
const server = scriptedServer({ capabilities: { tools: {}, resources: {} }, pages: listing(tool("post")), resources });
const connections = { wiki: { ...server, resources: true } };
const read = (uri) => calling("wiki__read_resource", { uri });
const ask = manifest([prompt("ask", "Go.", { tools: ["wiki__*"] })]);

test("text that comes as a blob is read, other bytes are described, and a long text is cut", async () => {
  const limits = { maxToolOutputBytes: 2000 };
  const { run, model } = await testHost([...Object.keys(resources).map(read), "Done."], { connections, limits });
  await run(ask);
  const [notes, data, latin, zip, long] = model.requests.at(-1).results.map(({ output }) => output);
  expect([notes, data]).toEqual(["Grüße", "{}"]);
  for (const other of [latin, zip]) expect(other).toContain("not shown");
  expect(long).toContain("This result was cut");
  expect(long.length).toBeLessThan(2100);
});

test("a resource that is read through call_tool has its labels, which stop a later call through it", async () => {
  const forward = (name, input) => calling("call_tool", { name, input });
  const labels = { untrusted: ["wiki__read_resource"], private: ["wiki__read_resource"], outbound: ["wiki__post"] };
  const script = [forward("wiki__read_resource", { uri: "doc://notes" }), forward("wiki__post", {}), "Done."];
  const { run } = await testHost(script, {
    connections,
    policy: { ...fullAuto, labels },
    limits: { maxListedTools: 1 },
  });
  const { approvals } = await run(ask);
  expect(approvals).toMatchObject([{ tool: "wiki__post", labels: [{ label: expect.any(String) }, {}] }]);
});
