import { createHmac } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { matchesUrl } from "../../packages/host/src/setup/webhooks.ts";
import { echo, manifest, startReceiver, testHost } from "../support/host.ts";

async function send(step, reply, { variables, webhooks } = {}) {
  const receiver = await startReceiver(reply);
  const { run } = await testHost(echo, { webhooks: { ...receiver.webhooks, ...webhooks } });
  const hook = { id: "hook", type: "webhook", ...step, url: `${receiver.url}${step.url ?? "/in"}` };
  return { ...(await run(manifest([hook], { variables }))), requests: receiver.requests };
}

test("values stay text in a URL and a header, and keep their type in a body", async () => {
  const variables = { text: "a/b?c=d&é\r\nX-Evil: 1", n: 3 };
  const step = {
    url: "/{{ text }}?n={{ n }}",
    headers: { "X-Note": "{{ text }}" },
    body: { n: "{{ n }}", s: "n={{ n }}" },
  };
  const { requests, output, runId } = await send(step, undefined, { variables });
  expect(output).toEqual({ ok: true });
  expect(requests).toMatchObject([
    { url: `/${encodeURIComponent(variables.text)}?n=3`, body: { n: 3, s: "n=3" }, key: `${runId}:hook` },
  ]);
  expect(requests[0].headers["x-note"]).toBe("a/b?c=d&%C3%A9%0D%0AX-Evil: 1");
});

test("a value of dots can stand in a query, but cannot climb the path", async () => {
  const variables = { dots: ".." };
  expect((await send({ url: "/in?q={{ dots }}" }, undefined, { variables })).requests[0].url).toBe("/in?q=..");
  expect((await send({ url: "/in/{{ dots }}?q" }, undefined, { variables })).error.code).toBe("INVALID_URL");
});

test.each([3000, 100_000])("a reply nested %i deep fails its step, and the run can record that", async (depth) => {
  const body = `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
  const { output } = await send({ onError: "continue" }, () => ({
    body,
    headers: { "content-type": "application/json" },
  }));
  expect(output.error.code).toBe("LIMIT_EXCEEDED");
});

test("a passing failure is retried under the same key", async () => {
  const reply = (_request, count) =>
    [{ status: 503, headers: { "retry-after": "0" } }, new Promise(() => {}), { body: "done" }][count - 1];
  const { output, requests } = await send({ retries: 2, timeoutMs: 1000 }, reply);
  expect(output).toBe("done");
  expect(requests.map(({ key }) => key)).toEqual(Array(3).fill(requests[0].key));
});

test.each([
  ["a refusal", { status: 422, body: "bad total" }, /422: bad total/],
  ["a redirect", { status: 307, headers: { location: "/elsewhere" } }, /307/],
  ["a reply over 1 MiB", { body: "x".repeat(2 ** 20 + 1) }, /1 MiB/],
])("%s fails at once", async (_name, reply, message) => {
  const { error, requests } = await send({ retries: 3 }, () => reply);
  expect(error.message).toMatch(message);
  expect(requests).toHaveLength(1);
});

test("a URL made from a variable is checked when it is known", async () => {
  const { error, requests } = await send({ url: "/{{ path }}" }, undefined, {
    variables: { path: "x" },
    webhooks: { allow: [] },
  });
  expect([error.code, requests]).toEqual(["WEBHOOK_NOT_ALLOWED", []]);
});

test("a request is signed with the host's secret", async () => {
  vi.stubEnv("HOOK_SECRET", "a secret of the host");
  onTestFinished(() => vi.unstubAllEnvs());
  const [{ headers, text }] = (await send({ body: { a: 1 } }, undefined, { webhooks: { secretEnv: "HOOK_SECRET" } }))
    .requests;
  const signed = createHmac("sha256", "a secret of the host").update(
    `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${text}`,
  );
  expect(headers["webhook-signature"]).toBe(`v1,${signed.digest("base64")}`);
});

test.each([
  ["https://hooks.example.com/*", "https://hooks.example.com/a/b?c", true],
  ["https://hooks.example.com/*", "https://hooks.example.com:8443/a", false],
  ["https://hooks.example.com/*", "http://hooks.example.com/a", false],
  ["https://*.example.com/*", "https://other.test/.example.com/a", false],
  ["https://hooks.example.com/team/*", "https://hooks.example.com/team/../admin", false],
  ["http://127.0.0.1:*/*", "http://127.0.0.1:81/a", true],
  ["http://127.0.0.1:*", "http://127.0.0.1:81/a", true],
])("the pattern %s and %s: %s", (pattern, url, allowed) => expect(matchesUrl(pattern, new URL(url))).toBe(allowed));
