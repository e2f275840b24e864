// The methods of the protocol. Each finds its session, and hands over to it.
import { Readable, Writable } from "node:stream";
import {
  type AgentContext,
  agent,
  type InitializeResponse,
  methods,
  ndJsonStream,
  RequestError,
} from "@agentclientprotocol/sdk";
import { reportingErrors } from "./errors.ts";
import { listSessions } from "./list.ts";
import type { AcpOptions } from "./options.ts";
import { openSession, type Session, type SessionSetup } from "./session.ts";

const capabilities: InitializeResponse["agentCapabilities"] = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true, sse: true },
  sessionCapabilities: { list: {}, resume: {}, close: {} },
};

/** Serves one editor on standard input and output. Resolves once it has gone, and every session's host is closed. */
export async function serveAcp(options: AcpOptions): Promise<void> {
  const sessions = new Map<string, Session>();
  let by = "editor";
  let hasForms = false;

  function sessionOf(sessionId: string): Session {
    const session = sessions.get(sessionId);
    if (!session) throw RequestError.sessionNotFound(sessionId);
    return session;
  }

  async function open(setup: SessionSetup, client: AgentContext): Promise<Session> {
    const session = await openSession(options, setup, { client, by, hasForms });
    const earlier = sessions.get(session.id);
    sessions.set(session.id, session);
    await earlier?.close();
    // The editor knows a new session only once it has the response.
    setImmediate(session.announceCommands);
    return session;
  }

  const { initialize, session } = methods.agent;
  const app = agent({ name: "reins" })
    .onRequest(initialize, ({ params }) => {
      by = params.clientInfo?.name ?? by;
      hasForms = Boolean(params.clientCapabilities?.elicitation?.form);
      const agentInfo = options.version ? { name: "reins", title: "Reins", version: options.version } : undefined;
      // The only version that is spoken. A client that cannot speak it disconnects.
      return { protocolVersion: 1, agentCapabilities: capabilities, authMethods: [], agentInfo };
    })
    .onRequest(
      session.new,
      reportingErrors(async ({ params, client }) => ({ sessionId: (await open(params, client)).id })),
    )
    .onRequest(
      session.load,
      reportingErrors(async ({ params, client }) => {
        await (await open(params, client)).replay();
        return {};
      }),
    )
    .onRequest(
      session.resume,
      reportingErrors(async ({ params, client }) => {
        await open(params, client);
        return {};
      }),
    )
    .onRequest(
      session.list,
      reportingErrors(({ params }) => listSessions(options, params)),
    )
    .onRequest(
      session.prompt,
      reportingErrors(async ({ params, signal }) => ({
        stopReason: await sessionOf(params.sessionId).prompt(params.prompt, signal),
      })),
    )
    .onRequest(
      session.close,
      reportingErrors(async ({ params: { sessionId } }) => {
        const closing = sessionOf(sessionId);
        sessions.delete(sessionId);
        await closing.close();
        return {};
      }),
    )
    .onNotification(session.cancel, ({ params }) => sessions.get(params.sessionId)?.cancel());

  const input = Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>;
  const connection = app.connect(ndJsonStream(Writable.toWeb(process.stdout), input));
  if (options.signal?.aborted) connection.close();
  options.signal?.addEventListener("abort", () => connection.close());
  await connection.closed;
  await Promise.allSettled([...sessions.values()].map((each) => each.close()));
}
