import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { connect } from "../src/index.ts";

export const here = (path) => join(import.meta.dirname, path);
export const reference = (name) => here(`../node_modules/@modelcontextprotocol/${name}/dist/index.js`);
export const awkward = (...flags) => ({
  command: process.execPath,
  args: [here("fixtures/awkward-server.mjs"), ...flags],
});
export const patiently = { timeout: 20_000 };

export function folder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "reins-mcp-")));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export async function open(config, setup = {}) {
  const cwd = folder();
  const connection = await connect("tracker", config, { cwd, env: { PATH: process.env.PATH }, ...setup });
  onTestFinished(() => connection.close());
  const run = (name, input = {}, signal = new AbortController().signal) =>
    connection.tools.find(({ remoteName }) => remoteName === name).run(input, { signal });
  return { ...connection, connection, cwd, run, call: async (...args) => (await run(...args)).output };
}

export async function startHost(request) {
  const args = ["--conditions=@reins/source", here("fixtures/host.ts"), JSON.stringify(request)];
  const host = spawn(process.execPath, args, { cwd: folder(), stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void host.kill("SIGKILL"));
  const exited = once(host, "exit");
  const [line] = await once(host.stdout, "data");
  return { host, exited, outputs: JSON.parse(line) };
}

export function isRunning(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).includes("Z");
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}
