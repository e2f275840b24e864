import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import type { IncomingHttpHeaders, Server } from "node:http";
import type { Socket } from "node:net";
import { join } from "node:path";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import { canonicalizeHost } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { decideHost, destinationOf, isLoopback, parseHostPattern } from "@reins/authority";
import type { HostDecision, SandboxProxy } from "@reins/core";
import { type Certificates, sharedCertificates } from "./certificates.ts";
import { proxyFolder } from "./folder.ts";
import { createGate } from "./gate.ts";
import { fillHeaders, type Secret, secretsFor } from "./secrets.ts";
import { upstreamProxy } from "./upstream.ts";

export interface ProxyOptions {
  allow: string[];
  secrets: Secret[];
  /** The proxy keeps its socket outside this folder, where other commands could reach it. */
  workspace: string;
  /** Leaves it to the operator's own proxy to refuse names with private addresses. */
  trustProxy?: boolean;
  /** The connection waits for this, and is refused if it rejects. */
  onDecision(decision: HostDecision): Promise<void>;
  /** The system's resolver by default. */
  resolve?(hostname: string): Promise<{ address: string; family: number }[]>;
}

export interface RunningProxy extends SandboxProxy {
  /** Ends its connections too. */
  close(): Promise<void>;
}

/** Each takes two of the host's file descriptors. */
const maxConnections = 512;
let proxiesStarted = 0;

/** Starts the proxy of one command, or of one confined server. */
export async function startProxy(options: ProxyOptions): Promise<RunningProxy> {
  const certificates = options.secrets.length > 0 ? sharedCertificates() : undefined;
  const server = createServer(options, certificates);
  const sockets = new Set<Socket>();
  server.maxConnections = maxConnections;
  // Only the command's own time limit applies to a long upload.
  server.requestTimeout = 0;
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });

  const stem = join(await proxyFolder(options.workspace), String(++proxiesStarted));
  const proxy: RunningProxy = {
    socket: `${stem}.sock`,
    env: environmentFor(options),
    async close() {
      // This removes the socket too.
      server.close();
      for (const socket of sockets) socket.destroy();
      if (proxy.certificates) rmSync(proxy.certificates, { force: true });
    },
  };
  try {
    if (certificates) {
      proxy.certificates = `${stem}.pem`;
      writeFileSync(proxy.certificates, certificates.trusted);
    }
    await once(server.listen(proxy.socket).unref(), "listening");
  } catch (error) {
    await proxy.close();
    throw error;
  }
  // A failure to accept, as when the host is out of file descriptors, fails that connection alone.
  server.on("error", () => {});
  return proxy;
}

function createServer(options: ProxyOptions, certificates: Certificates | undefined): Server {
  const { allow, secrets, onDecision, resolve = (hostname) => lookup(hostname, { all: true }) } = options;
  const upstream = upstreamProxy(process.env);
  const gate = createGate({ ...options, upstream, resolve });

  /** By now the library has replaced the client's `Host` with the host and port that it connects to. */
  function addSecrets(protocol: string, headers: IncomingHttpHeaders): void {
    fillHeaders(headers, secretsFor(secrets, destinationOf(new URL(`${protocol}//${headers.host}`))));
  }

  return createHttpProxyServer({
    async filter(port, requested, _socket, _command, explain) {
      // What is judged is the very spelling that the library will connect to.
      const decided = await gate.decide({ hostname: canonicalizeHost(requested) ?? requested, port });
      await onDecision(decided);
      if (decided.decision === "deny") explain?.(`${decided.host} is refused by ${decided.rule}`);
      return decided.decision === "allow";
    },
    lookupFor: gate.lookupFor,
    parentProxy: upstream?.settings,
    requireHostMatch: true,
    onFilterRequestDenied({ url, reason }) {
      const target = URL.parse(url.includes("://") ? url : `https://${url}`);
      if (!target) return;
      const { host } = decideHost(allow, destinationOf(target));
      const refusal = `A request to ${host} was refused: ${reason}.`;
      // The request is refused already, whether or not this is recorded.
      onDecision({ host, decision: "deny", rule: "network.request", reason: refusal }).catch(() => {});
    },
    maxTerminatedTunnels: maxConnections,
    mitmCA: certificates?.authority,
    shouldTerminateTLS: (hostname, port) => secretsFor(secrets, { hostname, port }).length > 0,
    mutateHeaders: (headers) => addSecrets("https:", headers),
    mutateHeadersPlaintext(headers, hostname) {
      if (isLoopback(hostname)) addSecrets("http:", headers);
    },
  });
}

/** Loopback is the command's own, for the servers that it starts, except under a name that the list gives the host's. */
function environmentFor({ allow, secrets }: ProxyOptions): Record<string, string> {
  const listed = allow.map((pattern) => parseHostPattern(pattern)?.hostname);
  const own = ["localhost", "127.0.0.1", "::1"].filter((name) => !listed.includes(name)).join(",");
  const placeholders = Object.fromEntries(secrets.map(({ name, placeholder }) => [name, placeholder]));
  return { ...placeholders, no_proxy: own, NO_PROXY: own };
}
