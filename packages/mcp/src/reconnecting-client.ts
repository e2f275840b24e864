import { type Client, ProtocolError, SdkHttpError } from "@modelcontextprotocol/client";
import { type JsonObject, ReinsError } from "@reins/core";
import { authFor } from "./auth.ts";
import { callFailure, relistWarning, signInNeeded } from "./failure.ts";
import type { Caller } from "./questions.ts";
import type { RemoteTool } from "./remote-tool.ts";
import { openSession, type Session } from "./session.ts";
import type { Server } from "./setup.ts";
import type { ToolList } from "./tool-list.ts";
import { uncheckedReply } from "./unchecked.ts";
import { abortable, withDeadline } from "./waiting.ts";

export interface ReconnectingClient {
  /** The server's tools, read again if they may have changed. It is the same object while they have not. */
  list(): Promise<ToolList>;
  call(tool: RemoteTool, input: JsonObject, caller: Caller): Promise<JsonObject>;
  /** A request about resources, made for the tool `name`. */
  read(name: string, request: ResourceRequest, caller: Caller): Promise<JsonObject>;
  hasResources(): boolean;
  close(): Promise<void>;
}

interface ResourceRequest {
  method: "resources/list" | "resources/templates/list" | "resources/read";
  params: JsonObject;
}

type Send = (client: Client, options: { signal: AbortSignal; timeout: number }) => Promise<Record<string, unknown>>;

const maxTimerMs = 2 ** 31 - 1;
const pingMs = 3000;
const unknownSession = /session[ _-]?id|session (not found|expired)|(invalid|unknown|expired) session|not initialized/i;

/** A connection that outlives its sessions: one that has died or hung is replaced before the next call. */
export async function openReconnectingClient(server: Server): Promise<ReconnectingClient> {
  const auth = authFor(server);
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

  async function request(name: string, send: Send, caller: Caller, mayRetry = true): Promise<JsonObject> {
    const { signal } = caller;
    const current = await readySession(signal);
    // A caller that can ask a person keeps the time itself, since it stops the clock while they think.
    const timeout = caller.ask ? maxTimerMs : (server.config.toolTimeoutMs ?? maxTimerMs);
    inFlight++;
    const leave = current.questions.enter(caller);
    try {
      return uncheckedReply(await send(current.client, { signal, timeout }));
    } catch (error) {
      const refusal = signInNeeded(server, error);
      if (current === session && !refusal) needsPing = true;
      signal.throwIfAborted();
      // A model is shown the error, and only a person can sign in.
      if (refusal) caller.warn?.(`${refusal.message} ${refusal.hint}`);
      const retries = mayRetry && isExpired(current, error);
      if (!retries) throw refusal ?? callFailure(server, name, error, current.diagnosis());
      current.ended = true;
    } finally {
      inFlight--;
      leave();
    }
    return request(name, send, caller, false);
  }

  async function call({ name, inputSchema }: RemoteTool, input: JsonObject, caller: Caller): Promise<JsonObject> {
    // With no output schema, the SDK cannot refuse the result of a call that has already run. The engine checks it.
    const toolDefinition = { name, inputSchema: { ...inputSchema, type: "object" as const } };
    const send: Send = (client, options) => client.callTool({ name, arguments: input }, { ...options, toolDefinition });
    try {
      return await request(name, send, caller);
    } finally {
      if (!server.config.readTools?.includes(name)) session.noteWrite();
    }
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
    read: (name, asked, caller) => request(name, (client, options) => client.request(asked, options), caller),
    hasResources: () => session.client.getServerCapabilities()?.resources !== undefined,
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
