import type { IncomingMessage } from "node:http";
import type { LookupFunction } from "node:net";
import { agentFor, moduleFor } from "./agents.ts";
import { explainFailure, proxyRefusal } from "./failure.ts";
import type { ProxyServer } from "./proxy.ts";

const connectTimeoutMs = 10_000;

export interface RequestOptions {
  /** What `proxyFor` gave for the URL. */
  proxy: ProxyServer | undefined;
  method?: string;
  headers: Record<string, string>;
  body?: Uint8Array | string;
  signal?: AbortSignal | null;
  /** Chooses the address of a direct connection, which is then never taken from the pool. */
  lookup?: LookupFunction;
  /** Lets the process exit while the request is open. */
  background?: boolean;
}

/** One request. Once it has connected, only `signal` limits its time. It follows no redirect. */
export async function sendRequest(url: URL, options: RequestOptions): Promise<IncomingMessage> {
  const { proxy, method, body, signal, lookup } = options;
  const headers = { "user-agent": "reins", ...options.headers };
  const route = lookup && !proxy ? { agent: false, lookup } : { agent: await agentFor(url, proxy) };
  const protocol = await moduleFor(url);
  signal?.throwIfAborted();

  return new Promise((resolve, reject) => {
    const request = protocol.request(url, { method, headers, timeout: connectTimeoutMs, ...route });
    function fail(error: unknown): void {
      reject(error);
      // `destroy(error)` would crash the process if the socket is already on its way back to the pool.
      request.destroy();
    }

    const abort = (): void => fail(signal?.reason);
    signal?.addEventListener("abort", abort, { once: true });
    request.on("close", () => signal?.removeEventListener("abort", abort));
    request.on("error", (error) => reject(explainFailure(error, proxy)));
    // Node also reports silence on a connected socket, which is no failure: a model may think for a long time.
    request.on("timeout", () => {
      if (request.socket?.connecting) fail(explainFailure(connectTimeoutError(), proxy));
    });
    request.on("response", (response) => {
      if (proxy && response.statusCode === 407) fail(proxyRefusal(proxy, 407));
      else resolve(response);
    });
    if (options.background) request.on("socket", (socket) => socket.unref());
    request.end(body);
  });
}

function connectTimeoutError(): Error {
  return Object.assign(new Error(`Connect Timeout after ${connectTimeoutMs / 1000} s`), { code: "ETIMEDOUT" });
}
