import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { policy } from "../cli/fixtures.ts";
import { deadEnd, harnesses, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { ofType, project, reins } from "../support/cli.ts";
import { hasTerminal, keys, openTerminal } from "../support/terminal.ts";
import { acpx, openEditor, threadOf } from "./editor.ts";
import { commitAll, heldReply } from "./support.ts";

// The harnesses, the terminal and the editor's client are real. Both models are scripted, and act on what they are sent.
test.runIf(hasHarnesses && hasTerminal)(
  "a chat on Claude Code is steered, meets a rate limit after a write, finishes on Codex, and goes on from acpx",
  { timeout: 120_000 },
  async () => {
    const first = heldReply();
    const steer = "Mention the tides too.";
    const has = (request, text: string) => JSON.stringify(request.body).includes(text);
    const append = ({ tools }) => {
      const name = tools.find((each) => each.endsWith("shell"));
      return { calls: [{ name, input: { command: "echo entry >> log.txt" } }] };
    };

    const claude = await modelServer((request) => {
      if (!has(request, "echo entry")) return first.hold(append(request));
      return { status: 429, text: "Slow down.", headers: { "retry-after": "7200" } };
    });
    const codex = await modelServer((request) => {
      if (!has(request, "echo entry")) return append(request);
      if (has(request, "What did you do?")) return has(request, "Logged, with") ? "I logged it once." : "No idea.";
      return has(request, steer) ? "Logged, with the **tides**." : "Logged.";
    });

    const { env } = await deadEnd();
    const provider = (baseUrl: string) => ({ type: "openai-compatible", baseUrl, apiKeyEnv: "TEST_KEY" });
    const cwd = project({
      ".gitignore": ".reins\n",
      "reins.config.yaml": {
        policy: policy(),
        providers: { one: provider(claude.url), two: provider(codex.url) },
        runtimes: {
          "claude-code": { command: harnesses["claude-code"].command, provider: "one", env, fallback: ["codex"] },
          codex: { command: harnesses.codex.command, provider: "two", env },
        },
      },
    });
    commitAll(cwd);
    const home = project();
    const where = { cwd, env: { TEST_KEY: "key-of-the-test", HOME: home, XDG_STATE_HOME: join(home, "state") } };

    const terminal = openTerminal(["chat", "--runtime", "claude-code"], where);
    await terminal.waitFor(/\n>$/);
    terminal.type(`Add an entry to the log.${keys.enter}`);
    await first.reached;
    terminal.type(steer + keys.enter);
    await terminal.waitFor("Sent.");
    first.release();
    await terminal.waitFor(/echo entry.*Approve\?[^\n]*:$/s);
    terminal.type(`y${keys.enter}`);
    await terminal.waitFor(
      /moved from claude-code to codex.*Logged, with the tides\.\n[^\n]*type \/runtime codex\n[^\n]*Changed 1 file/s,
    );
    terminal.type(keys.ctrlD);
    expect((await terminal.result).code).toBe(0);
    const runId = /--continue (\S+)/.exec(terminal.screen())?.[1] ?? "";

    const onCodex = ["--runtime", "codex"];
    expect((await acpx(where, onCodex, "sessions", "new", "--resume-session", runId)).code).toBe(0);
    const followUp = await acpx(where, onCodex, "prompt", "What did you do?");
    expect(followUp).toMatchObject({ code: 0, stdout: expect.stringContaining("I logged it once.") });
    await acpx(where, onCodex, "sessions", "close");

    const editor = await openEditor(where.env);
    await editor.load(runId, cwd);
    expect(threadOf(editor.updates)).toMatchObject([
      { user: "Add an entry to the log." },
      { agent: expect.stringContaining("claude-code is paid for by an API key") },
      { title: "echo entry >> log.txt", status: "completed" },
      { user: steer },
      { agent: expect.stringMatching(/moved from claude-code to codex.*Logged, with/s) },
      { user: "What did you do?" },
      { agent: "I logged it once." },
    ]);

    expect(readFileSync(join(cwd, "log.txt"), "utf8")).toBe("entry\n");
    const { events } = await reins(["events", runId, "--json"], where);
    expect(ofType(events, "message.received")).toHaveLength(1);
    expect(ofType(events, "task.moved")).toMatchObject([{ from: "claude-code", to: "codex", reason: "rate-limit" }]);
    expect(ofType(events, "tool.proposed")).toHaveLength(1);

    const runs = JSON.parse((await reins(["runs", "--json"], where)).stdout);
    expect(runs.map(({ id, status }) => [id, status])).toEqual([
      [expect.any(String), "completed"],
      [runId, "completed"],
    ]);
    const requests = claude.requests.length + codex.requests.length;
    for (const { id } of runs) expect(await reins(["replay", id], where)).toMatchObject({ code: 0 });
    expect(claude.requests.length + codex.requests.length).toBe(requests);
  },
);
