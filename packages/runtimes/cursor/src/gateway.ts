import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf, ReinsError } from "@reins/core";
import { type Relay, ungovernedError } from "@reins/harness-kit";
import { httpFetch } from "@reins/http-kit";
import { agentOrigin } from "./check.ts";
import { encodeEnvelope, readEnvelopes, readWholeMessage } from "./envelopes.ts";
import { refusalIn } from "./errors.ts";
import { filterMessage } from "./filter.ts";

/** A loopback server that the SDK takes for Cursor's service. It forwards to the real one, and filters the answers. */
export interface Gateway {
  url: string;
  /** Rejects when something happens after which the task must not go on. */
  failure: Promise<never>;
  /** Why the service refused the latest run or its token. The SDK keeps too little of that to choose a code. */
  refusal(): ReinsError | undefined;
  close(): void;
}

const catalogOrigin = "https://api.cursor.com";
const catalogPath = "/v1/models";
const tokenPath = "/auth/exchange_user_api_key";
const streamPath = "/agent.v1.AgentService/RunSSE";
const appendPath = "/aiserver.v1.BidiService/BidiAppend";

const forwardedPaths = [
  catalogPath,
  streamPath,
  appendPath,
  tokenPath,
  "/aiserver.v1.AnalyticsService/BootstrapStatsig",
  "/aiserver.v1.DashboardService/GetUserPrivacyMode",
  "/aiserver.v1.DashboardService/GetTeamAdminSettingsOrEmptyIfNotInTeam",
  "/aiserver.v1.DashboardService/GetTeamReposOrEmptyIfNotInTeam",
];

/** Headers that describe the SDK's connection to the gateway, and are not forwarded. */
const connectionHeaders = /^(host|connection|content-length|transfer-encoding|accept-encoding)$/;
const returnedHeaders = /^(content-type|retry-after|x-request-id)$/;

export async function openGateway(backendUrl: string | undefined, notice: Relay["notice"]): Promise<Gateway> {
  // Other users of this machine can reach the port, but do not know the path.
  const prefix = `/${randomUUID()}`;
  const failure = Promise.withResolvers<never>();
  failure.promise.catch(() => {});
  let refusal: ReinsError | undefined;
  let tokenRefusal: ReinsError | undefined;

  /** Filters one message of the service, reports what was found, and gives what the SDK may see of it. */
  function filterAndReport(message: Buffer): Buffer | undefined {
    try {
      const { forward, notice: serverNotice, refused, ungoverned } = filterMessage(message);
      if (serverNotice?.trim()) notice("warning", `Cursor says: ${serverNotice}`);
      if (refused) notice("warning", `Cursor asked to use its own tool ${refused}, and was refused.`);
      if (ungoverned) failure.reject(ungovernedError("Cursor", ungoverned));
      return forward;
    } catch (error) {
      const problem = `Cursor's service sent a message that Reins cannot check: ${messageOf(error)}`;
      failure.reject(new ReinsError("HARNESS_FAILED", problem, { hint: "Update Reins, or use another runtime." }));
      return undefined;
    }
  }

  async function* filterStream(body: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
    for await (const { isLast, data } of readEnvelopes(body)) {
      if (isLast) refusal = refusalIn(data) ?? refusal;
      const forward = isLast ? data : filterAndReport(data);
      if (forward) yield encodeEnvelope({ isLast, data: forward });
    }
  }

  async function relayStream(body: AsyncIterable<Uint8Array>, response: ServerResponse): Promise<void> {
    refusal = undefined;
    response.flushHeaders();
    // This reads no faster than the SDK does, so that an endless stream cannot fill the host's memory.
    await pipeline(filterStream(body), response, { end: false });
    response.end();
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.url?.startsWith(`${prefix}/`)) {
      response.writeHead(404).end();
      return;
    }

    const path = request.url.slice(prefix.length);
    // Telemetry is not forwarded. Nor is the request for settings, which could switch the SDK to an
    // unfiltered transport.
    if (!forwardedPaths.includes(path)) {
      response.writeHead(200, { "content-type": "application/proto" }).end();
      return;
    }

    const origin = backendUrl ?? (path === catalogPath ? catalogOrigin : agentOrigin);
    const upstream = await sendUpstream(request, response, origin + path);
    const headers = Object.fromEntries([...upstream.headers].filter(([name]) => returnedHeaders.test(name)));
    if (path === streamPath && upstream.ok && upstream.body) {
      return relayStream(upstream.body, response.writeHead(upstream.status, headers));
    }

    const body = upstream.body ? await readWholeMessage(upstream.body) : Buffer.alloc(0);
    if (!upstream.ok && (path === streamPath || path === appendPath)) refusal ??= refusalIn(body, upstream);
    if (path === tokenPath) tokenRefusal = upstream.ok ? undefined : refusalIn(body, upstream);
    response.writeHead(upstream.status, headers).end(body);
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error: unknown) => {
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      const message = `The connection to Cursor failed: ${messageOf(cause)}`;
      // A retry cannot mend a proxy's refusal or an unknown certificate, and the SDK would lose their hints.
      if (ReinsError.is(cause) && !cause.retry) {
        failure.reject(new ReinsError("MODEL_UNAVAILABLE", message, { hint: cause.hint }));
      }
      reportUnreachable(response, message);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`,
    failure: failure.promise,
    refusal: () => refusal ?? tokenRefusal,
    close: () => server.close().closeAllConnections(),
  };
}

async function sendUpstream(request: IncomingMessage, response: ServerResponse, url: string): Promise<Response> {
  const clientClosed = new AbortController();
  response.on("close", () => clientClosed.abort());
  const headers = Object.entries(request.headers)
    .filter(([name]) => !connectionHeaders.test(name))
    .map(([name, value]): [string, string] => [name, String(value)]);
  const upstream = await httpFetch(url, {
    method: request.method ?? "GET",
    headers,
    body: request.method === "POST" ? await buffer(request) : null,
    redirect: "manual",
    signal: clientClosed.signal,
  });
  // Following it would let the service make this machine fetch any address.
  if (upstream.status >= 300 && upstream.status < 400) throw new Error("It answered with a redirect.");
  return upstream;
}

/** Answers with an error in Connect's own form, so that the SDK passes the cause on. */
function reportUnreachable(response: ServerResponse, message: string): void {
  const error = { code: "unavailable", message };
  if (response.headersSent) {
    response.end(encodeEnvelope({ isLast: true, data: Buffer.from(JSON.stringify({ error })) }));
  } else {
    response.writeHead(503, { "content-type": "application/json" }).end(JSON.stringify(error));
  }
}
