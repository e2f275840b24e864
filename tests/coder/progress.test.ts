import { expect, test } from "vitest";
import { modelServer } from "../runtimes/support.ts";
import { project, reins } from "../support/cli.ts";
import { fullAuto } from "../support/host.ts";
import { repositoryWith } from "./support.ts";

const call = (name, input) => ({ calls: [{ name, input }] });

test("an edit shows as a small diff, a failing command as failing, and the end says what changed and cost", async () => {
  const usage = { inputTokens: 1000, outputTokens: 0 };
  const around = (line) => `export function sum(a, b) {\n${line}\n}`;
  const fix = { old: around("  return a - b;"), new: around("  return a + b;") };
  const replies = [
    call("shell", { command: "seq 9; printf 'bad \\033[2J\\n' >&2; exit 7" }),
    call("edit", { path: "src/sum.js", old: "a * b", new: "never made" }),
    call("edit", { path: "src/sum.js", edits: [fix, { old: "sum(", new: "add(" }] }),
    call("write", { path: "long.txt", content: `${"x".repeat(5000)}\n${"line\n".repeat(99)}` }),
    call("shell", { command: "echo quiet; touch made.txt" }),
    { calls: ["a", "b"].map((name) => ({ name: "write", input: { path: name, content: `in ${name}` } })) },
    { text: "Done." },
  ];
  const { url } = await modelServer(replies.map((reply) => ({ ...reply, usage })));
  const models = { default: { id: "local/scripted", price: { input: 2, output: 8 } } };
  const providers = { local: { type: "openai-compatible", baseUrl: url } };
  const root = repositoryWith({
    "src/sum.js": `${around("  return a - b;")}\n`,
    "reins.config.yaml": { providers, models, policy: fullAuto },
  });

  const { code, stderr } = await reins(["ask", "Fix it.", "--run-id", "fix"], { cwd: root });
  expect(code, stderr).toBe(0);
  const shown = stderr.replaceAll("  coder: ", "");
  expect(shown).toContain("exit 7\n  ✗ failed with exit code 7\n  │ 6\n  │ 7\n  │ 8\n  │ 9\n  │ bad \\u001b[2J\n");
  expect(shown).not.toContain("never made");
  expect(shown).toContain(
    "edit src/sum.js\n  -  return a - b;\n  +  return a + b;\n  -sum(\n  +add(\nwrite long.txt\n",
  );
  expect(shown).toContain(`  +${"x".repeat(160)}…\n${"  +line\n".repeat(7)}  … and 92 more lines\n`);
  expect(shown).toContain("shell $ echo quiet; touch made.txt\n  added made.txt\n");
  expect(shown).toMatch(/write a\n {2}\+in a\nwrite b\n {2}\+in b\n✓/);
  expect(shown).toMatch(/7,000 tokens, \$0\.0140\)\nChanged 5 files.*`reins diff fix`.*`reins undo fix`/);

  const listed = /^RUN .* COST +NAME\nfix +completed .* 7,000 tokens, \$0\.0140 +coder\n$/;
  expect((await reins(["runs"], { cwd: root })).stdout).toMatch(listed);
  const elsewhere = project({ "run.jsonl": (await reins(["export", "fix"], { cwd: root })).stdout });
  await reins(["import", "run.jsonl"], { cwd: elsewhere });
  expect((await reins(["runs"], { cwd: elsewhere })).stdout).toMatch(listed);
});
