import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { project, reins, start } from "../support/cli.ts";
import { fullAuto, manifest, ofType, policyWith, testHost } from "../support/host.ts";
import { projectHost } from "./project-host.ts";
import {
  cloneOf,
  filesIn,
  gate,
  git,
  hasSandbox,
  repositoryWith,
  shell,
  temporaryStateFolder,
  tool,
  write,
} from "./repository.ts";

let state: string;
beforeEach(() => {
  state = temporaryStateFolder();
});

const inWorktree = { worktree: true };
const copiesOf = (name) =>
  readdirSync(state, { recursive: true })
    .filter((path) => path.endsWith(`/tree/${name}`))
    .map((path) => join(state, path));

describe.runIf(hasSandbox)("a worktree", () => {
  test("has the uncommitted work and the ignored folders, and with no policy needs no approval", async () => {
    const cwd = repositoryWith({ "a.txt": "committed", ".gitignore": "node_modules\n" });
    writeFileSync(join(cwd, "a.txt"), "uncommitted ");
    writeFileSync(join(cwd, ".env"), "closed");
    mkdirSync(join(cwd, "node_modules"));
    writeFileSync(join(cwd, "node_modules/library.js"), "library");
    const { run } = await projectHost(cwd, {});
    const before = filesIn(cwd);

    const result = await run(
      [write("new", "b.txt", " new"), shell("show", "cat a.txt node_modules/library.js b.txt .env; rm a.txt")],
      inWorktree,
    );

    expect(result).toMatchObject({ status: "completed", output: { stdout: "uncommitted library new" } });
    expect(result.changed).toEqual([["added b.txt"], ["deleted a.txt"]]);
    expect(filesIn(cwd)).toEqual(before);
  });

  test("of a step changes no decision, but a rule can read it, in a replay too", async () => {
    const cwd = repositoryWith({ "a.txt": "a" });
    const rules = [{ tool: "write", when: "worktree", decision: "allow" }];
    const { host, run } = await projectHost(cwd, { rules });
    const inner = (step) => ({ id: "inner", type: "sub-run", worktree: true, manifest: manifest([step]) });

    const allowed = await run([inner(write("new", "b.txt", "b")), write("outer", "c.txt", "c")]);
    const asked = await run([inner(shell("command", "true"))], { runId: "asked" });

    expect(allowed).toMatchObject({ changed: [["added b.txt"]], approvals: [{ stepId: "outer" }] });
    expect(asked).toMatchObject({ status: "suspended", approvals: [{ tool: "shell" }] });
    const policy = join(project({ "policy.json": policyWith({}) }), "policy.json");
    expect(await host.replay("run", { policy })).toMatchObject({ matches: true, decisions: [] });
  });

  test("of each pass begins as its parent's is, and the passes do not see each other", async () => {
    const { run } = await projectHost(repositoryWith({ "log.txt": "committed " }));
    const pass = shell("pass", "printf {{ item }} >> log.txt; cat log.txt");
    const loop = { id: "all", type: "loop", worktree: true, loop: { maxIterations: 3, concurrency: 3 }, steps: [pass] };

    const { events } = await run(
      [shell("parent", "printf 'parent ' >> log.txt"), loop, shell("after", "cat log.txt")],
      inWorktree,
    );

    const printed = ofType(events, "tool.completed").map(({ output }) => output.stdout);
    expect(printed.slice(1, 4).sort()).toEqual([0, 1, 2].map((index) => `committed parent ${index}`));
    expect(printed.at(-1)).toBe("committed parent ");
  });

  test("of a sub-folder has the repository around it, and gives the model its own instruction file", async () => {
    const top = repositoryWith({ "app/AGENTS.md": "Old rules.", "common.txt": "shared" });
    const expert = { key: "coder", instruction: "Code.", tools: ["read"] };
    vi.spyOn(process, "cwd").mockReturnValue(project());
    const options = { workspace: join(top, "app"), policy: fullAuto, experts: [expert] };
    const { run, model } = await testHost(() => "Done.", options).finally(() => vi.restoreAllMocks());

    const { events } = await run(
      manifest([
        write("rules", "AGENTS.md", "New rules."),
        shell("commit", "cat ../common.txt && git commit -qam Rules && git show --format= --name-only"),
        { id: "ask", type: "prompt", expert: "coder", prompt: "Go." },
      ]),
      inWorktree,
    );

    expect(ofType(events, "tool.completed")[1].output).toMatchObject({ exitCode: 0, stdout: "sharedapp/AGENTS.md\n" });
    expect(JSON.stringify(model.requests)).toContain("New rules.");
    expect(git(top, "log", "--oneline").trim().split("\n")).toHaveLength(1);
  });

  test("that a person has edited says so, and one that is gone is made again", async () => {
    const { run, approveAndResume } = await projectHost(repositoryWith({ "a.txt": "a" }));
    await run(
      [write("new", "b.txt", "b"), gate, { ...gate, id: "again" }, shell("show", "cat a.txt b.txt")],
      inWorktree,
    );

    writeFileSync(copiesOf("a.txt")[0], "by hand ");
    const edited = await approveAndResume();
    rmSync(join(state, "reins"), { recursive: true });
    const rebuilt = await approveAndResume();

    expect(edited.notices).toEqual([expect.stringContaining('not as the run left them: "a.txt"')]);
    expect(rebuilt).toMatchObject({
      output: { stdout: "by hand b" },
      notices: [expect.stringContaining("was made again from the journal")],
    });
  });

  test("moves to another clone by export, with its pending approval", async () => {
    const cwd = repositoryWith({ "a.txt": "committed", "gone.txt": "x" });
    const other = cloneOf(cwd);
    writeFileSync(join(cwd, "a.txt"), "uncommitted ");
    const config = { policy: fullAuto, rules: [{ tool: "edit", decision: "ask" }] };
    const here = await projectHost(cwd, config);
    const steps = [
      shell(
        "make",
        "for n in $(seq 300); do echo $n > many-$n; done; printf '\\0\\377' > data; ln -s a.txt link; rm gone.txt",
      ),
      tool("edit", "edit", { path: "a.txt", old: "un", new: "UN" }),
      shell("show", "cat link many-300; od -An -tx1 data; ls gone.txt"),
    ];
    await here.run(steps, inWorktree);
    const file = join(project(), "run.jsonl");
    expect((await here.exportTo(file)).warnings).toEqual([]);

    const there = await projectHost(other, config);
    await there.host.import(file);
    const result = await there.approveAndResume();

    expect(result).toMatchObject({ status: "completed", output: { stdout: "UNcommitted 300\n 00 ff\n", exitCode: 2 } });
    expect(git(other, "status", "--porcelain")).toBe("?? reins.config.yaml\n");
    expect(await there.host.replay("run")).toMatchObject({ matches: true });
  });

  test("is not rebuilt without its commit, and goes on once that is fetched", async () => {
    const cwd = repositoryWith({ "a.txt": "first" });
    const other = cloneOf(cwd);
    writeFileSync(join(cwd, "a.txt"), "second");
    git(cwd, "commit", "-qam", "Second");
    const here = await projectHost(cwd);
    await here.run([gate, shell("show", "cat a.txt")], inWorktree);
    const file = join(project(), "run.jsonl");
    await here.exportTo(file);
    const there = await projectHost(other);
    await there.host.import(file);

    const refused = await there.approveAndResume();
    git(other, "fetch", "-q");

    expect(refused).toMatchObject({ status: "failed", error: { hint: expect.stringMatching(/fetch/i) } });
    expect(await there.approveAndResume()).toMatchObject({ output: { stdout: "second" } });
  });

  test("of a fork has the files as they were at that step, and outlives the earlier run", async () => {
    const cwd = repositoryWith({ "log.txt": "" });
    const { host, run, finish } = await projectHost(cwd);
    const steps = ["a", "b", "c"].map((id) => shell(id, `printf ${id} >> log.txt; cat log.txt`));
    await run(steps, inWorktree);
    writeFileSync(join(cwd, "log.txt"), "the user's later work");

    const edited = manifest([steps[0], gate, shell("b", "printf B >> log.txt; cat log.txt")]);
    await finish(host.fork("run", { from: "gate", manifest: edited, runId: "fork" }));
    await host.prune({ olderThanMs: 0 });
    rmSync(join(state, "reins"), { recursive: true });
    rmSync(join(cwd, ".reins/snapshots"), { recursive: true });
    await host.close();

    const later = await projectHost(cwd);
    expect(await later.approveAndResume("fork")).toMatchObject({ output: { stdout: "aB" } });
  });

  test("of a store in memory is left alone by another such store's prune, and goes when its host closes", async () => {
    const cwd = repositoryWith({ "a.txt": "a" });
    const one = await projectHost(cwd, { policy: fullAuto, store: "memory:" });
    const other = await projectHost(cwd, null);
    await one.run([write("new", "kept.txt", "k"), gate], inWorktree);

    await other.host.prune({ olderThanMs: 0 });
    await other.host.close();
    expect(copiesOf("kept.txt")).toHaveLength(1);

    await one.host.close();
    expect(copiesOf("kept.txt")).toHaveLength(0);
  });

  test("goes with prune, unless its run is still waiting, and doctor shows its size", async () => {
    const { host, run, approveAndResume } = await projectHost(repositoryWith({ "a.txt": "a" }));
    await run([write("new", "done.txt", "x".repeat(500_000))], { ...inWorktree, runId: "done" });
    await run([write("new", "waiting.txt", "w"), gate, shell("show", "cat waiting.txt")], inWorktree);
    const size = async () => {
      const { detail } = (await host.doctor()).find(({ name }) => name === "snapshots");
      return Number(/worktrees ([\d.]+) MB/.exec(detail)[1]);
    };
    const before = await size();

    await host.prune({ olderThanMs: 0 });

    expect([copiesOf("done.txt").length, copiesOf("waiting.txt").length]).toEqual([0, 1]);
    expect(before - (await size())).toBeGreaterThanOrEqual(0.5);
    expect(await approveAndResume()).toMatchObject({ output: { stdout: "w" }, notices: [] });
  });
});

