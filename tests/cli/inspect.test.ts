import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { gate, manifest, policy, prompt, setUp } from "./fixtures.ts";

test("runs, show and events tell of past runs, and prune removes only finished ones", async () => {
  const { run, json } = await setUp({ "a.yaml": manifest(prompt("a")), "gated.yaml": manifest(gate("ship")) });
  const ids = async (...args: string[]) => (await json("runs", ...args)).map(({ id }: { id: string }) => id);
  await run("run", "a.yaml", "--run-id", "old");
  await run("run", "gated.yaml", "--run-id", "new");

  expect((await run("runs")).stdout).toMatch(/^RUN .*\nnew +suspended \(approval\) .*\nold +completed /);
  expect(await ids("--status", "completed,failed")).toEqual(["old"]);
  expect(await ids("--limit", "1")).toEqual(["new"]);
  expect(await json("show", "old")).toMatchObject({ id: "old", status: "completed", output: "done" });
  expect((await run("show", "old")).stdout).toMatch(/Status +completed[\s\S]*Output\ndone\n$/);
  expect(await run("show", "missing")).toMatchObject({ code: 2, stdout: "" });
  expect((await run("events", "old", "--after", "1")).stdout).toMatch(/^ +2 .* step\.started +a /);

  expect(await json("runs", "prune", "--older-than", "1d")).toEqual([]);
  expect(await json("runs", "prune", "--older-than", "0s")).toEqual([{ id: "old" }]);
  expect(await ids()).toEqual(["new"]);
});

test("validate reports on every file, and exits 2 if any has an error", async () => {
  const { run, json } = await setUp({ "good.yaml": policy(), "bad.yaml": manifest(prompt("a"), prompt("a")) });
  const { code, stdout, stderr } = await run("validate", "bad.yaml", "good.yaml");
  expect([code, stdout]).toEqual([2, "good.yaml: valid policy\n"]);
  expect(stderr).toMatch(/^error: .*bad\.yaml:\d+:\d+: steps\[1\]/);
  expect(await json("validate", "good.yaml", "missing.yaml")).toMatchObject([{ valid: true }, { valid: false }]);
});

test("plan shows what waits for what, and no step's id is read as Mermaid", async () => {
  const steps = [prompt("end", "a", { outputVariable: "x" }), prompt('say "hi" <b>', "{{ x }}")];
  const { run } = await setUp({ "a.yaml": manifest(...steps) });
  expect((await run("plan", "a.yaml")).stdout).toContain("(prompt)  after end; reads x");
  expect((await run("plan", "a.yaml", "--format", "mermaid")).stdout).toBe(
    'flowchart TD\n  s_0["end (prompt)"]\n  s_1["say #34;hi#34; #60;b#62; (prompt)"]\n  s_0 --> s_1\n',
  );
});

test("list shows Experts, and --runtime keeps the compatible ones", async () => {
  const experts = '[experts.a]\ninstruction = "A."\n[experts.b]\ninstruction = "B."\nruntime = ["codex"]\n';
  const { run, json } = await setUp({ "team.toml": experts });
  expect((await run("list", "--experts", "team.toml")).stdout).toMatch(/\na +native\nb +codex\n$/);
  expect(await json("list", "--experts", "team.toml", "--runtime", "codex")).toMatchObject([{ key: "b" }]);
});

test("policy check prints the decision and its rule", async () => {
  const { run, json } = await setUp({ "p.yaml": policy() });
  expect((await run("policy", "check", "read", '{"path":".env"}', "--policy", "p.yaml")).stdout).toMatch(
    /^deny: .*\nrule: .*protected_paths/,
  );
  expect(await json("policy", "check", "write", '{"path":"a","content":""}')).toMatchObject({
    tool: "write",
    decision: "ask",
    rule: expect.any(String),
  });
});

test("policy compile writes a harness's settings, and --check finds drift", async () => {
  const { run, cwd } = await setUp({ "p.yaml": policy() });
  const compile = ["policy", "compile", "--target", "claude-code", "--policy", "p.yaml", "--out", "out"];
  expect(await run(...compile)).toMatchObject({ code: 0, stdout: expect.stringMatching(/protected_paths +\w+/) });
  expect((await run(...compile, "--check")).code).toBe(0);
  const settings = join(cwd, "out/.claude/settings.json");
  writeFileSync(settings, "{}");
  expect((await run(...compile, "--check")).code).toBe(1);
  expect(readFileSync(settings, "utf8")).toBe("{}");

  chmodSync(settings, 0o666);
  await run(...compile);
  expect(statSync(settings).mode & 0o777, "the mode is kept, whatever the umask").toBe(0o666);
});

test("sdk prints the types of the host's Actions", async () => {
  const actions = `export default [{ name: "orders.find", description: "Find.", realm: "shop", kind: "read",
    input: { type: "object", properties: { orderId: { type: "string" } } }, run: () => null }];`;
  const { run } = await setUp({ "actions.mjs": actions }, [], { actions: "./actions.mjs" });
  expect((await run("sdk")).stdout).toMatch(/orders[\s\S]*find[\s\S]*orderId/);
});

test("doctor says what is usable", async () => {
  const { run } = await setUp({});
  expect(await run("doctor")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ok +model.* local\/test/m) });
});

test("artifacts are listed, fetched, and saved under names that cannot leave the folder", async () => {
  const actions = `export default [{ name: "dump", description: "Dump.", realm: "shop", kind: "read",
    input: { type: "object" }, run: () => "0123456789".repeat(10_000) }];`;
  const files = { "a.yaml": manifest(prompt("../../a", "go", { tools: ["dump"] })), "actions.mjs": actions };
  const script = [{ calls: [{ id: "../../call", name: "dump", input: {} }] }, "done"];
  const { run, json, cwd } = await setUp(files, script, { actions: "./actions.mjs" });
  expect((await run("run", "a.yaml", "--run-id", "r1")).code).toBe(0);

  const [{ name, size }] = await json("artifacts", "r1");
  expect((await run("artifacts", "r1")).stdout).toContain(name);
  const { stdout } = await run("artifacts", "r1", name);
  expect([stdout.length, stdout.includes("0123456789")]).toEqual([size, true]);
  const [{ path }] = await json("artifacts", "r1", "--out", "out");
  expect([dirname(path), readdirSync(join(cwd, "out")).length]).toEqual(["out", 1]);
  expect(readFileSync(join(cwd, path), "utf8")).toBe(stdout);
  expect((await run("artifacts", "r1", "missing")).code).toBe(2);
});
