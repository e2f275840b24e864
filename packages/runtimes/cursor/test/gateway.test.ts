import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { encodeEnvelope } from "../src/envelopes.ts";
import { openGateway } from "../src/gateway.ts";

const megabyte = 1024 * 1024;

async function gatewayTo(answer) {
  const service = createServer(answer);
  await once(service.listen(0, "127.0.0.1"), "listening");
  const gateway = await openGateway(`http://127.0.0.1:${service.address().port}`, () => {});
  onTestFinished(() => {
    gateway.close();
    service.close().closeAllConnections();
  });
  return gateway;
}

/** A service that answers with `chunk` again and again, for as long as it is read, up to 256 MB. */
async function flooding(status: number, chunk: Buffer) {
  let sent = 0;
  const gateway = await gatewayTo(async (_request, response) => {
    response.writeHead(status);
    for (; sent < 256 * megabyte; sent += chunk.length) {
      if (!response.write(chunk)) await once(response, "drain");
    }
    response.end();
  });
  return { url: gateway.url, sent: () => sent };
}

test.each([
  ["/v1/models", 200],
  ["/agent.v1.AgentService/RunSSE", 500],
])("an answer to %s with status %i is read no further than 64 MB", async (path, status) => {
  const { url, sent } = await flooding(status, Buffer.alloc(megabyte));

  const response = await fetch(url + path, { method: "POST" });

  expect(response.status).toBe(503);
  expect((await response.json()).message).toContain("longer than 64 MB");
  expect(sent()).toBeLessThan(128 * megabyte);
});

test("a stream is read no faster than the SDK reads it", async () => {
  const { url, sent } = await flooding(200, encodeEnvelope({ isLast: true, data: Buffer.alloc(megabyte, "x") }));

  const response = await fetch(`${url}/agent.v1.AgentService/RunSSE`, { method: "POST" });
  let before = -1;
  while (before < sent()) {
    before = sent();
    await sleep(300);
  }

  expect(sent()).toBeLessThan(128 * megabyte);
  await response.body.cancel();
});

test("only the requests that a run needs are forwarded, and only under the secret path", async () => {
  const forwarded: string[] = [];
  const gateway = await gatewayTo((request, response) => {
    forwarded.push(request.url);
    response.end();
  });

  const stranger = await fetch(new URL("/v1/models", gateway.url));
  for (const path of [
    "/aiserver.v1.AnalyticsService/TrackEvents",
    "/aiserver.v1.ServerConfigService/GetServerConfig",
    "/agent.v1.AgentService/Run",
    "/agent.v1.AgentService/RunPoll",
    "/aiserver.v1.BidiService/BidiAppend",
  ]) {
    await fetch(gateway.url + path, { method: "POST" });
  }

  expect(stranger.status).toBe(404);
  expect(forwarded).toEqual(["/aiserver.v1.BidiService/BidiAppend"]);
});
