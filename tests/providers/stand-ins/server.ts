// A stand-in is a loopback server that keeps one vendor's documented rules, and refuses what that vendor refuses, in
// its words. What it says comes from a scripted model. The vendors' own services have never answered these tests.
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { onTestFinished } from "vitest";

export const apiKey = "key-of-the-stand-in";

/** What the scripted model is shown of a request. */
export interface Seen {
  instructions: string;
  /** The text of each of the user's messages. */
  said: string[];
  /** The text of each of the model's earlier replies. */
  replied: string[];
  tools: string[];
  /** The text of each tool result. */
  results: string[];
  images: number;
}

export interface Turn {
  /** By default, each reply has some. */
  thinking?: string;
  text?: string;
  /** A message of OpenAI's that comes before the answer. */
  commentary?: string;
  calls?: { name: string; input: object }[];
  /** The vendor's own word for how the reply ended. */
  ending?: string;
  /** First send this many keep-alives, 40 ms apart. */
  keepAlives?: number;
}

export class Refusal extends Error {
  status: number;
  details: object;

  constructor(message: string, status = 400, details = {}) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

export function demand(holds: unknown, message: string, status?: number, details?: object): asserts holds {
  if (!holds) throw new Refusal(message, status, details);
}

export const tokensOf = (value: unknown) => Math.ceil(JSON.stringify(value ?? "").length / 4);

/** `api` has `read`, which throws a `Refusal`, then `events` or `whole`, `error` and `keepAlive`. */
export async function startStandIn(api, model: (seen: Seen) => Turn | string) {
  const secret = randomUUID();
  const state = {
    /** A signature that no other stand-in takes. */
    sign: (...values) => createHmac("sha256", secret).update(JSON.stringify(values)).digest("base64url").slice(0, 24),
    newId: () => randomUUID().replaceAll("-", ""),
    cache: new Set<string>(),
    /** What the vendor would bill for all that it has answered. */
    bill: { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0 },
  };
  const requests = [];

  async function answer(incoming, response) {
    const raw = await text(incoming);
    const request = { raw, body: JSON.parse(raw), headers: incoming.headers, path: incoming.url, refused: undefined };
    requests.push(request);
    try {
      request.seen = api.read(request, state);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      request.refused = error.message;
      response.writeHead(error.status, { "content-type": "application/json" });
      return response.end(JSON.stringify(api.error(error)));
    }
    const next = model(request.seen);
    const given = typeof next === "string" ? { text: next } : next;
    const turn = { thinking: `Thought ${requests.length}.`, text: "", calls: [], ...given };
    if (!request.body.stream && !request.path.includes("alt=sse")) {
      response.writeHead(200, { "content-type": "application/json" });
      return response.end(JSON.stringify(api.whole(turn, request, state)));
    }
    const events = api.events(turn, request, state).map(serverSentEvent);
    response.writeHead(200, { "content-type": "text/event-stream" }).write(events.shift());
    for (let sent = 0; sent < (turn.keepAlives ?? 0); sent++) {
      await delay(40);
      response.write(api.keepAlive);
    }
    response.end(events.join(""));
  }

  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    bill: state.bill,
    refusals: () => requests.flatMap(({ refused }) => refused ?? []),
  };
}

function serverSentEvent(event) {
  if (typeof event === "string") return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

/** Short pieces, so that a tag or a call's arguments are split between events. */
export function pieces(whole: string): string[] {
  return whole.match(/.{1,5}/gsu) ?? [];
}

export function charge({ bill }, amounts) {
  for (const [name, amount] of Object.entries(amounts)) bill[name] += amount;
}

/** Each schema within a schema, itself included. */
export function* schemasIn(schema) {
  if (typeof schema !== "object" || schema === null) return;
  yield schema;
  const maps = [schema.properties, schema.$defs, schema.definitions].flatMap((map) => Object.values(map ?? {}));
  const others = [schema.items, schema.anyOf, schema.oneOf, schema.allOf, schema.additionalProperties].flat();
  for (const inner of [...maps, ...others]) yield* schemasIn(inner);
}

/** A PNG's longer side, or nothing if the data is no PNG. */
export function sideOfPng(base64: string): number | undefined {
  const head = Buffer.from(base64.slice(0, 32), "base64");
  if (head.length < 24 || head.toString("latin1", 1, 4) !== "PNG") return undefined;
  return Math.max(head.readUInt32BE(16), head.readUInt32BE(20));
}