test("a follow-up of a run in a worktree goes on with its files", async () => {
  const workspace = repositoryWith({ "a.txt": "a" });
  const script = ({ prompt, results, turn }) => {
    const call =
      prompt === "Write."
        ? { name: "write", input: { path: "b.txt", content: "from before" } }
        : { name: "read", input: { path: "b.txt" } };
    return turn % 2 === 1 ? { calls: [call] } : JSON.stringify(results.at(-1));
  };
  const expert = { key: "coder", instruction: "Code.", tools: ["read", "write"] };
  vi.spyOn(process, "cwd").mockReturnValue(workspace);
  const { host } = await testHost(script, { policy: fullAuto }).finally(() => vi.restoreAllMocks());
  await (await host.runExpert(expert, "Write.", { runId: "first", worktree: true })).result();

  const result = await (await host.runExpert(expert, "Read.", { continue: "first" })).result();

  expect(result.output).toContain("from before");
  expect(existsSync(join(workspace, "b.txt"))).toBe(false);
});

describe.runIf(hasSandbox)("after kill -9 in a command", () => {
  /** The command does its work, and then hangs for as long as the file `hold` exists. */
  async function killedIn(work, { policy = fullAuto, flags = ["--worktree"] } = {}) {
    const cwd = repositoryWith({
      "log.txt": "",
      ".gitignore": "node_modules\n*.cache\n",
      "reins.config.yaml": { policy },
      "agent.yaml": manifest([
        shell("work", `${work}; touch reached; while [ -e node_modules/hold ]; do sleep 0.05; done`),
        shell("show", "cat log.txt; git log --format=%s"),
      ]),
    });
    mkdirSync(join(cwd, "node_modules"));
    writeFileSync(join(cwd, "node_modules/hold"), "");
    const { child, result } = start(["run", "agent.yaml", "--run-id", "run", ...flags], { cwd });
    const hasReached = () => existsSync(join(cwd, "reached")) || copiesOf("reached").length > 0;
    await expect.poll(hasReached, { timeout: 30_000 }).toBe(true);
    child.kill("SIGKILL");
    await result;
    rmSync(join(cwd, "node_modules/hold"));
    return { cwd, resumed: await reins(["resume", "run", "--json"], { cwd }) };
  }

  test("a worktree is put back, git's state too, and the command takes effect once", async () => {
    const { resumed } = await killedIn("echo once >> log.txt; git commit -qam Once");

    expect(resumed.events.at(-1)).toMatchObject({ type: "run.completed", output: { stdout: "once\nOnce\nBegin\n" } });
    expect(ofType(resumed.events, "notice")).toMatchObject([{ message: expect.stringContaining("was put back") }]);
  });

  test.each([
    ["changed an ignored file", "echo x > build.cache", {}],
    ["had the network", "true", { policy: policyWith({ approval: "full-auto", network_access: true }) }],
    ["ran in the user's own folder", "true", { flags: [] }],
  ])("one that %s is in doubt, and what it got done is recorded", async (_why, work, options) => {
    const { resumed } = await killedIn(work, options);

    expect(resumed.events.at(-1)).toMatchObject({ type: "run.suspended", reason: "in-doubt" });
    expect(ofType(resumed.events, "workspace.changed")).toMatchObject([{ files: [{ path: "reached" }] }]);
  });
});
