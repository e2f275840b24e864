/**
 * The program in which Cursor's SDK runs. Its argument is the SDK's entry file. It may read no other file of Reins, so
 * it imports only types from them.
 */
import fs from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import type * as Sdk from "@cursor/sdk";
import type { CallResult, FromSdk, RunRequest, SdkFailure, ToSdk } from "./messages.ts";

const request = Promise.withResolvers<RunRequest>();
const waitingCalls = new Map<number, (result: CallResult) => void>();
let callCount = 0;

function send(message: FromSdk): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

function receive(line: string): void {
  const message: ToSdk = JSON.parse(line);
  if (message.type === "run") {
    request.resolve(message);
  } else {
    waitingCalls.get(message.id)?.(message.result);
    waitingCalls.delete(message.id);
  }
}

/** A tool whose calls are sent to the host, and answered from there. */
function customTool({ name, description, inputSchema }: RunRequest["tools"][number]): Sdk.SDKCustomTool {
  return {
    description,
    inputSchema,
    execute: (input, { toolCallId }) =>
      new Promise<CallResult>((resolve) => {
        const id = callCount++;
        waitingCalls.set(id, resolve);
        send({ type: "call", id, name, input, callId: toolCallId });
      }),
  };
}

function onDelta({ update }: { update: Sdk.InteractionUpdate }): void {
  if (update.type === "text-delta") send({ type: "text", text: update.text });
  if (update.type === "model-call-completed") send({ type: "replied", usage: update.usage });
  if (update.type === "turn-ended") send({ type: "turn-ended", usage: update.usage });
}

async function runAgent(sdk: typeof Sdk): Promise<FromSdk> {
  send({ type: "catalog", models: await sdk.Cursor.models.list() });
  const { model, message, tools } = await request.promise;
  const agent = await sdk.Agent.create({
    model,
    // Custom tools are reached through `mcp`. This list is only a request to the service.
    tools: tools.length > 0 ? ["mcp"] : [],
    local: {
      cwd: process.cwd(),
      // Its file tools get an empty tree in memory, and its shell and git are switched off.
      fs: sdk.emptyFs(),
      settingSources: [],
      // The engine retries, and records that it does.
      enableAgentRetries: false,
      customTools: Object.fromEntries(tools.map((tool) => [tool.name, customTool(tool)])),
    },
  });
  const run = await agent.send(message, { onDelta });
  const { status, error } = await run.wait();
  if (status === "finished") return { type: "finished" };
  return { type: "failed", failure: error ?? { message: `The run was ${status}.` } };
}

function failureOf(error: unknown): SdkFailure {
  const { name, message = String(error), code, status, retryAfterMs }: Partial<SdkFailure> = Object(error);
  return { name, message, code, status, retryAfterMs };
}

/** The SDK searches the folders above it with `existsSync`, which throws where the permission model forbids a read. */
function hideForbiddenPaths(): void {
  const exists = fs.existsSync;
  fs.existsSync = (path) => {
    try {
      return exists(path);
    } catch {
      return false;
    }
  };
}

/** No option of the SDK switches its fetch executor off, and the permission model does not cover the network. */
function limitFetchTo(gatewayUrl: string): void {
  const unlimited = globalThis.fetch;
  globalThis.fetch = async (input, init) => {
    const { href } = new URL(input instanceof Request ? input.url : input);
    if (!href.startsWith(gatewayUrl)) throw new Error("Only Cursor's service may be reached from here.");
    return unlimited(input, { ...init, redirect: "error" });
  };
}

if (import.meta.main) {
  hideForbiddenPaths();
  limitFetchTo(`${process.env.CURSOR_BACKEND_URL}/`);
  const entry = process.argv[2] ?? "";
  // An SDK that cannot be loaded ends this process, so that it is not taken for a failure of the service.
  const sdk: typeof Sdk = createRequire(entry)(entry);
  createInterface({ input: process.stdin }).on("line", receive);
  runAgent(sdk).then(send, (error) => send({ type: "failed", failure: failureOf(error) }));
}
