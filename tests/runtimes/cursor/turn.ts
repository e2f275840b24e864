import { createHash } from "node:crypto";
import { type EventEmitter, on } from "node:events";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { encodeEnvelope } from "../../../packages/runtimes/cursor/src/envelopes.ts";
import { at, bytesAt, encode, entriesOf, integerAt, type Message, repeatedAt, textAt } from "./wire.ts";

export interface Counts {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface Refusal {
  /** Connect's code. */
  code: string;
  /** A number of `aiserver.v1.ErrorDetails.Error`. */
  reason?: number;
  title: string;
  isRetryable?: boolean;
}

export function connectError({ code, reason, title, isRetryable }: Refusal) {
  if (reason === undefined) return { code, message: title };
  const value = encode({ 1: reason, 2: { 1: title, 4: isRetryable } }).toString("base64");
  return { code, message: "Error", details: [{ type: "aiserver.v1.ErrorDetails", value }] };
}

/** The service's side of one run: what the SDK asked for, and all that the service can say to it. */
export function openTurn(request, headers: IncomingHttpHeaders, response: ServerResponse, client: EventEmitter) {
  const userMessage = at(request, 2, 1, 1);
  const hungUp = new AbortController();
  response.on("close", () => response.writableEnded || hungUp.abort());
  let lastId = 0;

  const sendBytes = (data: Buffer) => void response.write(encodeEnvelope({ isLast: false, data }));
  const send = (message: Message) => sendBytes(encode(message));
  const end = (ending: object) => {
    response.end(encodeEnvelope({ isLast: true, data: Buffer.from(JSON.stringify(ending)) }));
  };

  /** Asks for the executor with this field number. Gives its results, or the error that it threw. */
  async function execute(executor: number, args: Message) {
    const id = ++lastId;
    const messages = on(client, "message", { signal: hungUp.signal });
    send({ 2: { 1: id, 15: `execution-${id}`, [executor]: args } });
    const results = [];
    for await (const [message] of messages) {
      const thrown = at(message, 5, 2);
      if (integerAt(thrown, 1) === id) return { results, error: textAt(thrown, 2) };
      if (integerAt(at(message, 2), 1) === id) results.push(at(message, 2));
      if (integerAt(at(message, 5, 1), 1) === id) break;
    }
    return { results, error: undefined };
  }

  /** The service keeps the conversation on the client: it stores a blob there, reads it back, and sends a checkpoint. */
  async function checkpoint(content: string): Promise<void> {
    const blobId = createHash("sha256").update(content).digest();
    await exchangeBlob({ 3: { 1: blobId, 2: content } });
    const stored = await exchangeBlob({ 2: { 1: blobId } });
    if (textAt(at(stored, 2), 1) !== content) throw new Error("The client lost a blob.");
    send({ 3: { 1: blobId } });
  }

  async function exchangeBlob(request: Message) {
    const id = ++lastId;
    const messages = on(client, "message", { signal: hungUp.signal });
    send({ 4: { 1: id, ...request } });
    for await (const [message] of messages) if (integerAt(at(message, 3), 1) === id) return at(message, 3);
  }

  return {
    headers,
    signal: hungUp.signal,
    text: textAt(userMessage, 1),
    images: repeatedAt(at(userMessage, 3), 1).map((image) => bytesAt(image, 8)?.toString("base64")),
    model: textAt(at(request, 9), 1),
    parameters: Object.fromEntries(repeatedAt(at(request, 9), 3).map((pair) => [textAt(pair, 1), textAt(pair, 2)])),
    tools: repeatedAt(at(request, 4), 1).map((tool) => textAt(tool, 5)),
    send,
    sendBytes,
    execute,
    checkpoint,
    say: (text: string) => send({ 1: { 1: { 1: text } } }),
    notice: (text: string) => send({ 1: { 1: { 1: text, 2: true } } }),
    /** Calls a custom tool, and gives the text of its result. */
    async call(name: string, input: object, callId = `call-${lastId + 1}`): Promise<string> {
      const server = "custom-user-tools";
      const args = { 1: `${server}-${name}`, 2: entriesOf(input), 3: callId, 4: server, 5: name, 9: server };
      const { results, error } = await execute(11, args);
      const result = at(results[0] ?? [], 11);
      const texts = repeatedAt(at(result, 1), 1).map((item) => textAt(at(item, 1), 1));
      return error ?? (texts.join("") || textAt(at(result, 2), 1));
    },
    /** A reply's usage. The service sends it after the reply's calls, and only if the run asked for it. */
    replied({ input, output, cacheRead, cacheWrite }: Counts) {
      if (!integerAt(request, 37)) return;
      send({ 1: { 31: { 1: `reply-${++lastId}`, 2: input, 3: output, 4: cacheRead, 5: cacheWrite } } });
    },
    finish(total?: Counts) {
      send({ 1: { 14: { 1: total?.input, 2: total?.output, 3: total?.cacheRead, 4: total?.cacheWrite } } });
      end({});
    },
    refuse: (refusal: Refusal) => end({ error: connectError(refusal) }),
    /** Ends the stream in good order, but not the turn. */
    endEarly: () => end({}),
    /** Breaks the connection, once all that was sent has left. */
    drop: () => void response.write("", () => response.destroy()),
  };
}

export type Turn = ReturnType<typeof openTurn>;
