import { Client, type Transport } from "@modelcontextprotocol/client";
import { type JsonObject, messageOf } from "@reins/core";
import type { Auth } from "./auth.ts";
import { startFailure } from "./failure.ts";
import { simplifyHandshake } from "./handshake.ts";
import { type ListChanges, watchListChanges } from "./list-changes.ts";
import { createQuestions, type Questions } from "./questions.ts";
import { remoteTransport } from "./remote.ts";
import type { Server } from "./setup.ts";
import { type StdioTransport, stdioTransport } from "./stdio.ts";
import { listTools, type ToolList } from "./tool-list.ts";
import { carryRepliesUnchecked } from "./unchecked.ts";
import { abortable, withDeadline } from "./waiting.ts";

/** One connection to a server, from its handshake until it closes or is lost. */
export interface Session {
  client: Client;
  questions: Questions;
  list: ToolList;
  /** Whether `list` may be out of date. */
  isStale(): boolean;
  /** Reads `list` again. */
  relist(): Promise<void>;
  /** Notes that a call may have changed the server's tools. */
  noteWrite(): void;
  ended: boolean;
  /** A local server's exit status and last output, as sentences to add to an error. */
  diagnosis(): string;
  close(): Promise<void>;
}

const defaultStartMs = 30_000;
const unsupportedVersion = /-32022|unsupported protocol version/i;

/** Connects and lists the tools, all within the connection's deadline. Leaves nothing running if it fails. */
export async function openSession(
  server: Server,
  auth: Auth,
  closing: AbortSignal,
  mode: "legacy" | "auto" = "legacy",
): Promise<Session> {
  closing.throwIfAborted();
  const { command, connectTimeoutMs: timeout = defaultStartMs } = server.config;
  const transport: Transport & Partial<StdioTransport> = command
    ? stdioTransport(server, command)
    : remoteTransport(server, auth);
  // In a shared session, a question could reach another tenant.
  const takesQuestions = !server.config.shared;
  const capabilities = takesQuestions ? { elicitation: { form: { applyDefaults: true } } } : {};
  // An empty logger keeps the SDK off standard output, which belongs to the run's result.
  const options = { logger: {}, capabilities, versionNegotiation: { mode } };
  const client = new Client({ name: "reins", version: "0.1.0" }, options);
  const questions = createQuestions();
  if (takesQuestions) {
    client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) => {
      // The SDK has refused the other mode, in which a server sends a link.
      const schema = "requestedSchema" in params ? (params.requestedSchema as JsonObject) : {};
      return questions.answer({ message: params.message, schema }, mcpReq.signal);
    });
  }

  let closed: Promise<void> | undefined;
  let changes: ListChanges | undefined;
  let changesListed = 0;
  const session: Session = {
    client,
    questions,
    list: { entries: [], warnings: [] },
    isStale: () => changes?.count() !== changesListed,
    relist: () => withDeadline(readList(), timeout),
    noteWrite: () => changes?.noteWrite(),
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

  async function readList(): Promise<void> {
    // Counted first, so that a change during the listing leaves the list stale.
    const count = changes?.count() ?? 0;
    const list = await listTools(client, timeout, server.config.resources);
    if (transport.hasOtherOutput?.())
      list.warnings.push("prints other text than MCP on standard output, which is ignored");
    session.list = list;
    changesListed = count;
  }

  async function start(): Promise<void> {
    if (mode === "legacy") simplifyHandshake(transport);
    await client.connect(transport, { timeout });
    carryRepliesUnchecked(transport);
    changes = watchListChanges(client, timeout);
    await readList();
  }

  try {
    await withDeadline(abortable(start(), closing), timeout);
    return session;
  } catch (error) {
    const failure = startFailure(server, error, session.diagnosis());
    await session.close();
    // Some older servers exit at the newer protocol's opening request, so it is tried second.
    if (mode === "legacy" && unsupportedVersion.test(messageOf(error))) {
      return openSession(server, auth, closing, "auto");
    }
    throw failure;
  }
}
