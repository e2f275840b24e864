import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { startModelServer } from "@reins/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { ofType, project, reins, repository } from "../support/cli.ts";
import { manifest, policyWith, prompt, startReceiver } from "../support/host.ts";
import { proxyPassword, startProxy } from "../support/proxy.ts";

const policy = policyWith({ approval: "full-auto", network_access: true });

async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function modelServer() {
  const server = await startModelServer(["Hello."]);
  onTestFinished(server.close);
  return server;
}

function mcpServer() {
  const results = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "f", version: "1" } },
    "tools/list": { tools: [{ name: "next", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "07:40" }] },
  };
  return listen(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return void response.writeHead(202).end();
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
  });
}

async function run(config, step, env) {
  const cwd = project({ "reins.config.yaml": { policy, ...config }, "agent.yaml": manifest([step]) });
  const result = await reins(["run", "agent.yaml", "--json"], { cwd, env: { KEY: "key-of-the-test", ...env } });
  return { ...result, printed: result.stdout + result.stderr };
}

const modelAt = (baseUrl, type = "openai-compatible") => ({
  providers: { far: { type, baseUrl, apiKeyEnv: "KEY" } },
  models: { default: "far/test" },
});
const ask = prompt("ask", "Say hello.");
const toolStep = (tool, input = {}) => ({ id: "call", type: "tool", tool, input });

/** Each gives the server to stand behind the proxy, and a run that reaches for `origin` and prints `says`. */
const users = {
  "a model": async (origin) => ({
    server: (await modelServer()).origin,
    run: (env) => run(modelAt(`${origin}/v1`), ask, env),
    says: "Hello.",
  }),
  "a webhook": async (origin) => ({
    server: (await startReceiver(() => ({ body: "Received." }))).url,
    run: (env) => run({ webhooks: { allow: ["*"] } }, { id: "tell", type: "webhook", url: `${origin}/hook` }, env),
    says: "Received.",
  }),
  "an MCP server": async (origin) => ({
    server: await mcpServer(),
    run: (env) => run({ connections: { ferry: { url: origin, required: true } } }, toolStep("ferry__next"), env),
    says: "07:40",
  }),
  web_fetch: async (origin) => ({
    server: await listen((_request, response) => response.end("A page.")),
    run: (env) => run({ web: { trustProxy: true } }, toolStep("web_fetch", { url: origin }), env),
    says: "A page.",
  }),
  web_search: async (origin) => ({
    server: await listen((_request, response) => response.end('{"results":[{"title":"Found.","url":"u"}]}')),
    run: (env) =>
      run({ web: { search: { provider: "searxng", url: origin } } }, toolStep("web_search", { query: "q" }), env),
    says: "Found.",
  }),
  "an S3 bucket": async (origin) => ({
    server: await listen((_request, response) => response.end("<ListBucketResult/>")),
    async run(env) {
      const artifacts = { type: "s3", bucket: "runs", endpoint: origin, pathStyle: true, retries: 0 };
      const cwd = project({ "reins.config.yaml": { artifacts } });
      const keys = { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "secret" };
      return { printed: (await reins(["doctor"], { cwd, env: { ...keys, ...env } })).stdout };
    },
    says: "blobs in s3://runs",
  }),
};

describe.each(Object.keys(users))("%s", (name) => {
  test.each([
    ["https", "CONNECT"],
    ["http", "(GET|POST)"],
  ])("is reached through the proxy over %s", async (scheme, method) => {
    const user = await users[name](`${scheme}://far.test`);
    const proxy = await startProxy({ "far.test": user.server });

    expect((await user.run(proxy.env)).printed).toContain(user.says);
    expect(proxy.asked[0]).toMatch(new RegExp(`^${method} far.test$`));
  });

  test("behind a proxy that inspects TLS says how to trust it", async () => {
    const user = await users[name]("https://far.test");
    const proxy = await startProxy({ "far.test": user.server });

    const { printed } = await user.run({ ...proxy.env, NODE_EXTRA_CA_CERTS: undefined });

    expect(printed).toContain(`through the proxy ${proxy.origin} that HTTPS_PROXY names`);
    expect(printed).toContain("set NODE_EXTRA_CA_CERTS");
    expect(printed).not.toContain(encodeURIComponent(proxyPassword));
  });
});

