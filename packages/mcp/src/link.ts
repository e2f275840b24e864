import { type CallToolResult, ProtocolError, SdkHttpError, type Tool } from "@modelcontextprotocol/client";
import { type JsonObject, ReinsError } from "@reins/core";
import { authProviderFor } from "./auth.ts";
import { callFailure } from "./failure.ts";
import { openSession, type Session } from "./session.ts";
import type { Server } from "./setup.ts";
import { abortable, withDeadline } from "./waiting.ts";

export interface Link {
  tools: Tool[];
  call(tool: string, input: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

const longestTimerMs = 2 ** 31 - 1;
const pingMs = 3000;

/** A connection that outlives its sessions: one that has died or hung is replaced before the next call. */
export async function openLink(server: Server): Promise<Link> {
  const auth = authProviderFor(server);
  const closing = new AbortController();
  let session = await openSession(server, auth, closing.signal);
  let recovery: Promise<void> | undefined;
  let suspect = false;
  let inFlight = 0;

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

  async function call(tool: string, input: JsonObject, signal: AbortSignal, first = true): Promise<CallToolResult> {
    const used = await ready(signal);
    const timeout = server.config.toolTimeoutMs ?? longestTimerMs;
    inFlight++;
    try {
      return await used.client.callTool({ name: tool, arguments: input }, { signal, timeout });
    } catch (error) {
      if (used === session) suspect = true;
      signal.throwIfAborted();
      // 404 is how a server says that it has forgotten the session, and so has not taken the call.
      const expired = error instanceof SdkHttpError && error.status === 404 && used.client.transport?.sessionId;
      if (!(expired && first)) throw callFailure(server, tool, error, used.diagnosis());
      used.ended = true;
    } finally {
      inFlight--;
    }
    return call(tool, input, signal, false);
  }

  return {
    tools: session.tools,
    call,
    async close() {
      const message = `The connection "${server.name}" is closed.`;
      closing.abort(new ReinsError("CONNECTION_FAILED", message, { hint: "The host is shutting down." }));
      await recovery?.catch(() => undefined);
      await session.close();
    },
  };
}

function answers({ client }: Session): Promise<boolean> {
  return withDeadline(client.ping(), pingMs).then(
    () => true,
    (error) => error instanceof ProtocolError,
  );
}
