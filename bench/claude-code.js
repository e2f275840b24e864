// Starts the benchmark's own copy of Claude Code, without Reins.
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

export const command = join(import.meta.dirname, "peers/claude-code/node_modules/.bin/claude");

/** Runs it in the workspace against the scripted server, and gives what it printed. */
export async function runClaudeCode(args, { workspace, server, env }, switches) {
  const running = promisify(execFile)(command, args, {
    cwd: workspace,
    env: {
      ...env,
      PATH: process.env.PATH,
      HOME: dirname(workspace),
      ANTHROPIC_BASE_URL: server.origin,
      ANTHROPIC_API_KEY: "scripted",
      ...switches,
    },
  });
  running.child.stdin.end();
  return (await running).stdout.trim();
}
