import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type ContinuedRuntime, type RuntimeOptions, type Task, textMessage } from "@reins/core";
import claudeCode from "@reins/runtime-claude-code";
import codex from "@reins/runtime-codex";
import gemini from "@reins/runtime-gemini";
import { type Script, type ScriptedRequest, startModelServer } from "@reins/testkit";
import { onTestFinished } from "vitest";
import { compileCache } from "../support/compile-cache.ts";
import { needs } from "../support/services.ts";

const bin = join(import.meta.dirname, "harnesses/node_modules/.bin");

export const harnesses = {
  "claude-code": { create: claudeCode, command: join(bin, "claude") },
  codex: { create: codex, command: join(bin, "codex") },
  gemini: { create: gemini, command: join(bin, "gemini") },
};
export type HarnessName = keyof typeof harnesses;
export const harnessNames = Object.keys(harnesses) as HarnessName[];

export const hasHarnesses = needs(
  "the real harnesses (npm install --prefix tests/runtimes/harnesses --no-package-lock)",
  Object.values(harnesses).every(({ command }) => existsSync(command)),
);

export async function modelServer(script: Script) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  return server;
}

/**
 * A proxy that refuses everything, so that a harness reaches loopback only. `asked` is where it wanted to go. `env` is
 * for the harness, and has the compile cache too: without it, Gemini CLI compiles 17 MB each time it starts.
 */
export async function deadEnd() {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(String(request.url));
    response.writeHead(502).end();
  }).on("connect", (request, socket) => {
    asked.push(String(request.url));
    socket.on("error", () => {}).end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { asked, env: { ...compileCache, HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: "127.0.0.1" } };
}

export function runtimeOf(name: HarnessName, options: RuntimeOptions = {}) {
  const { create, command } = harnesses[name];
  return create({ command, ...options, env: { ...compileCache, ...options.env } }) as Required<ContinuedRuntime>;
}

/** A real harness, pointed at a scripted model. */
export async function scripted(name: HarnessName, script: Script) {
  const [server, proxy] = await Promise.all([modelServer(script), deadEnd()]);
  const provider = {
    type: "openai-compatible",
    baseUrl: server.url,
    apiKey: "key-of-the-test",
    headers: { "x-team": "blue" },
  } as const;
  return { runtime: runtimeOf(name, { provider, env: proxy.env }), requests: server.requests, outside: proxy.asked };
}

export function task(overrides: Partial<Task> = {}): Task {
  const inputSchema = { type: "object", properties: { query: { type: "string" } } };
  return {
    id: "task",
    instructions: "Answer like a librarian.",
    messages: [textMessage("user", "Find the book.")],
    tools: [{ name: "lookup", description: "Looks something up.", inputSchema }],
    tier: "balanced",
    reasoning: "low",
    maxTurns: 10,
    ...overrides,
  };
}

export function lookup(request: ScriptedRequest, query: string) {
  return { name: request.tools.find((name) => name.endsWith("lookup")) ?? "lookup", input: { query } };
}

/** Stands in for the engine. `log` has the replies and calls in the order that it was told of them. */
export function engine(answer: (input: unknown) => unknown = () => "Shelf 4") {
  const stop = new AbortController();
  const seen = { log: [] as object[], text: "", notices: [] as string[] };
  const context = {
    signal: stop.signal,
    resumed: false,
    text(delta) {
      seen.text += delta;
    },
    notice: (_level, message) => void seen.notices.push(message),
    replied: async ({ text, usage }) => void seen.log.push({ text, usage }),
    async callTool({ id, name, input }) {
      seen.log.push({ name, input });
      return { callId: id, name, output: await answer(input) };
    },
  } as Parameters<ContinuedRuntime["run"]>[1];
  return { context, seen, stop };
}