test.each(["anthropic", "openai", "google"])("the %s package uses the proxy, named in lower case", async (type) => {
  const proxy = await startProxy({ "far.test": (await modelServer()).origin });
  const env = { ...proxy.env, HTTPS_PROXY: proxy.urlWith("outranked"), https_proxy: proxy.env.HTTPS_PROXY };

  expect(await run(modelAt("https://far.test/v1", type), ask, env)).toMatchObject({ code: 0 });
  expect(proxy.asked).toEqual(["CONNECT far.test"]);
});

test.each(["https", "http"])("a wrong password over %s is tried once, and is not shown", async (scheme) => {
  const proxy = await startProxy({ "far.test": (await modelServer()).origin });
  const wrong = proxy.urlWith("hunter2");

  const { code, printed } = await run(modelAt(`${scheme}://far.test/v1`), ask, {
    ...proxy.env,
    HTTPS_PROXY: wrong,
    HTTP_PROXY: wrong,
  });

  expect(code).toBe(1);
  expect(printed).toContain(`the proxy ${proxy.origin} that ${scheme.toUpperCase()}_PROXY names answered 407`);
  expect(printed).toContain(`Check the user and password in ${scheme.toUpperCase()}_PROXY`);
  expect(printed).not.toContain("hunter2");
  expect(proxy.asked).toHaveLength(1);
});

test.each(["https", "http"])("a host that the proxy refuses over %s is not blamed on the key", async (scheme) => {
  const proxy = await startProxy({ "far.test": (await modelServer()).origin });

  const { events } = await run(modelAt(`${scheme}://other.test/v1`), ask, proxy.env);

  expect(ofType(events, "run.failed")[0].error).toMatchObject({
    code: "MODEL_UNAVAILABLE",
    message: expect.stringMatching(/the proxy .* answered 403/),
    hint: expect.stringContaining("NO_PROXY"),
  });
});

test("loopback stays direct, even when Node itself is told to use the proxy", async () => {
  const server = await modelServer();
  const proxy = await startProxy({ "far.test": server.origin });

  expect(await run(modelAt(server.url), ask, { ...proxy.env, NODE_USE_ENV_PROXY: "1" })).toMatchObject({ code: 0 });
  expect(proxy.asked).toEqual([]);
});

test("the proxy's password is redacted from what a run records", async () => {
  const { url } = await startReceiver(() => ({ body: `It is ${proxyPassword}.` }));
  const proxy = await startProxy({ "far.test": url });

  const { printed } = await run({ webhooks: { allow: ["*"] } }, { id: "tell", type: "webhook", url }, proxy.env);

  expect(printed).toContain("It is [redacted].");
  expect(printed).not.toContain(proxyPassword);
});

test("a local MCP server is given the proxy", async () => {
  const proxy = await startProxy({ "far.test": "http://127.0.0.1" });
  const server = join(repository, "packages/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const connections = { local: { command: process.execPath, args: [server] } };

  const { printed } = await run({ connections }, toolStep("local__get-env"), proxy.env);

  expect(printed).toContain(`ann:[redacted]@${new URL(proxy.origin).host}`);
  expect(printed).toContain(proxy.env.NODE_EXTRA_CA_CERTS);
});

test("telemetry goes through the proxy, with the collector's own certificate setting", async () => {
  const paths = [];
  const collector = await listen((request, response) => {
    paths.push(request.url);
    request.resume().on("end", () => response.end());
  });
  const proxy = await startProxy({ "far.test": collector });
  const config = modelAt((await modelServer()).url);
  const env = { ...proxy.env, NODE_EXTRA_CA_CERTS: undefined, OTEL_EXPORTER_OTLP_ENDPOINT: "https://far.test" };

  expect((await run(config, ask, env)).stderr).toMatch(/not be exported: .*through the proxy.*NODE_EXTRA_CA_CERTS/);
  await run(config, ask, { ...env, OTEL_EXPORTER_OTLP_CERTIFICATE: proxy.env.NODE_EXTRA_CA_CERTS });

  expect(new Set(paths)).toEqual(new Set(["/v1/traces", "/v1/metrics"]));
});
