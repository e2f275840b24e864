import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { command, ofType, project, reins, repository } from "../support/cli.ts";
import { manifest, modelServer, policy, prompt, setUp } from "./fixtures.ts";

const researchBrief = `schemaVersion: "1.0"
name: research-brief
variables:
  topic: { type: string }
  researchNotes: { type: string }
  briefDraft: { type: string }
steps:
  - { id: research, type: prompt, prompt: "Research {{ topic }} and return concise notes.", outputVariable: researchNotes }
  - { id: draft, type: prompt, prompt: "Draft a brief using these notes: {{ researchNotes }}", outputVariable: briefDraft }
`;

test.for(["openai-compatible", "anthropic", "openai", "google"])("a manifest runs through %s", async (type) => {
  const server = await modelServer(({ prompt }) => `<${prompt}>`);
  const cwd = project({
    "agent.yaml": researchBrief,
    "reins.config.yaml": {
      providers: { local: { type, baseUrl: server.url, apiKeyEnv: "LOCAL_KEY" } },
      models: { default: "local/test" },
    },
  });
  const result = await reins(["run", "agent.yaml", "--var", "topic=tides"], { cwd, env: { LOCAL_KEY: "test-key" } });

  expect(result).toMatchObject({
    code: 0,
    stdout: "<Draft a brief using these notes: <Research tides and return concise notes.>>\n",
  });
  expect(result.stderr).toMatch(
    /▸ research\n[\s\S]*✓ research \(.*\n▸ draft\n✓ draft[\s\S]*completed \(.* tokens\)\n$/,
  );
});

test("the example runs with no key, says that its model is scripted, and leaves no file", async () => {
  const example = join(repository, "examples/research-brief");
  const before = readdirSync(example);
  const cwd = project();
  const args = /bin\/reins.js (.*)/.exec(readFileSync(join(example, "README.md"), "utf8"))[1].split(" ");
  const inRepository = args.map((arg: string) => (arg.startsWith("examples/") ? join(repository, arg) : arg));
  const { code, stdout, stderr } = await reins(inRepository, { cwd });

  expect(stderr).toContain("(scripted: ");
  expect([code, stdout.trim() !== ""]).toEqual([0, true]);
  expect([readdirSync(cwd), readdirSync(example)]).toEqual([[], before]);
});

test("--var is parsed by type and overrides --vars, and a run manifest supplies values too", async () => {
  const variables = { n: { type: "number" }, text: { type: "string" } };
  const { run } = await setUp(
    {
      "a.yaml": { ...manifest(prompt("a", "{{ n }} {{ text }}")), variables },
      "vars.yaml": "n: 1\ntext: from the file\n",
      "r.yaml": { schemaVersion: "1.0", agent: { ref: "a.yaml" }, variables: [{ key: "n", value: 7 }] },
    },
    ({ prompt }) => prompt,
  );
  expect((await run("run", "a.yaml", "--vars", "vars.yaml", "--var", "n=2")).stdout).toBe("2 from the file\n");
  expect((await run("run", "r.yaml", "--var", "text=a=b")).stdout).toBe("7 a=b\n");
  expect(await run("run", "a.yaml", "--vars", "vars.yaml", "--var", "n=two")).toMatchObject({ code: 2, stdout: "" });
});

test("with --json, standard output is events alone, whatever the configuration logs", async () => {
  const cwd = project({
    "a.yaml": manifest(prompt("a")),
    "reins.config.ts": `import { scriptedModel } from "@reins/testkit";
      import { createHost } from "@reins/host";
      import { z } from "zod";
      console.log("noise", typeof createHost, z.string().parse("ok"));
      export default { models: { default: scriptedModel(["hello"]) } };`,
  });
  const { code, stdout, stderr, events } = await reins(["run", "a.yaml", "--json"], { cwd });
  expect([code, stderr]).toEqual([0, "noise function ok\n"]);
  expect(events).toHaveLength(stdout.trimEnd().split("\n").length);
  expect(ofType(events, "text.delta").map(({ text }) => text)).toEqual(["hel", "lo"]);
  expect(events.at(-1)).toMatchObject({ type: "run.completed", output: "hello" });
});

test("a failed run exits 1, and its error reaches the log with nothing live in it", async () => {
  const { run } = await setUp({ "a.yaml": manifest(prompt("a")) }, [{ status: 400, text: "bad \x1b[2J request" }]);
  const { code, stdout, stderr } = await run("run", "a.yaml");
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/failed .*bad .* request/);
  expect(stderr).not.toContain("\x1b");
});

test("a large result reaches a slow pipe whole and exact, and a closed pipe is no error", async () => {
  const text = `\x1b[31m\r\n${"é".repeat(500_000)}\n`;
  const { cwd } = await setUp({ "a.yaml": manifest(prompt("a")) }, [{ text, usage: { outputTokens: 1 } }]);
  const piped = (reader: string, ...args: string[]) =>
    reins(args, { cwd, command: ["bash", "-c", `set -o pipefail; "$@" | ${reader}`, "bash", ...command] });

  expect((await piped("(sleep 1; cat)", "run", "a.yaml", "--run-id", "r1")).stdout === text).toBe(true);
  expect(await piped("head -c 1", "events", "r1", "--json")).toMatchObject({ code: 0, stdout: "{", stderr: "" });
});

