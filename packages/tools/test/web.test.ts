import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { isPublicAddress } from "@reins/authority";
import { expect, onTestFinished, test, vi } from "vitest";
import { htmlToText } from "../src/web/html.ts";
import { workspaceWith } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });

async function serve(handler) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handler(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}/`;
  const { call } = workspaceWith({}, { web: { allowPrivate: [`127.0.0.1:${port}`] } });
  return { port, url, requests, fetch: (overrides) => call("web_fetch", { url }, overrides) };
}

test("addresses are classified, in every spelling", () => {
  const closed = `0.0.0.0 10.1.2.3 100.100.100.200 127.0.0.1 169.254.169.254 172.31.0.1 192.168.1.1 224.0.0.1
    255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 ::ffff:7f00:1 64:ff9b::a00:1 2002:7f00:1:: fd00::1 fe80::1%eth0
    ff02::1 localhost`;
  const open = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808".split(" ");
  expect([...closed.split(/\s+/), ...open].filter(isPublicAddress)).toEqual(open);
});

test("a private address is never connected to: directly, by name or after a redirect", async () => {
  const inner = await serve((response) => response.end("private"));
  const { call } = workspaceWith();
  for (const host of ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"]) {
    const url = `http://${host}:${inner.port}/`;
    await expect(call("web_fetch", { url })).rejects.toMatchObject({ code: "PRIVATE_ADDRESS" });
    const outer = await serve((response) => response.writeHead(302, { location: url }).end());
    await expect(outer.fetch()).rejects.toMatchObject({ code: "PRIVATE_ADDRESS" });
  }
  await expect(call("web_fetch", { url: "file:///a" })).rejects.toThrow("http or https");
  await expect(inner.fetch({ constraints: { sandbox: { network: false } } })).rejects.toMatchObject({ code: "DENIED" });
  expect(inner.requests).toEqual([]);
});

test("a page becomes text, in its own character set, after a redirect", async () => {
  const html = `<!doctype html><title>Caf\xe9</title><style>p{}</style><script>if (a<b) "<p>"</script><!-- <p>no -->
    <h2>Menu</h2><p title="a>b">Fish &amp;\n <b>chips</b>, 1 < 2. <a href="/more?a=1&amp;b=2"> More</a></p>
    <ul><li>one<li>two</ul><pre>a\n  b</pre><table><tr><td>x</td><td>y</td></tr></table>`;
  const { url, fetch } = await serve((response, request) =>
    request.url === "/"
      ? response.writeHead(301, { location: "/page" }).end()
      : response.writeHead(200, { "content-type": "text/html; charset=iso-8859-1" }).end(html, "latin1"),
  );
  expect(await fetch()).toMatchObject({
    url: `${url}page`,
    status: 200,
    text: `Café\n\n## Menu\n\nFish & chips, 1 < 2. [More](${url}more?a=1&b=2)\n\n- one\n- two\n\na\n  b\n\nx | y`,
  });
});

test.each(["<div>", "<a ", "<!--", '<a b="', "<script>", "<a href= "])("a page of endless %s is handled", (piece) => {
  expect(htmlToText(`text${piece.repeat(500_000)}`)).toBe("text");
});

test("a download is bounded after decompression, in redirects and by its signal", async () => {
  const bomb = gzipSync(Buffer.alloc(50_000_000, "a"));
  const page = await (
    await serve((response) => response.writeHead(200, { "content-encoding": "gzip" }).end(bomb))
  ).fetch();
  expect([page.truncated, page.text.length]).toEqual([true, 5 * 1024 * 1024]);
  const loop = await serve((response) => response.writeHead(302, { location: "/" }).end());
  await expect(loop.fetch()).rejects.toThrow("redirects more than 5");
  const stalled = await serve((response) => response.write("a"));
  await expect(stalled.fetch({ signal: AbortSignal.timeout(200) })).rejects.toMatchObject({ name: "TimeoutError" });
});

test.each([
  ["searxng", { results: [{ title: "T", url: "https://a.example", content: "a & b" }] }, "/search?q=a%26b&format=json"],
  [
    "brave",
    { web: { results: [{ title: "T", url: "https://a.example", description: "<b>a</b> &amp; b" }] } },
    "/?q=a%26b&count=10",
  ],
])("web_search asks %s", async (provider, answer, path) => {
  const { url, requests } = await serve((response) => response.end(JSON.stringify(answer)));
  const { call } = workspaceWith({}, { web: { search: { provider, url, apiKey: "key" } } });
  expect(await call("web_search", { query: "a&b" })).toEqual({
    results: [{ title: "T", url: "https://a.example", snippet: "a & b" }],
  });
  expect(requests[0].url).toBe(path);
  expect(requests[0].headers["x-subscription-token"]).toBe(provider === "brave" ? "key" : undefined);
});

test("web_search says what the host lacks", async () => {
  expect(workspaceWith().tool("web_search").description).toContain("no search provider");
  await expect(workspaceWith().call("web_search", { query: "a" })).rejects.toThrow("no search provider");
});

test("links do not multiply the size of a page", () => {
  const base = new URL(`https://a.example/${"x".repeat(8000)}/`);
  expect(htmlToText("<a href=b>c</a>".repeat(100_000), base).length).toBeLessThan(2_000_000);
});

test.each([
  ["shift_jis", Buffer.from("93fa967bff", "hex"), "日本\uFFFD"],
  ["utf8mb4", Buffer.from("日本"), "日本"],
])("a page that is not valid %s is shown to a model, and refused to a step", async (charset, body, text) => {
  const headers = { "content-type": `text/plain; charset=${charset}` };
  const { fetch } = await serve((response) => response.writeHead(200, headers).end(body));
  const page = await fetch();
  expect(page.text).toBe(text);
  expect("warning" in page).toBe(text.includes("\uFFFD"));
  await expect(fetch({ exact: true })).rejects.toThrow(`cannot be read as ${charset}`);
});
