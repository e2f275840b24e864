// Each test does what a message says, and sees that it helps.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manifest, policy, prompt, setUp } from "../cli/fixtures.ts";

/** The arguments of the `reins` command that a message gives. */
const commandIn = (text, name) => new RegExp(`reins (${name} [^\`\n]*)`).exec(text)[1].split(" ");

test("--continue on a run that is not complete leads to a conversation", async () => {
  const model = ({ prompt: asked, results }) =>
    asked === "Write." && results.length === 0
      ? { calls: [{ name: "write", input: { path: "a", content: "" } }] }
      : "Done.";
  const { run } = await setUp({ "reins.toml": '[experts.scribe]\ninstruction = "Help."\ntools = ["write"]' }, model);
  for (const id of ["waits", "gone"]) await run("run", "scribe", "Write.", "--run-id", id);
  await run("cancel", "gone");

  for (const id of ["gone", "waits"]) {
    expect(await run("run", "scribe", "And?", "--continue", id)).toMatchObject({ code: 0, stdout: "Done.\n" });
  }

  const [, latest] = /--continue (\w+)/.exec((await run("resume", "waits")).stderr);
  expect(await run("run", "scribe", "And?", "--continue", latest)).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect((await run("conversation", "last")).stdout).toMatch(/^Run waits cancelled\nuser:\n {2}Write\..*not run/s);
});

const twoSteps = { "a.yaml": manifest(prompt("first"), prompt("second", "{{ x }}")) };
twoSteps["a.yaml"].steps[0].outputVariable = "x";
const costly = [{ text: "Done.", usage: { inputTokens: 100, outputTokens: 100 } }];

test("a run's own budget is lifted by the flag that is printed", async () => {
  const { run } = await setUp(twoSteps, costly);
  const { stderr } = await run("run", "a.yaml", "--max-total-tokens", "50");
  expect(stderr).not.toContain("host");
  expect((await run(...commandIn(stderr.replace("HIGHER", "1000"), "resume"))).code).toBe(0);
});

test("the host's budget is lifted in its configuration, and no flag is suggested", async () => {
  const { run, cwd } = await setUp(twoSteps, costly, { limits: { maxTotalTokens: 50 } });
  const { stderr } = await run("run", "a.yaml");
  expect(stderr).toContain("Raise limits.maxTotalTokens in the host configuration");
  expect(stderr).not.toContain("--max");

  const file = join(cwd, "reins.config.yaml");
  writeFileSync(file, readFileSync(file, "utf8").replace('"maxTotalTokens": 50', '"maxTotalTokens": 1000'));
  expect((await run(...commandIn(stderr, "resume"))).code).toBe(0);
});

test("when both budgets are used up, both are named at once", async () => {
  const { run } = await setUp(twoSteps, costly, { limits: { maxTotalTokens: 150 } });
  const { stderr } = await run("run", "a.yaml", "--max-total-tokens", "50");
  expect(stderr).toContain("Raise limits.maxTotalTokens in the host configuration, raise it with --max-total-tokens");
});

test("a replay that lacks a variable suggests a default, since it takes no --var", async () => {
  const edited = { ...manifest(prompt("first", "{{ word }}")), variables: { word: { type: "string" } } };
  const { run, cwd } = await setUp({ "a.yaml": manifest(prompt("first", "Hello")), "b.json": edited }, ["Done."]);
  await run("run", "a.yaml", "--run-id", "one");

  const { stderr } = await run("replay", "one", "--manifest", "b.json");
  expect(stderr).toContain("Give this one a default");
  expect(stderr).not.toContain("--var");

  writeFileSync(join(cwd, "b.json"), JSON.stringify({ ...edited, variables: { word: "Hello" } }));
  expect((await run("replay", "one", "--manifest", "b.json")).code).toBe(0);
});

test("an import whose id is taken leads to a replay of the file, and not to another id", async () => {
  const { run, cwd } = await setUp({ "a.yaml": manifest(prompt("first")) }, ["Done."]);
  await run("run", "a.yaml", "--run-id", "one");
  writeFileSync(join(cwd, "one.jsonl"), (await run("export", "one")).stdout);

  const { code, stderr } = await run("import", "one.jsonl");
  expect(code).toBe(2);
  expect(stderr).not.toContain("another id");
  expect((await run(...commandIn(stderr, "replay"))).stdout).toContain("replays as recorded");
});

