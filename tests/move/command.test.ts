import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { harnesses, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { project, reins } from "../support/cli.ts";
import { fullAuto, manifest, prompt } from "../support/host.ts";
import { limited } from "./support.ts";

/** The models whose names start with `stuck` meet a two-hour limit after their write. */
async function projectWith(stuck, config) {
  const { url } = await modelServer(({ model, results }) => {
    if (results.length === 0) return { calls: [{ name: "shell", input: { command: "echo once >> log.txt" } }] };
    return model.startsWith(stuck) ? limited() : `Finished by ${model}.`;
  });
  const cwd = project({
    "reins.config.yaml": {
      policy: fullAuto,
      providers: { scripted: { type: "openai-compatible", baseUrl: url } },
      models: { default: "scripted/first", spare: "scripted/second" },
      ...config,
    },
    "agent.yaml": manifest([prompt("task", "Log it.", { tools: ["shell"] })]),
  });
  return { cli: (...args) => reins(args, { cwd }), log: () => readFileSync(join(cwd, "log.txt"), "utf8") };
}

test("a long rate limit names the way on, and a worker elsewhere follows the move", async () => {
  const { cli, log } = await projectWith("first", { compute: "process" });

  const stopped = await cli("run", "agent.yaml", "--run-id", "case");
  const moved = await cli("resume", "case", "--model", "spare");

  expect([stopped.code, stopped.stderr]).toEqual([3, expect.stringContaining("reins resume case --runtime NAME")]);
  expect([moved.stdout, log()]).toEqual(["Finished by second.\n", "once\n"]);
  const line = "moved from scripted/first to scripted/second, as asked";
  expect(moved.stderr).toContain(`task: ${line}`);
  expect((await cli("trace", "case")).stdout).toMatch(new RegExp(`^shell [^]+\\n\\n${line} {2}\\(task\\)\\n$`));
  expect(await cli("resume", "--all", "--model", "spare")).toMatchObject({ code: 2 });
});

test.runIf(hasHarnesses)(
  "the real Claude Code meets a two-hour limit, and the real Codex finishes unasked",
  async () => {
    const runtimes = {
      "claude-code": {
        command: harnesses["claude-code"].command,
        provider: "scripted",
        model: "sonnet",
        fallback: ["codex"],
      },
      codex: { command: harnesses.codex.command, provider: "scripted", model: "gpt-6.2-sol" },
    };
    const { cli, log } = await projectWith("claude", { runtimes });

    const { stdout, stderr } = await cli("run", "agent.yaml", "--runtime", "claude-code");

    expect([stdout, log()]).toEqual(["Finished by gpt-6.2-sol.\n", "once\n"]);
    expect(stderr).toContain("moved from claude-code to codex, after a rate limit");
    expect(await cli("replay", "last")).toMatchObject({ code: 0 });
  },
);
