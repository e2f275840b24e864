import { Client, type Tool, type Transport } from "@modelcontextprotocol/client";
import { messageOf } from "@reins/core";
import type { Auth } from "./auth.ts";
import { startFailure } from "./failure.ts";
import { remoteTransport } from "./remote.ts";
import type { Server } from "./setup.ts";
import { stdioTransport } from "./stdio.ts";
import { abortable, withDeadline } from "./waiting.ts";

export interface Session {
  client: Client;
  tools: Tool[];
  ended: boolean;
  /** What a local server has revealed of its trouble, as sentences to add to an error. */
  diagnosis(): string;
  close(): Promise<void>;
}

const defaultStartMs = 30_000;
const mostPages = 200;
const unsupportedVersion = /-32022|unsupported protocol version/i;

/** Connects and lists the tools, all within the connection's deadline. Leaves nothing running if it fails. */
export async function openSession(
  server: Server,
  auth: Auth | undefined,
  closing: AbortSignal,
  mode: "legacy" | "auto" = "legacy",
): Promise<Session> {
  closing.throwIfAborted();
  const { command, connectTimeoutMs: timeout = defaultStartMs } = server.config;
  const transport: Transport & { diagnosis?(): string } = command
    ? stdioTransport(server, command)
    : remoteTransport(server, auth);
  // An empty logger keeps the SDK off standard output, which belongs to the run's result.
  const options = { logger: {}, listMaxPages: mostPages, versionNegotiation: { mode } };
  const client = new Client({ name: "reins", version: "0.1.0" }, options);
  let closed: Promise<void> | undefined;
  const session: Session = {
    client,
    tools: [],
    ended: false,
    diagnosis: () => transport.diagnosis?.() ?? "",
    close() {
      session.ended = true;
      closed ??= transport.close();
      return closed;
    },
  };
  client.onclose = () => {
    session.ended = true;
  };

  async function start(): Promise<void> {
    await client.connect(transport, { timeout });
    session.tools = (await client.listTools(undefined, { timeout })).tools;
  }

  try {
    await withDeadline(abortable(start(), closing), timeout);
    return session;
  } catch (error) {
    const failure = startFailure(server, error, session.diagnosis());
    await session.close();
    // Some older servers exit at the newer protocol's opening request, so it is tried second.
    if (mode === "legacy" && unsupportedVersion.test(messageOf(error)))
      return openSession(server, auth, closing, "auto");
    throw failure;
  }
}
