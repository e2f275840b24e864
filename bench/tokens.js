// What one coding task sends to Anthropic's API: from the coder, and from Claude Code as it comes.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createHost } from "../packages/host/dist/index.js";
import { startModelServer } from "../packages/testkit/dist/index.js";
import { command, runClaudeCode } from "./claude-code.js";

const request = "Fix the failing test.";

function createRepository(folder, size) {
  mkdirSync(folder);
  for (let part = 1; part < size; part++) writeFileSync(join(folder, `${part}.js`), "export const works = false;\n");
  const git = (...args) => execFileSync("git", args, { cwd: folder, stdio: "ignore" });
  git("init");
  git("add", ".");
  git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-m", "Start");
}

/** The pieces of a request in the order that the provider caches them. A cache marker is no part of the prefix. */
function piecesOf({ tools, system, messages }) {
  const blocks = messages.flatMap(({ role, content }) => {
    const list = typeof content === "string" ? [{ type: "text", text: content }] : content;
    return list.map((block) => [role, block]);
  });
  const canonical = (_key, value) => {
    if (value?.constructor !== Object) return value;
    const entries = Object.entries(value).filter(([key]) => key !== "cache_control");
    return value.type === "text" ? value.text : Object.fromEntries(entries);
  };
  return [tools, system, ...blocks].map((piece) => JSON.stringify(piece, canonical));
}

export function figuresOf(bodies) {
  const requests = bodies.map(piecesOf);
  const keepsPrefix = (pieces, at) => at === 0 || requests[at - 1].every((piece, index) => piece === pieces[index]);
  return {
    firstRequest: Buffer.byteLength(requests[0].join("")),
    brokenPrefixes: requests.filter((pieces, at) => !keepsPrefix(pieces, at)).length,
  };
}

/** The scripted model reads, edits and runs a command in turn. `calls` gives those three in the subject's words. */
async function staged({ size, file }, calls, work) {
  const workspace = join(dirname(file), "workspace");
  createRepository(workspace, size);
  const server = await startModelServer(({ results }) => {
    const done = results.length;
    if (done === size - 1) return "Fixed.";
    const path = join(workspace, `${Math.floor(done / 3) + 1}.js`);
    return { calls: [calls(path)[done % 3]] };
  });
  // The scripted server is no proxy, so nothing leaves the machine.
  const env = { HTTPS_PROXY: server.origin, HTTP_PROXY: server.origin, NO_PROXY: "127.0.0.1" };
  const output = await work({ workspace, server, env });

  const bodies = server.requests.filter(({ tools }) => tools.length > 0).map(({ body }) => body);
  if (bodies.length !== size) throw new Error(`It took ${bodies.length} turns.`);
  if (!readFileSync(join(workspace, "1.js"), "utf8").includes("true")) throw new Error("It made no edit.");
  return { output, ...figuresOf(bodies) };
}

export function claudeCode(job) {
  const calls = (path) => [
    { name: "Read", input: { file_path: path } },
    { name: "Edit", input: { file_path: path, old_string: "false", new_string: "true" } },
    { name: "Bash", input: { command: `cat ${path}` } },
  ];
  return staged(job, calls, (stage) => {
    const args = ["-p", request, "--model", "sonnet", "--allowedTools", "Edit", "Bash(cat *)"];
    return runClaudeCode(args, stage, { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" });
  });
}

/** Under the default policy each edit and command suspends the run, and a new host resumes it. */
function coderOn(runtime, job) {
  const calls = (path) => [
    { name: "read", input: { path } },
    { name: "edit", input: { path, old: "false", new: "true" } },
    { name: "shell", input: { command: `cat ${path}` } },
  ];
  return staged(job, calls, async ({ workspace, server, env }) => {
    const options = {
      store: `sqlite:${job.file}`,
      workspace,
      providers: { scripted: { type: "anthropic", baseUrl: server.url, apiKeyEnv: "SCRIPTED_KEY" } },
      models: { default: "scripted/claude-sonnet-4-5" },
      runtimes: { "claude-code": { command, env, provider: "scripted" } },
    };
    process.env.SCRIPTED_KEY = "scripted";

    let host = await createHost(options);
    let result = await (await host.ask(request, { runtime })).result();
    while (result.status === "suspended" && result.reason === "approval") {
      await host.close();
      host = await createHost(options);
      await host.approve(result.approvals[0].id);
      result = await (await host.resume(result.runId)).result();
    }
    await host.close();
    return result.output ?? JSON.stringify(result);
  });
}

export const coder = (job) => coderOn("native", job);
export const coderOnClaudeCode = (job) => coderOn("claude-code", job);
