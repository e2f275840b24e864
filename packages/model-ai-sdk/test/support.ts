import { textMessage } from "@reins/core";
import { startModelServer } from "@reins/testkit";
import { onTestFinished } from "vitest";
import { defaultModels, providerModel } from "../src/index.ts";

export const types = ["anthropic", "openai", "google", "openai-compatible"];
export const apiKey = "secret-key-1234";
export const lookup = {
  name: "lookup",
  description: "Finds a word.",
  inputSchema: { type: "object", properties: { word: { type: "string" } } },
};
export const question = textMessage("user", "What is a tide?");

export function ask(model, request = {}, options = {}) {
  return model.call(
    { instructions: "Be brief.", messages: [question], tools: [], ...request },
    { signal: new AbortController().signal, idleMs: 20_000, onText() {}, ...options },
  );
}

/** A real provider package, talking to a scripted server. */
export async function serve(type, script, { modelId, reasoning, ...provider } = {}) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  const id = modelId ?? defaultModels[type]?.balanced ?? "qwen";
  const settings = { name: "work", type, baseUrl: server.url, apiKey, apiKeyEnv: "WORK_KEY", ...provider };
  return { model: providerModel(settings, id, { reasoning }), requests: server.requests, server };
}

export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error("The call succeeded.")),
    (error) => error,
  );
}
