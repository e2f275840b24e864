import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { modernServer } from "./fixtures/modern-server.mjs";
import { here, open, patiently, reference, startHost } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, port: server.address().port, origin: `http://127.0.0.1:${server.address().port}` };
}

async function freePort() {
  const { server, port } = await listen();
  await once(server.close(), "close");
  return port;
}

async function startEverything(mode, port) {
  const server = spawn(process.execPath, [reference("server-everything"), mode], { env: { PORT: String(port) } });
  onTestFinished(() => void server.kill("SIGKILL"));
  let output = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (output += chunk));
  await expect.poll(() => output, patiently).toContain(`port ${port}`);
  return server;
}

describe.each([
  ["streamable-http", "streamableHttp", "mcp"],
  ["sse", "sse", "sse"],
])("the reference server over %s", (transport, mode, path) => {
  test("fails the call that it dies in, and is reached again once it is back", async () => {
    const port = await freePort();
    const server = await startEverything(mode, port);
    const { call } = await open({ url: `http://127.0.0.1:${port}/${path}`, transport });
    const long = call("trigger-long-running-operation", { duration: 300, steps: 1 });
    expect(await call("echo", { message: "one" })).toBe("Echo: one");
    server.kill("SIGKILL");
    await expect(long).rejects.toMatchObject({
      code: "CONNECTION_FAILED",
      message: expect.stringContaining("tracker"),
    });
    await startEverything(mode, port);
    expect(await call("echo", { message: "two" })).toBe("Echo: two");
  });

  test("keeps the host alive during a call, and not once it is idle", async () => {
    const port = await freePort();
    await startEverything(mode, port);
    const { exited, outputs } = await startHost({
      config: { url: `http://127.0.0.1:${port}/${path}`, transport },
      calls: [["trigger-long-running-operation", { duration: 0.3, steps: 1 }]],
    });
    expect(outputs[0]).toContain("completed");
    expect(await exited).toEqual([0, null]);
  });
});

/** A server with one tool, which returns the caller's Authorization header. It is its own authorization server. */
async function guardedServer() {
  const state = { token: "token-one", session: "first", calls: 0, grants: [] };
  const { origin } = await listen(async (request, response) => {
    const reply = (status, body, headers) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const { authorization, "mcp-session-id": session } = request.headers;
    if (request.url.includes("protected-resource")) {
      return reply(200, { resource: `${origin}/mcp`, authorization_servers: [origin] });
    }
    if (request.url.includes("authorization-server")) {
      const endpoints = { authorization_endpoint: `${origin}/authorize`, token_endpoint: `${origin}/token` };
      return reply(200, { issuer: origin, ...endpoints, response_types_supported: ["code"] });
    }
    if (request.url === "/token") {
      state.grants.push({ authorization, ...Object.fromEntries(new URLSearchParams(await text(request))) });
      return reply(200, { access_token: state.token, token_type: "Bearer" });
    }
    if (request.method !== "POST") return reply(405);
    if (authorization !== `Bearer ${state.token}`)
      return reply(authorization?.includes("banned") ? 403 : 401, authorization);
    if (session && session !== state.session) return reply(...(state.refusal ?? [404]));
    const { id, method, params } = await json(request);
    if (id === undefined) return reply(202);
    if (method === "tools/call") state.calls++;
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "guarded", version: "1" } },
      "tools/list": { tools: [{ name: "who", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: authorization }] },
    }[method];
    reply(200, { jsonrpc: "2.0", id, result: result ?? {} }, { "mcp-session-id": state.session });
  });
  return { state, origin, url: `${origin}/mcp` };
}

test("a bearer token or a header is sent, and a refused one is kept out of the error", async () => {
  const { url } = await guardedServer();
  expect(await (await open({ url, auth: { type: "bearer", token: "token-one" } })).call("who")).toBe(
    "Bearer token-one",
  );
  expect(await (await open({ url, headers: { Authorization: "Bearer token-one" } })).call("who")).toBe(
    "Bearer token-one",
  );
  const refused = open({ url, auth: { type: "bearer", token: "banned-token" } });
  await expect(refused).rejects.toThrow(/HTTP 403.*Bearer \[redacted\]/);
});

