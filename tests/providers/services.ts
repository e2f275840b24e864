import { createHost } from "@reins/host";
import { onTestFinished, vi } from "vitest";
import { project, reins } from "../support/cli.ts";
import { fullAuto } from "../support/host.ts";
import { anthropic } from "./stand-ins/anthropic.ts";
import { chat } from "./stand-ins/chat.ts";
import * as dialects from "./stand-ins/dialects.ts";
import { google } from "./stand-ins/google.ts";
import { openai } from "./stand-ins/openai.ts";
import { apiKey, startStandIn } from "./stand-ins/server.ts";

const compatible = (model, dialect) => ({ type: "openai-compatible", model, api: (options) => chat(dialect, options) });

/** Each with the provider's type, a model, and its stand-in. */
export const services = {
  Claude: { type: "anthropic", model: "claude-sonnet-5-5", api: anthropic },
  "Claude with a thinking budget": { type: "anthropic", model: "claude-haiku-4-5", api: anthropic },
  "Claude behind a gateway": { type: "anthropic", model: "claude-opus-5-5", api: () => anthropic({ gateway: true }) },
  OpenAI: { type: "openai", model: "gpt-6.2-sol", api: openai },
  "OpenAI, unverified": { type: "openai", model: "gpt-5", api: () => openai({ verified: false, mayStream: false }) },
  Gemini: { type: "google", model: "gemini-3.8-flash", api: google },
  "Gemini by chat completions": compatible("gemini-3.8-flash", dialects.geminiCompatible),
  "Gemini on OpenRouter": compatible("google/gemini-3.8-flash", dialects.openRouterGemini),
  "Claude on OpenRouter": compatible("anthropic/claude-sonnet-5.5", dialects.openRouterClaude),
  Groq: compatible("openai/gpt-oss-120b", dialects.groq),
  Cerebras: compatible("gpt-oss-120b", dialects.cerebras),
  DeepSeek: compatible("deepseek-v4-pro", dialects.deepSeek),
  xAI: compatible("grok-4", dialects.xai),
  Mistral: compatible("magistral-medium-latest", dialects.mistral),
  Azure: compatible("gpt-5", dialects.azure),
  "llama.cpp": compatible("local-model", dialects.llamaCpp),
};
export const serviceNames = Object.keys(services);

// For tests of a reply alone. It takes any request, and sends text as the scripted model wrote it.
services["a local server"] = compatible("qwen", {});

export async function standIn(name, model, { profile = {}, api: ownApi, ...options } = {}) {
  const { type, model: modelId, api } = services[name];
  const server = await startStandIn(ownApi ?? api(options), model);
  const config = {
    providers: { vendor: { type, baseUrl: server.url, apiKeyEnv: "STAND_IN_KEY" } },
    models: { default: { id: `vendor/${modelId}`, ...profile } },
  };
  return { server, config };
}

/** A project whose default model is behind a stand-in, and the command in it. */
export async function commandOn(name, model, files, options) {
  const { server, config } = await standIn(name, model, options);
  const cwd = project({ "reins.config.yaml": config, ...files });
  const run = (...args) => reins(args, { cwd, env: { STAND_IN_KEY: apiKey } });
  const approve = async () => run("approve", JSON.parse((await run("approvals", "--json")).stdout)[0].id, "--resume");
  return { server, cwd, run, approve };
}

/** The same as a host in this process. `warnings` are those that the run recorded. */
export async function hostOn(name, model, hostOptions = {}, options = {}) {
  const { server, config } = await standIn(name, model, options);
  vi.stubEnv("STAND_IN_KEY", apiKey);
  const host = await createHost({
    store: "memory:",
    workspace: project(),
    policy: fullAuto,
    ...config,
    ...hostOptions,
  });
  onTestFinished(async () => {
    await host.close();
    vi.unstubAllEnvs();
  });
  const finish = async (started) => {
    const run = await started;
    const events = await Array.fromAsync(run.events());
    const warnings = events.filter(({ type, level }) => type === "notice" && level === "warning");
    return { ...(await run.result()), events, warnings: warnings.map(({ message }) => message) };
  };
  return {
    server,
    host,
    run: (...steps) => finish(host.run({ schemaVersion: "1.0", steps })),
    resume: (runId) => finish(host.resume(runId)),
    finish,
  };
}

export const ask = (more = {}) => ({ id: "ask", type: "prompt", prompt: "What colour is the door?", ...more });
export const call = (name, input = {}) => ({ name, input });

/** The head of a PNG of this size, which is all that a stand-in looks at. */
export function png(side) {
  const bytes = Buffer.alloc(40);
  bytes.write("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1");
  bytes.writeUInt32BE(side, 16);
  bytes.writeUInt32BE(side, 20);
  return bytes;
}
