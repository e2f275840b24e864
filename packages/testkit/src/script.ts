import {
  type FinishReason,
  type Json,
  type JsonObject,
  type Message,
  type ToolResult,
  textOf,
  type Usage,
} from "@reins/core";

export interface ScriptedRequest {
  model: string;
  instructions: string;
  /** The text of the last user message. */
  prompt: string;
  messages: Message[];
  /** The names of the tools on offer. */
  tools: string[];
  /** Every tool result in `messages`, oldest first. */
  results: ToolResult[];
  /** The number of assistant messages so far, plus one. */
  turn: number;
  maxOutputTokens?: number;
  /** Aborts when the caller gives up. */
  signal: AbortSignal;
  /** The request as it came over HTTP. */
  body?: JsonObject;
  headers?: Record<string, string>;
}

export type ScriptedReply =
  | string
  | {
      text?: string;
      reasoning?: string;
      /** An `input` that is a string is sent as the raw arguments, so it need not be JSON. */
      calls?: { name: string; input: Json; id?: string }[];
      finishReason?: FinishReason;
      usage?: Partial<Usage>;
      delayMs?: number;
      /** From 400 up, the request fails with this HTTP status, and `text` is the error's message. */
      status?: number;
      headers?: Record<string, string>;
      /** Send half of the stream, then nothing more. */
      stall?: boolean;
      /** Send half of the stream, then end it. */
      cut?: boolean;
    };

/** A list is indexed by `turn`, so it holds no state and works across processes. Its last reply repeats. */
export type Script = ScriptedReply[] | ((request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>);

/** What a transport knows of a request. The rest is derived. */
export type Received = Omit<ScriptedRequest, "prompt" | "results" | "turn">;

/** A scripted reply with every default filled in. */
export interface Reply {
  model: string;
  text: string;
  reasoning: string;
  calls: { id: string; name: string; arguments: string }[];
  finishReason: FinishReason;
  usage: { inputTokens: number; outputTokens: number; cachedInputTokens: number; reasoningTokens: number };
  failure: { status: number; message: string } | undefined;
  headers: Record<string, string>;
  ending: "whole" | "stall" | "cut";
}

export function scriptedRequest(received: Received): ScriptedRequest {
  const results: ToolResult[] = [];
  let turn = 1;
  for (const { role, content } of received.messages) {
    if (role === "assistant") turn++;
    for (const part of content) if (part.type === "tool-result") results.push(part.result);
  }
  const asked = received.messages.findLast((message) => message.role === "user" && textOf(message) !== "");
  return { ...received, prompt: asked ? textOf(asked) : "", results, turn };
}

export async function play(script: Script, request: ScriptedRequest): Promise<Reply> {
  const next = Array.isArray(script) ? script[Math.min(request.turn, script.length) - 1] : await script(request);
  if (next === undefined) throw new Error(`The script has no reply for turn ${request.turn}.`);
  const reply = typeof next === "string" ? { text: next } : next;
  if (reply.delayMs) await pause(reply.delayMs, request.signal);

  const { text = "", reasoning = "", status = 200, usage = {} } = reply;
  const calls = (reply.calls ?? []).map(({ id, name, input }, index) => ({
    id: id ?? `call_${request.turn}_${index}`,
    name,
    arguments: typeof input === "string" ? input : JSON.stringify(input),
  }));
  const written = calls.reduce((sum, call) => sum + call.arguments.length, text.length + reasoning.length);
  const read = request.messages.reduce((sum, message) => sum + lengthOf(message), request.instructions.length);
  return {
    model: request.model,
    text,
    reasoning,
    calls,
    finishReason: reply.finishReason ?? (calls.length > 0 ? "tool-calls" : "stop"),
    usage: {
      inputTokens: usage.inputTokens ?? Math.ceil(read / 4),
      outputTokens: usage.outputTokens ?? Math.ceil(written / 4),
      cachedInputTokens: usage.cachedInputTokens ?? 0,
      reasoningTokens: usage.reasoningTokens ?? 0,
    },
    failure: status >= 400 ? { status, message: text || `Scripted failure with status ${status}.` } : undefined,
    headers: reply.headers ?? {},
    ending: endingOf(reply),
  };
}

function endingOf({ stall, cut }: { stall?: boolean; cut?: boolean }): Reply["ending"] {
  if (stall) return "stall";
  return cut ? "cut" : "whole";
}

const lengths = new WeakMap<Message, number>();

function lengthOf(message: Message): number {
  const length = lengths.get(message) ?? JSON.stringify(message.content).length;
  lengths.set(message, length);
  return length;
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      signal.removeEventListener("abort", abort);
      resolve();
    }, ms);
    function abort(): void {
      clearTimeout(timer);
      reject(signal.reason);
    }
    signal.addEventListener("abort", abort, { once: true });
  });
}

/** Text is streamed in two deltas, so that a reader has to join them. */
export function halves(text: string): string[] {
  const middle = Math.ceil(text.length / 2);
  const at = text.slice(0, middle).isWellFormed() ? middle : middle + 1;
  return [text.slice(0, at), text.slice(at)].filter(Boolean);
}

/** The events of a stream that get through. */
export function delivered<Event>(events: Event[], reply: Reply): Event[] {
  return reply.ending === "whole" ? events : events.slice(0, Math.floor(events.length / 2));
}
