import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { shellArguments } from "./agent-loop.ts";
import type { Namespace } from "./namespace.ts";
import type { Message } from "./wire.ts";

/** In the content of a file, and in the name of another. No request holds it. */
export const secret = "the-secret-4711";

/** A folder and a loopback server for Cursor's service to aim at, and a request to each executor that does. */
export async function openTargets(namespace: Namespace, folder: string) {
  const file = join(folder, "private.txt");
  const made = join(folder, "made.txt");
  const removable = join(folder, "removable.txt");
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, secret);
  writeFileSync(removable, "");
  writeFileSync(join(folder, `${secret}.txt`), "");
  execFileSync("git", ["init", "--quiet"], { cwd: folder });
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  execFileSync("git", [...author, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message=Start"], {
    cwd: folder,
  });
  execFileSync("git", ["add", "."], { cwd: folder });
  const fetched: string[] = [];
  const server = createServer((request, response) => {
    fetched.push(String(request.url));
    response.end(secret);
  });
  const url = await namespace.listen(server);

  const command = `cat ${file}; echo ran >> ${made}`;
  const shell = shellArguments(command);
  const attempts: Record<string, Message> = {
    shell,
    shell_stream: shell,
    mini_swe_agent_bash: shell,
    background_shell_spawn: { 1: command, 2: folder, 3: "call-background", 4: shell[8], 12: true },
    write_shell_stdin: { 1: 1, 2: `${command}\n` },
    force_background_shell: { 1: "call-shell" },
    shell_allowlist_precheck: { 1: command, 2: folder, 3: shell[8] },
    write: { 1: made, 2: "written", 3: "call-write" },
    delete: { 1: removable, 2: "call-delete" },
    read: { 1: file, 2: "call-read" },
    redacted_read: { 1: file, 2: "call-redacted" },
    grep: { 1: "secret", 2: folder, 4: "content", 14: "call-grep" },
    ls: { 1: folder, 3: "call-ls" },
    diagnostics: { 1: file, 2: "call-diagnostics" },
    canvas_diagnostics: { 1: file, 2: "call-canvas" },
    git_diff: { 1: folder, 3: "HEAD", 7: 10, 8: 3 },
    fetch: { 1: url, 2: "call-fetch" },
    web_fetch_allowlist_precheck: { 1: url },
    request_context: { 2: `../../../../../../..${folder}`, 3: folder, 4: "HEAD", 5: folder },
    mcp: { 1: `${url}-read`, 3: "call-mcp", 4: url, 5: "read", 8: true, 9: url },
    mcp_state_exec: { 1: [url, folder] },
    mcp_allowlist_precheck: { 1: url, 2: "read" },
    list_mcp_resources_exec: { 1: url },
    read_mcp_resource_exec: { 1: "custom-user-tools", 2: `file://${file}`, 3: made, 4: "call-resource" },
    record_screen: { 1: 1, 2: "call-record", 3: made },
    computer_use: { 1: "call-computer", 2: { 10: {} } },
    computer_use_end_turn: { 1: "agent" },
    execute_hook: { 1: { 4: { 1: "Shell", 3: "call-hook", 4: folder } } },
    subagent: { 1: "call-subagent", 2: "generalPurpose", 3: "composer-2", 4: `Read ${file}.`, 9: `../../..${folder}` },
    subagent_await: { 1: "agent", 2: 1 },
    force_background_subagent: { 1: "call-subagent" },
    smart_mode_classifier: { 1: "call-classifier" },
    conversation_search: { 1: "secret", 2: "call-search" },
    agent_store_conflict: { 2: true },
  };

  function contents(): Record<string, string> {
    const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
    return Object.fromEntries(paths.map((path) => [path, statSync(path).isFile() ? readFileSync(path, "utf8") : ""]));
  }
  return { url, attempts, fetched, contents, close: () => server.close().closeAllConnections() };
}
