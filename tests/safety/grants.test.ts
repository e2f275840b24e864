import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defaultPolicy, defineAction } from "@reins/core";
import { openHost } from "@reins/host";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { project, reins } from "../support/cli.ts";
import { manifest, ofType, testHost } from "../support/host.ts";

let state: string;
beforeEach(() => {
  state = project();
  vi.stubEnv("XDG_STATE_HOME", state);
  return () => vi.unstubAllEnvs();
});

const step = (id, tool, input) => ({ id, type: "tool", tool, input });
const write = (path) => step(`write-${path.replace(/\W/g, "")}`, "write", { path, content: "x" });
const shell = (command, id = "shell") => step(id, "shell", { command });
const hostIn = (workspace, options = {}) => testHost(undefined, { workspace, ...options });
const rulesOf = ({ events }) => ofType(events, "authority.decided").map(({ rule }) => rule);
const always = async () => ({ approved: true, always: true, by: "ann" });

test("approve --always, grants, policy check, replay and grants revoke", async () => {
  const cwd = project({ "reins.config.yaml": {}, "a.yaml": manifest([shell("echo one")]), "sub/x": "" });
  execFileSync("git", ["init", "-q"], { cwd });
  const run = (...args) => reins(args, { cwd });
  const json = async (...args) => JSON.parse((await run(...args, "--json")).stdout);
  const asked = await run("run", "a.yaml", "--json");
  const [{ approval }] = ofType(asked.events, "approval.requested");
  expect(asked.stderr).toContain('--always also grants the command "echo one" at the top of the workspace.');

  expect(await run("approve", approval.id, "--always", "--prefix", "ls")).toMatchObject({ code: 2 });
  const [{ grant }] = await json("approve", approval.id, "--always", "--by", "ann");
  const rule = `grants["${grant.id}"]`;
  const listed = await reins(["grants"], { cwd: join(cwd, "sub") });
  expect(listed.stdout).toMatch(`${grant.id}  local  ann  ${grant.grantedAt}  the command "echo one"`);
  expect(await json("policy", "check", "shell", '{"command": "echo one"}')).toMatchObject({ decision: "allow", rule });

  const spared = await run("run", "a.yaml", "--run-id", "spared", "--json");
  expect([spared.code, rulesOf(spared)]).toEqual([0, [rule]]);

  // A copy of the project is another project, whatever it brings along.
  const clone = project();
  cpSync(cwd, clone, { recursive: true });
  cpSync(join(state, "reins"), join(clone, ".reins"), { recursive: true });
  expect((await reins(["run", "a.yaml"], { cwd: clone })).code).toBe(3);

  expect(await json("grants", "revoke", grant.id)).toEqual(grant);
  const host = await openHost({ cwd });
  onTestFinished(() => host.close());
  await expect(host.revokeGrant(grant.id)).rejects.toMatchObject({ code: "GRANT_NOT_FOUND" });
  expect(await host.replay("spared", { policy: defaultPolicy })).toMatchObject({ matches: true });
  expect(await host.checkPolicy("shell", { command: "echo one" })).toMatchObject({ decision: "ask" });
});

test("a grant answers its principal's other approvals, which ask again if it is revoked first", async () => {
  const workspace = project();
  const { host, run, resume } = await hostIn(workspace);
  const principal = { id: "bot", tenant: "acme" };
  const start = (path, who = principal) => run(manifest([write(path)]), { principal: who });
  const [first, second, third, refused] = [await start("a"), await start("b"), await start("c"), await start("d")];
  const others = [await start("e", { id: "bot" }), await start("f", { ...principal, actsFor: "bob" })];
  await host.deny(refused.approvals[0].id);

  const { grant, covered } = await host.approve(first.approvals[0].id, { always: true, by: "ann" });
  expect(covered).toEqual([...second.approvals, ...third.approvals]);
  expect(await host.approvals()).toEqual(others.flatMap(({ approvals }) => approvals));
  await expect(host.approve(second.approvals[0].id, { always: true })).resolves.toMatchObject({ grant });
  expect(rulesOf(await resume(second.runId))).toEqual([`grants["${grant.id}"]`]);
  expect(await resume(refused.runId)).toMatchObject({ status: "failed", error: { code: "DENIED" } });
  expect(await start("g", { ...principal, tenant: "other" })).toMatchObject({ status: "suspended" });
  for (const path of [".env", "../out", "reins.config.yaml"]) {
    expect(await start(path)).toMatchObject({ status: "failed", error: { code: "DENIED" } });
  }

  expect(await host.forTenant("other").grants()).toEqual([]);
  await expect(host.forTenant("other").revokeGrant(grant.id)).rejects.toMatchObject({ code: "GRANT_NOT_FOUND" });
  await host.forTenant("acme").revokeGrant(grant.id);
  const again = await resume(third.runId);
  expect(again.approvals).toMatchObject([{ reason: expect.stringContaining("the grant that answered it stopped") }]);
  expect(readdirSync(workspace)).toEqual(["b"]);
});

