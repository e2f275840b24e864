import assert from "node:assert/strict";
import {
  callsOf,
  type Model,
  type ModelCallOptions,
  type ModelReply,
  type ModelRequest,
  ReinsError,
  resultsMessage,
  textMessage,
  textOf,
} from "@reins/core";
import { startModelServer } from "./model-server.ts";
import type { Script, ScriptedRequest } from "./script.ts";

export interface ModelSubject {
  /** A model that calls this base URL, in any protocol that `startModelServer` speaks. */
  open(baseUrl: string): Model | Promise<Model>;
}

type Call = (request?: Partial<ModelRequest>, options?: Partial<ModelCallOptions>) => Promise<ModelReply>;
type Case = [script: Script, check: (call: Call, requests: ScriptedRequest[]) => Promise<void>];

const question = textMessage("user", "Where is order 7?");
const tools = [{ name: "find", description: "Find an order.", inputSchema: { type: "object", properties: {} } }];
const finding = { text: "Let me look for it.", calls: [{ name: "find", input: { id: 7 } }] };

function failure(script: Script, retried: boolean, options?: Partial<ModelCallOptions>): Case {
  return [
    script,
    async (call, requests) => {
      await assert.rejects(call({}, options), (error) => ReinsError.is(error) && Boolean(error.retry) === retried);
      assert.ok(requests.length <= 1, "The engine owns the retries.");
    },
  ];
}

const cases: Record<string, Case> = {
  "a reply has its text, which was also streamed, and its usage": [
    [{ text: "It left on Monday. ✓", usage: { inputTokens: 12, outputTokens: 5 } }],
    async (call, requests) => {
      let streamed = "";
      const { message, finishReason, usage } = await call({}, { onText: (text) => (streamed += text) });
      assert.deepEqual([textOf(message), streamed, finishReason], ["It left on Monday. ✓", textOf(message), "stop"]);
      assert.deepEqual([usage.inputTokens, usage.outputTokens, usage.totalTokens], [12, 5, 17]);
      assert.deepEqual([requests[0]?.instructions, requests[0]?.prompt], ["Be brief.", textOf(question)]);
    },
  ],
  "a tool call comes back as data, and its result reaches the next request": [
    [finding, "Found."],
    async (call, requests) => {
      const { message, finishReason } = await call();
      const { id, name, input } = callsOf(message)[0] ?? assert.fail("The reply has no call.");
      assert.deepEqual([finishReason, name, input, requests[0]?.tools], ["tool-calls", "find", { id: 7 }, ["find"]]);
      await call({ messages: [question, message, resultsMessage([{ callId: id, name, output: "in Leeds" }])] });
      assert.match(JSON.stringify(requests[1]?.results), /in Leeds/);
    },
  ],
  "a reply that hit the token limit says so": [
    [{ text: "It le", finishReason: "length" }],
    async (call) => assert.equal((await call()).finishReason, "length"),
  ],
  "a rate limit may be retried, by the caller": failure([{ status: 429 }], true),
  "a server's error may be retried, by the caller": failure([{ status: 503 }], true),
  "a refused key is not to be retried": failure([{ status: 401 }], false),
  "a stream that ends early is no reply": failure([{ ...finding, cut: true }], true),
  "a silent stream fails after idleMs": failure([{ ...finding, stall: true }], true, { idleMs: 300 }),
  "an abort ends a call in flight": [
    [{ ...finding, stall: true }],
    async (call) => {
      const signal = AbortSignal.timeout(300);
      await assert.rejects(call({}, { signal }), (error) => error === signal.reason);
    },
  ],
};

/** The model contract as cases for any test runner, each against a scripted server on loopback. */
export function modelSuite(subject: ModelSubject): { name: string; run(): Promise<void> }[] {
  return Object.entries(cases).map(([name, [script, check]]) => ({
    name,
    async run() {
      const server = await startModelServer(script);
      try {
        const model = await subject.open(server.url);
        const call: Call = (request, options) =>
          model.call(
            { instructions: "Be brief.", messages: [question], tools, ...request },
            { signal: new AbortController().signal, idleMs: 30_000, onText() {}, ...options },
          );
        await check(call, server.requests);
      } finally {
        await server.close();
      }
    },
  }));
}
