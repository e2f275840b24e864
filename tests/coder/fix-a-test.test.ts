// From a repository with a failing test and no file of Reins to a passing one, on each runtime. The model is scripted.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { deadEnd, harnesses, harnessNames, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { ofType, project, reins } from "../support/cli.ts";
import { git, repositoryWith } from "./support.ts";

const testCommand = "node test/sum.test.js";
const shell = { name: "shell", input: { command: testCommand } };
const edit = (old, replacement) => ({ name: "edit", input: { path: "src/sum.js", old, new: replacement } });
const tasks = {
  "Fix the failing test.": [shell, edit("a - b", "a + b"), shell],
  "Swap the operands.": [edit("a + b", "b + a"), shell],
};

/** Makes the next call of its task. A harness may get earlier results as text, so they are counted in all that it sent. */
function script({ messages, tools }) {
  const sent = JSON.stringify(messages);
  const [, calls] = Object.entries(tasks).find(([request]) => sent.includes(request));
  const results = sent.match(/Exit code \d+|Edited src\/sum\.js/g) ?? [];
  const next = calls[results.length];
  if (!next) return results.join(", ");
  return { calls: [{ ...next, name: tools.find((name) => name.endsWith(next.name)) }] };
}

async function setUp() {
  const root = repositoryWith();
  const [server, proxy] = await Promise.all([modelServer(script), deadEnd()]);
  const runtimes = harnessNames.map((name) => [
    name,
    { command: harnesses[name].command, provider: "scripted", env: proxy.env },
  ]);
  const outside = project({
    "reins.config.yaml": {
      workspace: root,
      providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
      models: { default: "scripted/model" },
      runtimes: Object.fromEntries(runtimes),
    },
  });
  const options = { cwd: root, env: { XDG_STATE_HOME: project() } };
  const run = (...args) => reins([...args, "--config", join(outside, "reins.config.yaml"), "--json"], options);
  return { root, run, requests: server.requests };
}

describe.each(["native", ...harnessNames])("on %s", (runtime) => {
  test.runIf(runtime === "native" || hasHarnesses)(
    'ask fixes a test with two answers of "always", and the next task takes none',
    async () => {
      const { root, run, requests } = await setUp();
      const passes = () => spawnSync(process.execPath, ["test/sum.test.js"], { cwd: root }).status === 0;
      expect(passes()).toBe(false);

      let attempt = await run("ask", "Fix the failing test.", "--runtime", runtime);
      for (const tool of ["shell", "edit"]) {
        expect(attempt.code, attempt.stderr).toBe(3);
        const [{ approval }] = ofType(attempt.events, "approval.requested");
        expect(approval.tool).toBe(tool);
        attempt = await run("approve", approval.id, "--always", "--resume");
      }
      expect(attempt.events.at(-1)).toMatchObject({ output: "Exit code 1, Edited src/sum.js, Exit code 0" });
      expect(passes()).toBe(true);

      const next = await run("ask", "Swap the operands.", "--runtime", runtime);
      expect(next.events.at(-1)).toMatchObject({ output: "Edited src/sum.js, Exit code 0" });
      expect(ofType(next.events, "task.started")).toMatchObject([{ runtime }]);
      expect(git(root, "status", "--porcelain", "--ignored")).toBe(" M src/sum.js\n");

      for (const { instructions } of requests) {
        expect(instructions).toContain(`The folder: "${root}"`);
        expect(instructions).toMatch(/The network is off.*on the branch "trunk"/s);
      }
    },
    120_000,
  );
});
