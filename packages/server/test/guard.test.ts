import { once } from "node:events";
import { request } from "node:http";
import { serve } from "@reins/server";
import { serveMcp } from "@reins/server/mcp";
import { expect, onTestFinished, test } from "vitest";
import { ask, gate, manifestOf, served } from "./served.ts";

/** Unlike `fetch`, this sends any `Host`. It always connects to the test's own server. */
async function statusOf(server, { path = "/api/runs", headers = {}, chunks = [] } = {}) {
  const method = chunks.length > 0 ? "POST" : "GET";
  const sent = request(server.url + path, { method, headers: { authorization: `Bearer ${server.token}`, ...headers } });
  for (const chunk of chunks) sent.write(chunk);
  const [response] = await once(sent.end(), "response");
  return response.resume().statusCode;
}

const page = { "/": { type: "text/html", body: "<p>Hello" } };

test("the API needs the token, and the page does not", async () => {
  const { server } = await served({ page });

  expect(await statusOf(server)).toBe(200);
  expect(await statusOf(server, { headers: { authorization: "Bearer wrong" } })).toBe(401);
  expect(await statusOf(server, { path: `/api/runs?token=${server.token}`, headers: { authorization: "" } })).toBe(401);
  expect((await fetch(server.url)).headers.get("content-security-policy")).toContain("default-src 'none'");
});

test("another host name or origin is refused, even with the token", async () => {
  const { server } = await served({ page });

  for (const headers of [
    { host: "other.test" },
    { host: "localhost.other.test" },
    { origin: "https://other.test" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ]) {
    expect([await statusOf(server, { headers }), await statusOf(server, { headers, path: "/" })]).toEqual([403, 403]);
  }
  expect(await statusOf(server, { headers: { host: "localhost:9", origin: "http://localhost:9" } })).toBe(200);
});

test("a body must be small, JSON and not absurdly nested", async () => {
  const { server } = await served();
  const headers = { "content-type": "application/json" };
  const chunks = Array(20).fill("x".repeat(100_000));
  const nested = `{"manifest":${'{"steps":['.repeat(20_000)}${"]}".repeat(20_000)}}`;

  expect(await statusOf(server, { headers, chunks })).toBe(413);
  expect(await statusOf(server, { headers: { ...headers, "content-length": 2_000_000 }, chunks })).toBe(413);
  expect(await statusOf(server, { headers: { "content-type": "text/plain" }, chunks: ["{}"] })).toBe(415);
  expect(await statusOf(server, { headers, chunks: ["{"] })).toBe(400);
  expect(await statusOf(server, { headers, chunks: [nested] })).toBe(400);
});

test("a body at the limit is read, and one more byte is refused, with a length or in chunks", async () => {
  const { host, server } = await served();
  const mcp = await serveMcp(host, { http: {} });
  onTestFinished(() => mcp.run.close());
  const accept = "application/json, text/event-stream";

  for (const [target, path, message, limit, accepted] of [
    [server, "/api/runs", { manifest: manifestOf(gate) }, 2 ** 20, 201],
    [mcp.http, "", { jsonrpc: "2.0", id: 1, method: "tools/list" }, 2 ** 22, 200],
  ]) {
    const send = (size, headers) =>
      statusOf(target, {
        path,
        headers: { "content-type": "application/json", accept, ...headers },
        chunks: [JSON.stringify(message).padEnd(size)],
      });
    expect(await send(limit + 1)).toBe(413);
    expect(await send(limit + 1, { "content-length": limit + 1 })).toBe(413);
    expect(await send(limit)).toBe(accepted);
    expect(await send(limit, { "content-length": limit })).toBe(accepted);
  }
});

test("a manifest within the limit that holds half a million mistakes is refused at the first", async () => {
  const { post } = await served();

  const { status, body } = await post("runs", { manifest: { ...manifestOf(), steps: Array(500_000).fill(0) } });

  expect(status).toBe(400);
  expect(body.error.problems).toMatchObject([{ path: ["steps", 0] }]);
});

test("more errors than can be collected are still the request's fault, and a shorter list shows them", async () => {
  const { post } = await served();
  const submit = (count) => post("runs", { manifest: manifestOf({ ...ask, tools: Array(count).fill("") }) });

  expect(await submit(300_000)).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining("too many errors") } },
  });
  expect((await submit(1)).body.error.message).toContain("tools[0]");
});

test("a weak token or a port in use is refused at the start", async () => {
  const { host, server } = await served();

  await expect(serve(host, { token: "short" })).rejects.toThrow("at least 16");
  await expect(serve(host, { port: Number(new URL(server.url).port) })).rejects.toThrow("in use");
});

test("the token buys a session key, which no other server takes even if it has the same token", async () => {
  const { host, server, post } = await served();
  const other = await serve(host, { token: server.token });
  onTestFinished(() => other.close());

  const { key } = (await post("session")).body;

  const headers = { authorization: `Bearer ${key}` };
  expect([await statusOf(server, { headers }), await statusOf(other, { headers })]).toEqual([200, 401]);
  expect((await fetch(`${server.url}/api/session`, { method: "POST" })).status).toBe(401);
});
