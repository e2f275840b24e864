import {
  isJSONRPCRequest,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import type { Auth } from "./auth.ts";
import { streamEnded } from "./failure.ts";
import type { Server } from "./setup.ts";
import { waitAtMost } from "./waiting.ts";

const terminateSessionMs = 1000;

/** The SDK's HTTP transports, made to fail a call as soon as its reply can no longer arrive. */
export function remoteTransport({ config }: Server, auth: Auth): Transport {
  const url = new URL(config.url ?? "");
  const options = { ...auth, requestInit: { headers: config.headers } };

  if (config.transport === "sse") {
    const transport = new SSEClientTransport(url, options);
    // The session lives on one stream. Left alone, the SDK would reopen it as a new session with no handshake.
    transport.onerror = (error) => {
      // Deferred, because the event source sets its timer for reopening after it reports the error.
      if (error instanceof SseError) queueMicrotask(() => void transport.close());
    };
    return transport;
  }

  const transport = new StreamableHTTPClientTransport(url, {
    ...options,
    reconnectionScheduler(reconnect, delay) {
      const timer = setTimeout(reconnect, delay).unref();
      return () => clearTimeout(timer);
    },
  });
  const send = transport.send.bind(transport);
  const close = transport.close.bind(transport);
  transport.send = (message, sendOptions) =>
    send(message, {
      ...sendOptions,
      // The client ignores this if the real reply came first.
      onRequestStreamEnd() {
        if (isJSONRPCRequest(message)) transport.onmessage?.({ jsonrpc: "2.0", id: message.id, error: streamEnded });
      },
    });
  transport.close = async () => {
    await waitAtMost(transport.terminateSession(), terminateSessionMs);
    await close();
  };
  return transport;
}