test("the host's callback is asked again when its token expires", async () => {
  const { url, state } = await guardedServer();
  const credentials = vi.fn(async () => state.token);
  const onSecret = vi.fn();
  const { call } = await open({ url, auth: { type: "oauth", profile: "work" } }, { credentials, onSecret });
  state.token = "token-two";
  expect(await call("who")).toBe("Bearer token-two");
  expect(credentials).toHaveBeenCalledWith({ connection: "tracker", profile: "work" });
  expect(onSecret.mock.calls).toEqual([["token-one"], ["token-two"]]);
});

test("client credentials are exchanged for a token, and only with their issuer", async () => {
  const { url, origin, state } = await guardedServer();
  const auth = { type: "client_credentials", clientId: "app", clientSecret: "hunter22", scopes: ["a", "b"] };
  await expect(open({ url, auth: { ...auth, issuer: `${origin}/other` } })).rejects.toThrow("tracker");
  expect(state.grants).toEqual([]);

  const onSecret = vi.fn();
  const { call } = await open({ url, auth: { ...auth, issuer: origin } }, { onSecret });
  expect(await call("who")).toBe("Bearer token-one");
  expect(state.grants).toMatchObject([{ authorization: `Basic ${btoa("app:hunter22")}`, scope: "a b" }]);
  expect(onSecret).toHaveBeenCalledWith("token-one");
});

test.each([
  [404, "Not found"],
  [400, "Bad Request: No valid session ID provided"],
  [400, "Bad Request: Server not initialized"],
])("a session forgotten with %i %s is opened again, and the call runs once", async (status, message) => {
  const { url, state } = await guardedServer();
  const { call } = await open({ url, auth: { type: "bearer", token: state.token } });
  state.session = "second";
  state.refusal = [status, { error: { code: -32000, message } }];
  await call("who");
  expect(state.calls).toBe(1);
});

test("a call that is refused with 400 for another reason is not sent again", async () => {
  const { url, state } = await guardedServer();
  const { call } = await open({ url, auth: { type: "bearer", token: state.token } });
  state.session = "second";
  state.refusal = [400, "The upstream service failed halfway."];
  await expect(call("who")).rejects.toThrow("failed halfway");
  expect(state.calls).toBe(0);
});

test.each(["streamable-http", "sse"])("a server that never answers over %s is given up", async (transport) => {
  const { origin } = await listen(() => {});
  await expect(open({ url: origin, transport, connectTimeoutMs: 200 })).rejects.toThrow(/"tracker".*200 ms/);
});

test("a server that speaks only the newest protocol is reached, over HTTP and stdio", async () => {
  const handler = createMcpHandler(modernServer, { legacy: "reject" });
  const { origin } = await listen(async (request, response) => {
    const { method, headers } = request;
    const reply = await handler.fetch(new Request(origin, { method, headers, body: (await text(request)) || null }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const local = { command: process.execPath, args: [here("fixtures/modern-server.mjs"), "--serve"] };
  for (const config of [{ url: origin }, local]) expect(await (await open(config)).call("hello")).toBe("hi");
});

test("in the newest protocol too, an odd schema or content block costs only itself", async () => {
  const handler = createMcpHandler(modernServer, { legacy: "reject" });
  const { origin } = await listen(async (request, response) => {
    const { method, headers } = request;
    const reply = await handler.fetch(new Request(origin, { method, headers, body: (await text(request)) || null }));
    const spoilt = (await reply.text())
      .replace('"inputSchema":{"type":"object"', '"inputSchema":{"required":true')
      .replace('"content":[', '"content":[{"type":"video"},');
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") }).end(spoilt);
  });
  const { call, warnings } = await open({ url: origin });
  expect(warnings).toEqual([expect.stringMatching(/"hello" with invalid parts.*"required"/)]);
  expect(await call("hello")).toMatch(/"video".*\nhi$/);
});
