import { defaultPolicy, hostConfigSchema } from "@reins/core";
import { stringify as toToml } from "smol-toml";
import { expect, test } from "vitest";
import { stringify as toYaml } from "yaml";
import { detectKind, loadConfig, loadMcpServers, loadPolicy } from "../src/index.ts";
import { fileWith, said } from "./files.ts";

test.each([
  ["p.yaml", toYaml],
  ["p.json", JSON.stringify],
  ["p.toml", toToml],
])("a policy loads from %s", async (name, write) => {
  expect((await loadPolicy(fileWith(name, write(defaultPolicy)))).value).toEqual(defaultPolicy);
});

test("a misspelt policy key is one error", async () => {
  const file = fileWith("p.yaml", toYaml(defaultPolicy).replace("network_access", "networkAccess"));
  expect(said(await loadPolicy(file))).toEqual(['8: Unknown key "networkAccess". Did you mean "network_access"?']);
});

test("a configuration may be empty, and its errors show no secret", async () => {
  expect((await loadConfig(fileWith("c.yaml", "# models: {}\n"))).value).toEqual({});
  const loaded = await loadConfig(
    fileWith("c.yaml", "providers:\n  a: { type: openai, apiKey: sk-1, headers: sk-2 }\nsandbox: dockr"),
  );
  expect(said(loaded).join("\n")).toMatch(/"apiKeyEnv"\?\n3: .*Did you mean "docker"/);
  expect(JSON.stringify(loaded)).not.toContain("sk-");
});

test("a configuration module keeps its adapter objects", async () => {
  const { value } = await loadConfig(fileWith("c.mjs", "export default { store: { open: () => 1 } }"));
  expect(value.store.open()).toBe(1);
});

test("a Clear Ideas configuration is translated, with its connections read-only by default", async () => {
  const config = `version: "1.0"
providers:
  quick: { driver: groq, apiKey: { env: MY_KEY } }
models:
  fast: { provider: quick, model: small, capabilities: { maxInputTokens: 8000, tools: false } }
connections:
  docs: { driver: mcp, url: "https://example.com/mcp", tools: [find], auth: { type: bearer, token: { env: T } } }`;
  const loaded = await loadConfig(fileWith("c.yaml", config));
  expect(hostConfigSchema.parse(loaded.value)).toMatchObject({
    providers: { quick: { type: "openai-compatible", baseUrl: "https://api.groq.com/openai/v1", apiKeyEnv: "MY_KEY" } },
    models: { fast: { id: "quick/small", contextWindow: 8000 } },
    connections: { docs: { mode: "read", tools: ["find"], auth: { token: `\${T}` } } },
  });
  expect(said(loaded)).toEqual([expect.stringMatching(/^5: .*tools.*no effect/)]);
});

test("MCP servers load from under mcpServers or the root, unexpanded", async () => {
  const servers = { a: { command: "node", args: [`\${A}`] }, b: { type: "sse", url: "https://example.com", env: {} } };
  for (const content of [servers, { mcpServers: servers }]) {
    const { value, problems } = await loadMcpServers(fileWith(".mcp.json", JSON.stringify(content)));
    expect(value).toEqual({ a: servers.a, b: { transport: "sse", url: "https://example.com" } });
    expect(problems).toEqual([]);
  }
});

test("an MCP server's restriction is never dropped", async () => {
  const file = fileWith(".mcp.json", '{"a": {"command": "x", "disabledTools": ["drop"]},\n"b": {"type": "http"}}');
  expect(said(await loadMcpServers(file))).toEqual([
    expect.stringMatching(/restriction/),
    expect.stringMatching(/^2: .*"url"/),
  ]);
});

test.each([
  ["x.yaml", "stpes: []", "manifest"],
  ["x.yaml", "schemaVersion: 1\nagent: { ref: a }", "run-manifest"],
  ["x.yaml", "version: 1\nsafty: {}", "policy"],
  ["x.yaml", "instruction: Help.\nruntime: codex", "experts"],
  ["x.yaml", "instructions: Be brief.\nruntimes: {}\nexperts: [a]", "config"],
  ["x.yaml", "modles: {}", "config"],
  ["x.toml", "[experts.a]", "experts"],
  ["x.json", '{"a": {"command": "x"}}', "mcp"],
  ["policy.yaml", "[", "policy"],
  ["reins.config.ts", "throw 1", "config"],
  ["x.yaml", "colour: red", undefined],
])("%s holding %j is %s", async (name, content, expected) => {
  const { kind, problems } = await detectKind(fileWith(name, content));
  expect([kind, problems.length]).toEqual([expected, expected ? 0 : 1]);
});

test("a number in quotes is named as the cause", async () => {
  const file = fileWith("p.yaml", toYaml({ ...defaultPolicy, version: "1" }));
  expect(said(await loadPolicy(file))).toEqual(['1: "1" is text here, and must not be. Remove the quotes.']);
});
