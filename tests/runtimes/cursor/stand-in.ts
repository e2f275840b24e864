import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import type { Namespace } from "./namespace.ts";
import { openTurn, type Turn } from "./turn.ts";
import { at, bytesAt, decodeFields, integerAt, textAt } from "./wire.ts";

export const apiKey = "key-of-the-test";
const accessToken = "token-of-the-test";
const badModelName = 5;

const catalog = [
  { id: "composer-2", displayName: "Composer" },
  { id: "claude-sonnet", displayName: "Sonnet", parameters: [{ id: "effort", values: [{ value: "medium" }] }] },
  { id: "claude-opus", displayName: "Opus" },
];

export type Play = (turn: Turn) => void | Promise<void>;
/** Answers a request in the stand-in's place. */
export type Overrides = Record<string, (response: ServerResponse) => void>;

/**
 * Stands in for Cursor's service, as far as its SDK shows the protocol. It refuses a wrong key or token, a model that
 * is not in the catalog, and a run with no message. `play` says what happens in each run.
 */
export async function startStandIn(namespace: Namespace, play: Play, overrides: Overrides = {}) {
  const turns: Turn[] = [];
  const paths: string[] = [];
  /** Every header and body that arrived, to search for what must not have been sent. */
  let received = "";
  const streams = new Map<string, ReturnType<typeof newStream>>();

  /** A stream's first message may arrive before the request for the stream does. */
  function streamOf(id: string) {
    if (!streams.has(id)) streams.set(id, newStream());
    return streams.get(id);
  }

  /** Each message is a request of its own, so they are put back in order. */
  function append(body: Buffer): void {
    const fields = decodeFields(body);
    const bytes = bytesAt(fields, 4) ?? Buffer.from(textAt(fields, 1), "hex");
    received += bytes;
    const stream = streamOf(textAt(at(fields, 2), 1));
    stream.early.set(integerAt(fields, 3) ?? 0, bytes);
    for (; stream.early.has(stream.next); stream.next++) {
      const message = decodeFields(stream.early.get(stream.next));
      if (bytesAt(message, 1)) stream.client.emit("request", at(message, 1));
      else stream.client.emit("message", message);
    }
  }

  async function run(body: Buffer, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { client, first } = streamOf(textAt(decodeFields(body.subarray(5)), 1));
    response.writeHead(200, { "content-type": "application/connect+proto" }).flushHeaders();
    const [runRequest] = await first;
    const turn = openTurn(runRequest, request.headers, response, client);
    turns.push(turn);
    if (!turn.text) return turn.refuse({ code: "invalid_argument", title: "The message is empty." });
    if (!catalog.some(({ id }) => id === turn.model)) {
      return turn.refuse({ code: "not_found", reason: badModelName, title: "Model name is not valid." });
    }
    try {
      await play(turn);
    } catch (error) {
      if (!turn.signal.aborted) turn.refuse({ code: "invalid_argument", title: `The test's script failed: ${error}` });
    }
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const raw = await buffer(request);
    const body = request.headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw;
    const method = String(request.url?.split("/").at(-1));
    paths.push(method);
    received += JSON.stringify(request.headers) + body;
    if (overrides[method]) return overrides[method](response);

    const takesKey = method === "models" || method === "exchange_user_api_key";
    if (request.headers.authorization !== `Bearer ${takesKey ? apiKey : accessToken}`) {
      const message = `Invalid User API Key: ${request.headers.authorization}`;
      return sendJson(response, 401, { code: "unauthenticated", message });
    }
    if (method === "models") return sendJson(response, 200, { items: catalog });
    if (method === "exchange_user_api_key") return sendJson(response, 200, { accessToken });
    if (method === "BootstrapStatsig") return sendJson(response, 200, {});
    if (method === "RunSSE") return run(body, request, response);
    if (method === "BidiAppend") append(body);
    response.writeHead(200, { "content-type": "application/proto" }).end();
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  const url = await namespace.listen(server);
  return {
    /** What points the runtime at it. */
    env: { CURSOR_API_KEY: apiKey, CURSOR_BACKEND_URL: url },
    turns,
    /** The last part of each request's path. */
    paths,
    received: () => received,
    close: () => server.close().closeAllConnections(),
  };
}

function newStream() {
  const client = new EventEmitter().setMaxListeners(0);
  return { client, first: once(client, "request"), early: new Map<number, Buffer>(), next: 0 };
}

export function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}
