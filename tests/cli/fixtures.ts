import { type Script, startModelServer } from "@reins/testkit";
import { onTestFinished } from "vitest";
import { project, reins, start } from "../support/cli.ts";

export const manifest = (...steps: object[]) => ({ schemaVersion: "1.0", name: "test", steps });
export const prompt = (id: string, text = id, more = {}) => ({ id, type: "prompt", prompt: text, ...more });
export const gate = (id: string, more = {}) => ({ id, type: "approval", prompt: `Go on with ${id}?`, ...more });

export const policy = (runtime = {}) => ({
  version: 1,
  model: { class: "balanced", reasoning: "medium" },
  runtime: {
    filesystem: "workspace-write",
    approval: "manual",
    network_access: false,
    tools: ["read", "write", "shell"],
    ...runtime,
  },
  safety: { protected_paths: [".env"], dangerous_shell_commands: { ask: ["git push*"] } },
  targets: {},
});

export async function modelServer(script: Script) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  return server;
}

/** A project whose default model is a scripted server on loopback. */
export async function setUp(files: Parameters<typeof project>[0], script: Script = ["done"], config = {}) {
  const server = await modelServer(script);
  const providers = { local: { type: "openai-compatible", baseUrl: server.url } };
  const cwd = project({ "reins.config.yaml": { providers, models: { default: "local/test" }, ...config }, ...files });
  const run = (...args: string[]) => reins(args, { cwd });
  return {
    cwd,
    server,
    run,
    json: async (...args: string[]) => JSON.parse((await run(...args, "--json")).stdout),
    begin: (...args: string[]) => start(args, { cwd }),
  };
}

/** A script whose first request never ends. `reached` resolves when that request arrives. */
export function stallsOnce(reply = "done") {
  const { promise: reached, resolve } = Promise.withResolvers<void>();
  let calls = 0;
  const script = () => {
    resolve();
    return calls++ === 0 ? { text: "stale", delayMs: 600_000 } : reply;
  };
  return { script, reached };
}
