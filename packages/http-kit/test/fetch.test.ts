import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { httpFetch, sendRequest } from "../src/index.ts";

async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a redirect keeps the body, and is not followed to another origin or when that is not wanted", async () => {
  const other = await listen((_request, response) => response.end("Took the key."));
  const locations = { "/old": "/new", "/away": other, "/loop": "/loop" };
  const origin = await listen(async (request, response) => {
    const location = locations[request.url];
    if (location) response.writeHead(307, { location }).end();
    else response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(await text(request)));
  });
  const post = (path, init) => httpFetch(origin + path, { method: "POST", body: "café", ...init });

  expect(await (await post("/old")).text()).toBe("café");
  expect((await post("/old", { redirect: "manual" })).status).toBe(307);
  expect((await post("/away")).status).toBe(307);
  expect((await post("/loop")).status).toBe(307);
});

test.each([
  ["abort", false],
  ["abort", true],
  ["cancel", false],
  ["cancel", true],
])("%s closes the connection of an answer that has stalled (in the background: %s)", async (how, background) => {
  const closed = Promise.withResolvers();
  const origin = await listen((_request, response) => response.on("close", closed.resolve).write("Half"));
  const stop = new AbortController();
  const reader = (await httpFetch(origin, { signal: stop.signal, background })).body.getReader();
  await reader.read();
  const next = reader.read();

  if (how === "cancel") await reader.cancel();
  else {
    stop.abort("Enough.");
    await expect(next).rejects.toBe("Enough.");
  }

  await closed.promise;
});

test.each([
  [{}, "UND_ERR_SOCKET"],
  [{ background: true }, "ECONNRESET"],
])("an answer that breaks off is an error, with %j", async (init, code) => {
  const origin = await listen((_request, response) => response.write("Half", () => response.destroy()));
  await expect((await httpFetch(origin, init)).text()).rejects.toMatchObject({ cause: { code } });
});

test("a request that needs no proxy goes through the application's own fetch and dispatcher", async () => {
  const origin = await listen((_request, response) => response.end("Hello."));
  await (await fetch(origin)).text();
  const wrapped = vi.spyOn(globalThis, "fetch");
  const dispatch = vi.spyOn(globalThis[Symbol.for("undici.globalDispatcher.1")], "dispatch");
  onTestFinished(() => void vi.restoreAllMocks());

  expect(await (await httpFetch(origin, { method: "POST", body: "{}" })).text()).toBe("Hello.");

  expect(wrapped.mock.calls).toMatchObject([[`${origin}/`, { body: "{}" }]]);
  expect(dispatch).toHaveBeenCalledOnce();
});

test("a socket's own timer ends no request that has connected", async () => {
  const finish = Promise.withResolvers();
  const origin = await listen((_request, response) => {
    response.write("Half");
    finish.promise.then(() => response.end(" and half"));
  });
  const response = await sendRequest(new URL(origin), { proxy: undefined, headers: {} });

  await once(response.socket.setTimeout(1), "timeout");
  finish.resolve();

  expect(await text(response)).toBe("Half and half");
});