test("a loop says so if it never meets its goal, or leaves items out", async () => {
  const loop = (id, settings) => ({
    id,
    type: "loop",
    loop: { maxIterations: 2, ...settings },
    steps: [prompt("try")],
  });
  const steps = [
    loop("missed", { goal: "loop.current.output == 'never'" }),
    loop("met", { goal: "loop.current.output == 'done'" }),
    loop("capped", { source: "names" }),
  ];
  const variables = { names: { type: "array", value: ["a", "b", "c"] } };
  const { run } = await setUp({ "a.yaml": { ...manifest(...steps), variables } });

  const { code, stderr } = await run("run", "a.yaml");

  expect(code).toBe(0);
  expect(stderr.match(/The loop .*/g).sort()).toEqual([
    'The loop "capped" leaves out 1 of its items, by its maxIterations.',
    `The loop "missed" ended without meeting its goal: loop.current.output == 'never'`,
  ]);
});

test("a model that takes a folder for a file is told how to see its files and folders", async () => {
  const model = ({ results }) => {
    if (results.length === 0) return { calls: [{ name: "edit", input: { path: "src/[id]", old: "a", new: "b" } }] };
    if (results.length === 2) return JSON.stringify(results[1].output);
    return { calls: [{ name: "glob", input: JSON.parse(/glob (\{.*\})/.exec(results[0].error.message)[1]) }] };
  };
  const files = {
    "src/[id]/a.ts": "",
    "src/[id]/lib/b.ts": "",
    "src/[id]/built/c.js": "",
    "src/i/d.ts": "",
    ".gitignore": "built",
  };
  const { run } = await setUp(
    { "a.yaml": manifest(prompt("look", "Look.", { tools: ["edit", "glob"] })), ...files },
    model,
    { policy: policy({ approval: "full-auto", tools: ["edit", "glob"] }) },
  );

  expect(JSON.parse((await run("run", "a.yaml")).stdout)).toBe("src/[id]/lib/\nsrc/[id]/a.ts");
});

test("a limit of the manifest's says that a resume would keep it, and a fork takes the new one", async () => {
  const cut = (completionPolicy) => manifest(prompt("draft", "Write.", { completionPolicy }));
  const files = { "a.yaml": cut({}), "b.yaml": cut({ onTruncation: "accept" }) };
  const { run } = await setUp(files, [{ text: "Half", finishReason: "length" }]);

  expect((await run("run", "a.yaml")).stderr).toMatch(/onTruncation: accept.*A resume keeps the old value.*--manifest/);
  expect(await run("fork", "last", "--from", "draft", "--manifest", "b.yaml")).toMatchObject({
    code: 0,
    stdout: "Half\n",
  });
});

test.each([
  ["maxTurns = 2", 'Raise maxTurns in the Expert "seeker", and start a new run'],
  ["", "Raise limits.maxTurns in the host configuration and resume"],
])("the turn limit that applies is named, for an Expert with %j", async (own, hint) => {
  const files = { "reins.toml": `[experts.seeker]\ninstruction = "Look."\ntools = ["glob"]\n${own}` };
  const { run } = await setUp(files, [{ calls: [{ name: "glob", input: { pattern: "*" } }] }], {
    limits: { maxTurns: 3 },
  });
  expect((await run("run", "seeker", "Look.")).stderr).toContain(hint);
});

test("a rule whose condition does not parse is told how to write it", async () => {
  const withRule = (when) => setUp({}, ["Done."], { rules: [{ tool: "read", when, decision: "deny" }] });
  const check = ["policy", "check", "read", '{"path": "a"}'];

  const { stderr } = await (await withRule('input.path === "a"')).run(...check);
  expect(stderr).toContain("Compare with == or !=. A rule reads `input`");

  const { stdout } = await (await withRule('input.path == "a"')).run(...check);
  expect(stdout).toContain("rules[0]");
});
