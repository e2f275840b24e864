import { ProtocolError, SdkHttpError } from "@modelcontextprotocol/client";
import { type JsonObject, ReinsError } from "@reins/core";
import { authProviderFor } from "./auth.ts";
import { callFailure, relistFault } from "./failure.ts";
import type { RemoteTool } from "./remote-tool.ts";
import { openSession, type Session } from "./session.ts";
import type { Server } from "./setup.ts";
import type { ToolList } from "./tool-list.ts";
import { uncheckedReply } from "./unchecked.ts";
import { abortable, withDeadline } from "./waiting.ts";

export interface Link {
  /** The server's tools, read again if they may have changed. It is the same object while they have not. */
  list(): Promise<ToolList>;
  call(tool: RemoteTool, input: JsonObject, signal: AbortSignal): Promise<JsonObject>;
  close(): Promise<void>;
}

const longestTimerMs = 2 ** 31 - 1;
const pingMs = 3000;
const unknownSession = /session[ _-]?id|session (not found|expired)|(invalid|unknown|expired) session|not initialized/i;

/** A connection that outlives its sessions: one that has died or hung is replaced before the next call. */
export async function openLink(server: Server): Promise<Link> {
  const auth = authProviderFor(server);
  const closing = new AbortController();
  let session = await openSession(server, auth, closing.signal);
  let recovery: Promise<void> | undefined;
  let suspect = false;
  let inFlight = 0;
  let listing: Promise<unknown> = Promise.resolve();

  async function recover(): Promise<void> {
    if (session.ended || !(await answers(session))) {
      await session.close();
      session = await openSession(server, auth, closing.signal);
    }
    suspect = false;
  }

  async function ready(signal: AbortSignal): Promise<Session> {
    closing.signal.throwIfAborted();
    signal.throwIfAborted();
    // A server that is busy with another call may be slow to answer, and must not be ended for it.
    if (session.ended || (suspect && inFlight === 0)) {
      recovery ??= recover().finally(() => {
        recovery = undefined;
      });
    }
    if (recovery) await abortable(recovery, signal);
    return session;
  }

  async function call(tool: RemoteTool, input: JsonObject, signal: AbortSignal, first = true): Promise<JsonObject> {
    const { name, inputSchema } = tool;
    const used = await ready(signal);
    const timeout = server.config.toolTimeoutMs ?? longestTimerMs;
    inFlight++;
    try {
      // With no output schema, the SDK cannot refuse the result of a call that has already run. The engine checks it.
      const toolDefinition = { name, inputSchema: { ...inputSchema, type: "object" as const } };
      return uncheckedReply(
        await used.client.callTool({ name, arguments: input }, { signal, timeout, toolDefinition }),
      );
    } catch (error) {
      if (used === session) suspect = true;
      signal.throwIfAborted();
      if (!(first && isExpired(used, error))) throw callFailure(server, name, error, used.diagnosis());
      used.ended = true;
    } finally {
      inFlight--;
      if (!server.config.readTools?.includes(name)) used.noteWrite();
    }
    return call(tool, input, signal, false);
  }

  async function currentList(first = true): Promise<ToolList> {
    if (!session.isStale()) return session.list;
    try {
      const used = await ready(closing.signal);
      if (used.isStale()) await used.relist();
      return used.list;
    } catch (error) {
      suspect = true;
      if (first && isExpired(session, error)) {
        session.ended = true;
        return currentList(false);
      }
      return { ...session.list, faults: [...session.list.faults, relistFault(server, error)] };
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

/** The server has forgotten the session, and so has not taken the request. It should say 404, and many say 400. */
function isExpired({ client }: Session, error: unknown): boolean {
  if (!(error instanceof SdkHttpError) || !client.transport?.sessionId) return false;
  return error.status === 404 || (error.status === 400 && unknownSession.test(error.message));
}

function answers({ client }: Session): Promise<boolean> {
  return withDeadline(client.ping(), pingMs).then(
    () => true,
    (error) => error instanceof ProtocolError,
  );
}