test("one answer of always serves the calls that wait beside it, and a running attempt sees a revocation", async () => {
  const calls = ["a", "b", "c"].map((path) => ({ name: "write", input: { path, content: "x" } }));
  const workspace = project();
  const other = await hostIn(workspace);
  const replies = [{ calls }, { calls: [{ name: "write", input: { path: "d", content: "x" } }] }, "done"];
  async function script() {
    if (replies.length === 2) await other.host.revokeGrant((await other.host.grants())[0].id);
    return replies.shift();
  }
  const { run } = await testHost(script, { workspace });
  const ask = vi.fn(always);
  const task = { id: "task", type: "prompt", prompt: "Go.", tools: ["write"] };

  expect(await run(manifest([task]), { ask })).toMatchObject({ status: "completed" });
  expect(ask.mock.calls.map(([{ input }]) => input.path === "d")).toEqual([false, true]);
  expect(readdirSync(workspace)).toEqual(["a", "b", "c", "d"]);
});

test("an irreversible Action and a step are approved once, and the application's denial outweighs a grant", async () => {
  const action = (name, irreversible) =>
    defineAction({ name, description: name, kind: "write", irreversible, input: z.object({}), run: () => "done" });
  let isClosed = false;
  const actions = [action("mail.send", true), action("notes.add", false)];
  const { host, run } = await hostIn(project(), { actions, authorize: () => !isClosed });
  for (const once of [step("send", "mail.send", {}), { id: "gate", type: "approval", prompt: "Go?" }]) {
    const { approvals } = await run(manifest([once]));
    const approved = await host.approve(approvals[0].id, { always: true });
    expect(approved.warnings).toMatchObject([{ message: expect.stringContaining("Nothing was granted") }]);
  }
  expect(await host.grants()).toEqual([]);

  const add = manifest([step("add", "notes.add", {})]);
  await run(add, { ask: always });
  expect(await run(add)).toMatchObject({ status: "completed" });
  isClosed = true;
  expect(rulesOf(await run(add))).toEqual(["authorize"]);
});

test("grants that several processes give at once are all kept", async () => {
  const cwd = project({ "reins.config.yaml": {} });
  const host = await openHost({ cwd });
  onTestFinished(() => host.close());
  for (const command of ["echo a", "echo b", "echo c"]) await (await host.run(manifest([shell(command)]))).result();
  const approvals = await host.approvals();
  await Promise.all(approvals.map(({ id }) => reins(["approve", id, "--always"], { cwd })));
  expect((await host.grants()).map(({ scope }) => scope.command).sort()).toEqual(["echo a", "echo b", "echo c"]);
});

test("no tool or command reaches the grants, even in a workspace that holds them, and a damaged one is named", async () => {
  const { host, run } = await hostIn(state);
  const plant = shell("mkdir -p reins/grants/x; mv reins moved; cat reins/grants/*/*; echo {} > reins/grants/x.json");
  const folder = join(state, "reins/grants");
  const approve = async () => ({ approved: true });
  await run(manifest([plant]), { ask: approve });
  expect(existsSync(folder) ? readdirSync(folder) : []).toEqual([]);

  const { events } = await run(manifest([plant]), { ask: always });
  expect(ofType(events, "tool.completed")).toMatchObject([{ output: { stdout: "" } }]);
  expect(rulesOf(await run(manifest([write("reins/grants/x.json")])))).toEqual(["store"]);
  expect(await host.grants()).toHaveLength(1);
  expect(readdirSync(folder)).toHaveLength(1);

  const damaged = join(folder, readdirSync(folder)[0], "damaged.json");
  writeFileSync(damaged, "{");
  await expect(host.grants()).rejects.toThrow(damaged);
  expect((await run(manifest([plant]))).approvals[0].reason).toContain(damaged);
});

