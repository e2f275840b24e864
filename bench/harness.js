// Claude Code makes the same reads twice over: by itself with its own tool, and under Reins with the host's.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createHost } from "../packages/host/dist/index.js";
import { startModelServer } from "../packages/testkit/dist/index.js";
import { command, runClaudeCode } from "./claude-code.js";
import { loopPrompt, readPage } from "./work.js";

/** What Reins switches off, so that the harness does no more work alone than under it. */
const leanFlags = ["--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"];
const unwanted = ["NONESSENTIAL_TRAFFIC", "AUTO_MEMORY", "ATTACHMENTS", "CLAUDE_MDS", "BACKGROUND_TASKS"];
const leanSwitches = {
  ...Object.fromEntries(unwanted.map((feature) => [`CLAUDE_CODE_DISABLE_${feature}`, "1"])),
  DISABLE_AUTOUPDATER: "1",
  ENABLE_CLAUDEAI_MCP_SERVERS: "false",
  ENABLE_TOOL_SEARCH: "false",
};

/** Times `work` in a workspace of pages, against a scripted model on loopback that asks for one page a turn. */
async function staged({ size, file }, callFor, work) {
  const workspace = join(dirname(file), "workspace");
  mkdirSync(workspace);
  const pathOf = (page) => join(workspace, `${page}.txt`);
  for (let page = 1; page <= size; page++) writeFileSync(pathOf(page), readPage({ page }));
  const server = await startModelServer(({ results }) => {
    if (results.length < size) return { calls: [callFor(pathOf(results.length + 1))] };
    const intact = results.filter(({ output }, at) => JSON.stringify(output).includes(readPage({ page: at + 1 })));
    return `${intact.length} pages`;
  });
  // The scripted server is no proxy, so nothing leaves the machine.
  const env = { HTTPS_PROXY: server.origin, HTTP_PROXY: server.origin, NO_PROXY: "127.0.0.1" };
  const start = performance.now();
  const output = await work({ workspace, server, env });
  return { output, ms: performance.now() - start };
}

export function alone(job) {
  const callFor = (path) => ({ name: "Read", input: { file_path: path } });
  return staged(job, callFor, (stage) => {
    const args = ["-p", loopPrompt, "--model", "sonnet", "--tools", "Read", "--system-prompt", "Read.", ...leanFlags];
    return runClaudeCode(args, stage, leanSwitches);
  });
}

export function governed(job) {
  const callFor = (path) => ({ name: "read", input: { path } });
  return staged(job, callFor, async ({ workspace, server, env }) => {
    const host = await createHost({
      store: `sqlite:${job.file}`,
      workspace,
      providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
      runtimes: { "claude-code": { command, env, provider: "scripted" } },
    });
    const step = { id: "task", type: "prompt", runtime: "claude-code", prompt: loopPrompt, tools: ["read"] };
    const result = await (await host.run({ schemaVersion: "1.0", steps: [step] })).result();
    await host.close();
    return result.output ?? JSON.stringify(result);
  });
}