test("the command exits even if an Action's module keeps a timer running", async () => {
  const files = { "a.yaml": manifest(prompt("a")), "actions.mjs": "setInterval(() => {}, 1000); export default [];" };
  const { run } = await setUp(files, ["done"], { actions: "./actions.mjs" });
  expect(await run("run", "a.yaml")).toMatchObject({ code: 0, stdout: "done\n" });
});

test("an exhausted budget suspends the run, and a higher one continues it", async () => {
  const steps = [prompt("a", "a", { outputVariable: "a" }), prompt("b", "{{ a }}")];
  const reply = { text: "ok", usage: { inputTokens: 50_000, outputTokens: 1 } };
  const { run } = await setUp({ "a.yaml": manifest(...steps) }, [reply]);
  const first = await run("run", "a.yaml", "--run-id", "r1", "--max-total-tokens", "40000");
  expect(first).toMatchObject({ code: 3, stderr: expect.stringContaining("--max-total-tokens") });
  expect(await run("resume", "r1", "--max-total-tokens", "900000")).toMatchObject({ code: 0, stdout: "ok\n" });
});

test("a dry run reports a write and the approval that it would need, and changes nothing", async () => {
  const step = { id: "save", type: "tool", tool: "write", input: { path: "out.txt", content: "hello" } };
  const { run, cwd } = await setUp({ "a.yaml": manifest(step), "p.yaml": policy() });
  const { code, stdout } = await run("run", "a.yaml", "--dry-run", "--policy", "p.yaml");
  expect(JSON.parse(stdout)).toMatchObject({ changes: [{ tool: "write" }], approvals: [{ tool: "write" }] });
  expect([code, existsSync(join(cwd, "out.txt"))]).toEqual([0, false]);
});

test("an Expert runs by key or by file, and --continue carries its conversation on", async () => {
  const { run, server } = await setUp(
    {
      "reins.toml": '[experts.poet]\ninstruction = "Rhyme."\n',
      "critic.md": "---\nname: critic\ndescription: Finds fault.\n---\nFind fault.\n",
    },
    ({ turn }) => `turn ${turn}`,
  );
  expect(await run("run", "poet", "first", "--run-id", "r1")).toMatchObject({ code: 0, stdout: "turn 1\n" });
  expect((await run("run", "poet", "second", "--continue", "r1")).stdout).toBe("turn 2\n");
  expect((await run("run", "critic.md", "third", "--model", "local/other")).code).toBe(0);
  expect(server.requests.at(-1)).toMatchObject({
    model: "other",
    instructions: expect.stringContaining("Find fault."),
  });
  const refused = await run("run", "poet", "fourth", "--runtime", "cursor");
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("native") });
});

test("init writes a project that validates, runs once it has a model, and keeps its store out of git", async () => {
  const cwd = project({ ".gitignore": "build" });
  expect((await reins(["init"], { cwd })).code).toBe(0);
  expect((await reins(["validate", "agent.yaml", "policy.yaml", "reins.config.yaml"], { cwd })).code).toBe(0);
  const keyless = await reins(["run", "agent.yaml"], { cwd });
  expect(keyless).toMatchObject({ code: 2, stderr: expect.stringContaining("ANTHROPIC_API_KEY") });

  const server = await modelServer(["a brief"]);
  const config = join(cwd, "reins.config.yaml");
  writeFileSync(
    config,
    `${readFileSync(config, "utf8")}providers: { anthropic: { type: anthropic, baseUrl: "${server.url}" } }`,
  );
  const result = await reins(["run", "agent.yaml"], { cwd, env: { ANTHROPIC_API_KEY: "test-key" } });
  expect(result).toMatchObject({ code: 0, stdout: "a brief\n" });
  execFileSync("git", ["init", "-q"], { cwd });
  expect(execFileSync("git", ["check-ignore", "build", ".reins"], { cwd }).toString()).toBe("build\n.reins\n");
});

test("init overwrites nothing, and adds no second configuration", async () => {
  const files = { "agent.yaml": "mine", "reins.config.ts": "mine too", ".gitignore": ".reins\r\n" };
  const cwd = project(files);
  const { code, stderr } = await reins(["init"], { cwd });
  expect(code).toBe(0);
  expect(stderr).toContain("policy.yaml has no effect unless reins.config.ts names it");
  expect(stderr).not.toContain("topic=tides");
  for (const [name, content] of Object.entries(files)) expect(readFileSync(join(cwd, name), "utf8")).toBe(content);
  expect(readdirSync(cwd).sort()).toEqual([...Object.keys(files), ".reins", "policy.yaml"].sort());
});