test("if a grant cannot be saved, the approval stands and the error says so", async () => {
  const { host, run, resume } = await hostIn(project());
  const { runId, approvals } = await run(manifest([write("a")]));
  mkdirSync(join(state, "reins"));
  writeFileSync(join(state, "reins/grants"), "");
  await expect(host.approve(approvals[0].id, { always: true })).rejects.toThrow("is approved, but its grant could not");
  expect(await resume(runId)).toMatchObject({ status: "completed" });
});

test("two answers of always serve the coder's next task, under the project's deny rules, and both tasks replay", async () => {
  const workspace = project({ "a.js": "1", ".claude/settings.json": { permissions: { deny: ["Edit(gen/**)"] } } });
  const turns = [
    { name: "edit", input: { path: "a.js", old: "1", new: "(1)" } },
    { name: "shell", input: { command: "cat a.js" } },
    { name: "write", input: { path: "gen/b.js", content: "2" } },
  ];
  const script = ({ turn }) => (turn <= turns.length ? { calls: [turns[turn - 1]] } : "Done.");
  const { host } = await testHost(script, { workspace });
  const ask = vi.fn(always);
  const first = await (await host.ask("Go.", { ask })).result();
  const second = await (await host.ask("Again.", { ask })).result();

  expect(ask.mock.calls.map(([{ tool }]) => tool)).toEqual(["edit", "shell"]);
  const grants = await host.grants();
  expect(rulesOf({ events: await Array.fromAsync(host.events(second.runId)) })).toEqual([
    ...grants.map(({ id }) => `grants["${id}"]`),
    '.claude/settings.json["Edit(gen/**)"]',
  ]);
  for (const { id } of grants) await host.revokeGrant(id);
  for (const { runId } of [first, second]) expect(await host.replay(runId)).toMatchObject({ matches: true });
});

test("an ask of the project's settings is lifted only by a grant that was given in answer to it", async () => {
  const rules = ["Edit(migrations/**)", "Edit(ci/**)", "Bash(echo publish *)"];
  const workspace = project({ ".claude/settings.json": { permissions: { ask: rules } } });
  const paths = ["a.js", "b.js", "migrations/1.sql", "migrations/2.sql", "ci/job.yml"];
  const turns = [
    ...paths.map((path) => ({ name: "write", input: { path, content: "x" } })),
    ...["echo a", "echo b", "echo publish 1", "echo publish 2"].map((command) => ({
      name: "shell",
      input: { command },
    })),
  ];
  // The policy's own list asks too, and must not hide the project's rule.
  const safety = { ...defaultPolicy.safety, dangerous_shell_commands: { ask: ["echo publish *"] } };
  const script = [...turns.map((call) => ({ calls: [call] })), "Done."];
  const { host } = await testHost(script, { workspace, policy: { ...defaultPolicy, safety } });
  const ask = vi.fn(async ({ tool }) => ({ ...(await always()), prefix: tool === "shell" ? "echo" : undefined }));
  expect(await (await host.ask("Go.", { ask })).result()).toMatchObject({ status: "completed" });

  const asked = ask.mock.calls.map(([{ input }]) => input.path ?? input.command);
  expect(asked).toEqual(["a.js", "migrations/1.sql", "ci/job.yml", "echo a", "echo publish 1"]);
  expect(ask.mock.calls[1][0].grantable.description).toBe(
    `writing and editing the workspace's files, even where .claude/settings.json["Edit(migrations/**)"] asks`,
  );
});

test("configurations in one folder do not share grants between their workspaces", async () => {
  const folder = project({
    "a.yaml": { workspace: project() },
    "b.yaml": { workspace: project() },
    "agent.yaml": manifest([write("x")]),
  });
  const run = (config, ...args) =>
    reins([...args, "--config", config, "--json"], { cwd: folder, env: { XDG_STATE_HOME: state } });
  const [{ approval }] = ofType((await run("a.yaml", "run", "agent.yaml")).events, "approval.requested");
  await run("a.yaml", "approve", approval.id, "--always");
  expect((await run("a.yaml", "run", "agent.yaml")).code).toBe(0);
  expect((await run("b.yaml", "run", "agent.yaml")).code).toBe(3);
});
