import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { deadEnd, engine, type HarnessName, hasHarnesses, runtimeOf, task } from "./support.ts";

const threeDays = 3 * 86_400;
const later = (seconds: number) => new Date(Date.now() + seconds * 1000);

const header = (value: string) => ({ headers: { "retry-after": value }, error: { message: "Slow down." } });
const usageLimit = (seconds: number) => ({
  error: { type: "usage_limit_reached", resets_at: Math.ceil(later(seconds).getTime() / 1000) },
});
const retryInfo = (seconds: number) => ({
  error: {
    code: 429,
    message: "Slow down.",
    status: "RESOURCE_EXHAUSTED",
    details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${seconds}s` }],
  },
});

const inStream = (wait: string) => ({
  streamed: true,
  error: { code: "rate_limit_exceeded", message: `Rate limit reached. Please try again in ${wait}.` },
});

type Refusal = { headers?: object; error: object; streamed?: boolean; status?: number };

async function refusedWith(name: HarnessName, refusal: () => Refusal, env = {}) {
  const server = createServer((request, response) => {
    const { headers, error, streamed, status = 429 } = refusal();
    request.resume();
    if (streamed) {
      const event = { type: "response.failed", response: { id: "r", status: "failed", error } };
      response.writeHead(200, { "content-type": "text/event-stream" });
      return void response.end(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify({ error }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const provider = { type: "openai-compatible", baseUrl, apiKey: "key-of-the-test" } as const;
  const runtime = runtimeOf(name, { provider, env: { ...(await deadEnd()).env, ...env } });
  return runtime.run(task(), engine().context).catch((thrown) => thrown);
}

test.runIf(hasHarnesses).each([
  ["claude-code", "Retry-After in seconds", 20, () => header("20")],
  ["codex", "Retry-After in seconds", 20, () => header("20")],
  ["codex", "Retry-After as a date", 600, () => header(later(601).toUTCString())],
  ["codex", "a usage limit that ends soon", 300, () => usageLimit(300)],
  ["codex", "a usage limit of three days", threeDays, () => usageLimit(threeDays)],
  ["codex", "a usage limit, in another time zone", 3600, () => usageLimit(3600), { TZ: "Asia/Tokyo" }],
  ["codex", "a limit that is met within a stream", 80, () => inStream("1m20.5s")],
  ["gemini", "RetryInfo", 20, () => retryInfo(20)],
  ["gemini", "RetryInfo of three days", threeDays, () => retryInfo(threeDays)],
] as const)("%s passes on the wait of %s", async (name, _form, seconds, refusal, env = {}) => {
  const started = Date.now();
  const { code, retry } = await refusedWith(name, refusal, env);

  expect(code).toBe("RATE_LIMITED");
  expect(Date.now() + retry.afterMs).toBeGreaterThanOrEqual(started + seconds * 1000);
  expect(retry.afterMs).toBeLessThanOrEqual((seconds + 62) * 1000);
});

test.runIf(hasHarnesses).each([
  [90, 429],
  [300, 429],
  [7200, 429],
  [300, 529],
])(
  "Claude Code passes on a Retry-After of %i with status %i, to which it adds up to a quarter",
  async (seconds, status) => {
    const { retry } = await refusedWith("claude-code", () => ({ ...header(String(seconds)), status }));

    expect(retry.afterMs).toBeGreaterThanOrEqual(seconds * 1000);
    expect(retry.afterMs).toBeLessThanOrEqual(seconds * 1250);
  },
);

test.runIf(hasHarnesses)("Claude Code's own first wait does not replace the engine's growing one", async () => {
  const { code, retry } = await refusedWith("claude-code", () => ({ error: { message: "Slow down." } }));

  expect({ code, retry }).toEqual({ code: "RATE_LIMITED", retry: {} });
});
