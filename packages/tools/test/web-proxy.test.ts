import { once } from "node:events";
import { createServer } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { workspaceWith } from "./support.ts";

// Both names are on loopback, so that even a broken guard would reach nothing else. One of them counts as public.
vi.mock("@reins/authority", async (original) => ({
  ...(await original()),
  isPublicAddress: (address) => address === "127.0.0.2",
}));
vi.mock("node:dns", () => ({
  lookup(name, _options, done) {
    const address = { "public.test": "127.0.0.2", "inner.test": "127.0.0.1" }[name];
    if (address) done(null, [{ address, family: 4 }]);
    else done(new Error("ENOTFOUND"));
  },
}));

afterEach(() => vi.unstubAllEnvs());

/** Redirects each plain request to `location`, and refuses each tunnel. */
async function behindProxy(web = {}, location = "") {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(302, { location }).end();
  }).on("connect", (request, socket) => {
    asked.push(request.url);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  for (const name of ["http_proxy", "https_proxy"]) vi.stubEnv(name, origin);
  vi.stubEnv("no_proxy", "unrelated.test");
  const { call } = workspaceWith({}, { web });
  return { asked, origin, failureOf: (url) => call("web_fetch", { url }).catch((error) => error) };
}

test("the proxy is asked only for an https name that is public here", async () => {
  const { asked, failureOf } = await behindProxy();
  const needsTrust = { code: "FETCH_FAILED", hint: expect.stringContaining("web.trustProxy") };

  expect(await failureOf("https://inner.test")).toMatchObject({ code: "PRIVATE_ADDRESS" });
  expect(await failureOf("https://unknown.test")).toMatchObject(needsTrust);
  expect(await failureOf("http://public.test")).toMatchObject(needsTrust);
  expect((await failureOf("https://public.test")).message).toMatch(/the proxy .* answered 403/);
  expect(asked).toEqual(["public.test:443"]);
});

test("a redirect from a host that is allowed is checked again", async () => {
  const { asked, failureOf } = await behindProxy({ allowPrivate: ["wiki.test"] }, "https://inner.test");

  expect(await failureOf("http://wiki.test")).toMatchObject({ code: "PRIVATE_ADDRESS" });
  expect(asked).toEqual(["http://wiki.test/"]);
});

test("trusting the proxy does not open loopback", async () => {
  const { asked, origin, failureOf } = await behindProxy({ trustProxy: true });

  expect(await failureOf(origin)).toMatchObject({ code: "PRIVATE_ADDRESS" });
  await failureOf("https://unknown.test");
  expect(asked).toEqual(["unknown.test:443"]);
});
