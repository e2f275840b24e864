import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { openGateway } from "../src/gateway.ts";

test("only the requests that a run needs are forwarded, and only under the secret path", async () => {
  const forwarded: string[] = [];
  const service = createServer((request, response) => {
    forwarded.push(request.url);
    response.end();
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  const gateway = await openGateway(`http://127.0.0.1:${service.address().port}`, () => {});
  onTestFinished(() => {
    gateway.close();
    service.close().closeAllConnections();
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
