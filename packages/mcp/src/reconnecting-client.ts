import { ProtocolError, SdkHttpError } from "@modelcontextprotocol/client";
import { type JsonObject, ReinsError } from "@reins/core";
import { authProviderFor } from "./auth.ts";
import { callFailure, relistWarning } from "./failure.ts";
import type { RemoteTool } from "./remote-tool.ts";
import { openSession, type Session } from "./session.ts";
import type { Server } from "./setup.ts";
import type { ToolList } from "./tool-list.ts";
import { uncheckedReply } from "./unchecked.ts";
import { abortable, withDeadline } from "./waiting.ts";

export interface ReconnectingClient {
  /** The server's tools, read again if they may have changed. It is the same object while they have not. */
  list(): Promise<ToolList>;
  call(tool: RemoteTool, input: JsonObject, signal: AbortSignal): Promise<JsonObject>;
  close(): Promise<void>;
}

const maxTimerMs = 2 ** 31 - 1;
const pingMs = 3000;
const unknownSession = /session[ _-]?id|session (not found|expired)|(invalid|unknown|expired) session|not initialized/i;

/** A connection that outlives its sessions: one that has died or hung is replaced before the next call. */
export async function openReconnectingClient(server: Server): Promise<ReconnectingClient> {
  const auth = authProviderFor(server);
  const closing = new AbortController();
  let session = await openSession(server, auth, closing.signal);
  let recovery: Promise<void> | undefined;
  /** Set after a failure: the session may be hung. */
  let needsPing = false;
  let inFlight = 0;
  let listing: Promise<unknown> = Promise.resolve();

  async function recover(): Promise<void> {
    if (session.ended || !(await answersPing(session))) {
      await session.close();
      session = await openSession(server, auth, closing.signal);
    }
    needsPing = false;
  }

  async function readySession(signal: AbortSignal): Promise<Session> {
    closing.signal.throwIfAborted();
    signal.throwIfAborted();
    // A server that is busy with another call may be slow to answer, and must not be ended for it.
    if (session.ended || (needsPing && inFlight === 0)) {
      recovery ??= recover().finally(() => {
        recovery = undefined;
      });
    }
    if (recovery) await abortable(recovery, signal);
    return session;
  }

  async function call(tool: RemoteTool, input: JsonObject, signal: AbortSignal, mayRetry = true): Promise<JsonObject> {
    const { name, inputSchema } = tool;
    const current = await readySession(signal);
    const timeout = server.config.toolTimeoutMs ?? maxTimerMs;
    inFlight++;
    try {
      // With no output schema, the SDK cannot refuse the result of a call that has already run. The engine checks it.
      const toolDefinition = { name, inputSchema: { ...inputSchema, type: "object" as const } };
      const reply = await current.client.callTool({ name, arguments: input }, { signal, timeout, toolDefinition });
      return uncheckedReply(reply);
    } catch (error) {
      if (current === session) needsPing = true;
      signal.throwIfAborted();
      const retries = mayRetry && isExpired(current, error);
      if (!retries) throw callFailure(server, name, error, current.diagnosis());
      current.ended = true;
    } finally {
      inFlight--;
      if (!server.config.readTools?.includes(name)) current.noteWrite();
    }
    return call(tool, input, signal, false);
  }

  async function currentList(mayRetry = true): Promise<ToolList> {
    if (!session.isStale()) return session.list;
    try {
      const current = await readySession(closing.signal);
      if (current.isStale()) await current.relist();
      return current.list;
    } catch (error) {
      needsPing = true;
      if (mayRetry && isExpired(session, error)) {
        session.ended = true;
        return currentList(false);
      }
      return { ...session.list, warnings: [...session.list.warnings, relistWarning(server, error)] };
    }
  }

  return {
    list() {
      // One at a time, so that an older list never replaces a newer one.
      const list = listing.then(() => currentList());
      listing = list;
      return list;
    },
    call,
    async close() {
      const message = `The connection "${server.name}" is closed.`;
      closing.abort(new ReinsError("CONNECTION_FAILED", message, { hint: "The host is shutting down." }));
      await recovery?.catch(() => undefined);
      await session.close();
    },
  };
}

/** The server has forgotten the session, so it did not run the request. It should say 404, and many say 400. */
function isExpired({ client }: Session, error: unknown): boolean {
  if (!(error instanceof SdkHttpError) || !client.transport?.sessionId) return false;
  return error.status === 404 || (error.status === 400 && unknownSession.test(error.message));
}

/** An error in reply counts too, since it shows that the server is alive. */
function answersPing({ client }: Session): Promise<boolean> {
  return withDeadline(client.ping(), pingMs).then(
    () => true,
    (error) => error instanceof ProtocolError,
  );
}
