// The workflow of docs/guides/ci.md. Its shell steps run as they are written; its actions are played by this file.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { startModelServer } from "@reins/testkit";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { command, project, reins, repository } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { needs } from "../support/services.ts";

const example = join(repository, "examples/pull-request");
const workflowFile = join(example, ".github/workflows/agent.yml");
const workflow = parse(readFileSync(workflowFile, "utf8"));
const scripts = Object.values(workflow.jobs).flatMap(({ steps }) => steps.flatMap(({ run }) => run ?? []));

const PATH = [process.env.PATH, join(repository, ".ci/tools/bin")].join(delimiter);
const actionlint = (...args) => spawnSync("actionlint", args, { cwd: repository, env: { PATH }, encoding: "utf8" });

const key = "the-key-of-the-repository";
const title = `Fix "it" $(touch ran) \`touch ran\`; {{ changes }} '`;
const expressions = { "secrets.ANTHROPIC_API_KEY": key, "github.event.pull_request.title": title };

function git(cwd, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" });
}

async function repositoryWith(script, settings = {}) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  const origin = project({ "docs.md": "The port is 3000.\n" });
  cpSync(example, origin, { recursive: true });
  const config = parse(readFileSync(join(example, "reins.config.yaml"), "utf8"));
  const providers = { anthropic: { type: "anthropic", baseUrl: server.url, apiKeyEnv: "ANTHROPIC_API_KEY" } };
  writeFileSync(join(origin, "reins.config.yaml"), JSON.stringify({ ...config, providers, ...settings }));
  git(origin, "init");
  git(origin, "add", ".");
  git(origin, "commit", "-m", "Start");
  return { origin, server };
}

/** Runs a job on a machine of its own, which is gone afterwards. `artifacts` is all that jobs share. */
async function runJob(name, origin, artifacts) {
  const launcher = `#!/bin/sh\nexec ${command.map((word) => `'${word}'`).join(" ")} "$@"\n`;
  const machine = project({ "bin/reins": launcher, "temp/output": "", "temp/summary": "" });
  chmodSync(join(machine, "bin/reins"), 0o755);
  const cwd = join(machine, `checkout of ${name}`);
  const temp = join(machine, "temp");
  const runner = {
    PATH: [join(machine, "bin"), PATH].join(delimiter),
    XDG_STATE_HOME: join(machine, "state"),
    RUNNER_TEMP: temp,
    GITHUB_OUTPUT: join(temp, "output"),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
  };
  const fill = (text) =>
    text.replace(/\$\{\{ (.*?) \}\}/g, (_, name) => ({ ...expressions, "runner.temp": temp })[name]);

  let result = { code: 0, stdout: "", stderr: "" };
  for (const step of workflow.jobs[name].steps) {
    const action = step.uses?.split("@")[0];
    if (action === "actions/checkout") git(machine, "clone", "--depth=1", `file://${origin}`, cwd);
    if (action === "actions/download-artifact")
      cpSync(join(artifacts, step.with.name), fill(step.with.path), { recursive: true });
    if (action === "actions/upload-artifact") {
      const file = fill(step.with.path);
      cpSync(file, join(artifacts, step.with.name, file.split("/").at(-1)));
    }
    if (!step.run || step.name === "Install Reins") continue;

    const env = Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, fill(value)]));
    const bash = ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run];
    result = await reins(bash, { command: ["bash"], cwd, env: { ...runner, ...env } });
    if (result.code !== 0) break;
  }

  const output = readFileSync(runner.GITHUB_OUTPUT, "utf8");
  const summary = readFileSync(runner.GITHUB_STEP_SUMMARY, "utf8");
  const ranTitle = existsSync(join(cwd, "ran"));
  rmSync(machine, { recursive: true });
  return { ...result, output, summary, ranTitle };
}

test.runIf(needs("actionlint", actionlint("-version").status === 0))("the workflows pass actionlint", () => {
  const own = [".github/workflows/ci.yml", ".github/workflows/release.yml"];
  expect(actionlint(workflowFile, ...own)).toMatchObject({ status: 0, stdout: "" });
});

test("no script holds an expression, forks get no job, and the guide shows the workflow's own commands", () => {
  expect(scripts.filter((script) => script.includes("${{"))).toEqual([]);
  expect(workflow).toMatchObject({ on: "pull_request", permissions: { contents: "read" } });
  expect(workflow.jobs.start.if).toContain("head.repo.full_name == github.repository");
  expect(workflow.jobs.finish.needs).toBe("start");
  const shown = codeBlocks("docs/guides/ci.md").flatMap(({ code }) => code.trim().split("\n"));
  for (const line of shown) expect(scripts.join("\n")).toContain(line);
});

test("the second job, in another checkout, finishes the run with the files that the first changed", async () => {
  const correct = [
    { calls: [{ name: "edit", input: { path: "docs.md", old: "3000", new: "8080" } }] },
    "Corrected the port.\n::error::Not a command.\n# Not a heading",
  ];
  const log = [
    { calls: [{ name: "read", input: { path: "docs.md" } }] },
    { calls: [{ name: "write", input: { path: "CHANGELOG.md", content: "The port is right.\n" } }] },
    "Logged.",
  ];
  const replies = [...correct, ...log];
  const { origin, server } = await repositoryWith(() => replies.shift());
  const artifacts = project();

  const first = await runJob("start", origin, artifacts);
  expect(first, first.stdout + first.stderr).toMatchObject({ code: 0, output: "waits=true\n", ranTitle: false });
  expect(server.requests[0].prompt).toContain(title);
  expect(first.stdout).toMatch(/^::stop-commands::(\S+)\n.*Not a command.*\n::\1::\n$/s);
  expect(first.summary).toMatch(/Keep these changes\?.*\+The port is 8080/s);
  expect(first.summary.split("\n").filter((line) => line && !line.startsWith("    "))).toEqual([]);
  expect(readFileSync(join(artifacts, "run/run.jsonl"), "utf8")).not.toContain(key);

  const second = await runJob("finish", origin, artifacts);
  expect(second, second.stdout + second.stderr).toMatchObject({ code: 0 });
  expect(server.requests).toHaveLength(5);
  expect(JSON.stringify(server.requests[3].messages.at(-1))).toContain("The port is 8080.");

  git(origin, "apply", join(artifacts, "changes/changes.patch"));
  expect(readFileSync(join(origin, "docs.md"), "utf8")).toBe("The port is 8080.\n");
  expect(readFileSync(join(origin, "CHANGELOG.md"), "utf8")).toBe("The port is right.\n");
});

test("a run that waits for its budget fails the first job, and asks no reviewer", async () => {
  const reading = { calls: [{ name: "read", input: { path: "docs.md" } }] };
  const { origin } = await repositoryWith(() => reading, { limits: { maxTotalTokens: 1 } });
  expect(await runJob("start", origin, project())).toMatchObject({ code: 3, output: "" });
});
