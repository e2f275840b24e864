import { existsSync } from "node:fs";
import { createHost } from "@reins/host";
import { sqliteStore } from "@reins/store-sqlite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { start } from "../support/cli.ts";
import { agentOn, calling, hasBubblewrap, policy, stage } from "./project-support.ts";

const committed = "git init -qb main; echo .reins >.gitignore; git add -A; git commit -qm first";
const withSubmodule = `git init -q ../lib; git -C ../lib commit -qm a --allow-empty; git -C ../lib commit -qm b --allow-empty
  git init -qb main; git -c protocol.file.allow=always submodule -q add ../lib vendor/sub; ${committed}`;

async function warningsOf({ host }, command) {
  const run = await host.run(calling("shell", { command }));
  const warnings = [];
  for await (const event of run.events()) {
    if (event.type === "notice" && event.level === "warning") warnings.push(event.message);
  }
  return warnings.join("\n");
}

describe.runIf(hasBubblewrap)("the guard of host files", () => {
  test("renames none of a person's work after a crash, and says how to go on", async () => {
    const files = {
      "slow.json": calling("shell", { command: "touch started; sleep 600" }),
      "one/reins.config.yaml": "{}",
      "one/.reins/reins.db": "",
    };
    const { at, outside, open } = stage(files, withSubmodule);
    const running = start(["run", "slow.json"], { cwd: at() });
    await vi.waitFor(() => expect(existsSync(at("started"))).toBe(true), { timeout: 30_000 });
    running.child.kill("SIGKILL");
    await running.result;
    outside("git mv one two; git mv vendor third; git clone -q ../lib mine; git -C mine config core.editor vim");

    const { call, sh } = await open();
    const { error } = await call("shell", { command: "true" });
    expect(error.message).toMatch(/two\/reins.config.yaml.*third\/sub\/.git.*mine\/.git\/config/);
    outside(`rm ${/remove (\S+\.json)/.exec(error.hint)[1]}`);
    expect(await sh("true")).toEqual({ exitCode: 0, stdout: "", stderr: "" });
    expect(outside("find . -name '*.rejected-*' -o -name made-by-agent")).toBe("");
  });

  test("warns the operator of every rename", async () => {
    const agent = await stage({}, "mv policy.yaml real.yaml; ln -s real.yaml policy.yaml").open();
    const plant = "for n in $(seq 12); do mkdir $n; echo {} >$n/reins.config.yaml; done";
    expect((await warningsOf(agent, plant)).match(/rejected-/g)).toHaveLength(12);
    expect(await warningsOf(agent, "rm policy.yaml; echo >policy.yaml")).toContain("policy.yaml.rejected-");
    expect(await warningsOf(agent, "true")).toBe("");
  });

  test.each([
    ["git worktree add -q wt", ""],
    ["git worktree add -q wt", "git worktree remove --force wt"],
    ["git clone -q . wt", ""],
    ["git clone -q . wt", "mv wt moved"],
  ])("reports a commit that deletes a renamed file, after %s, then %j", async (make, then) => {
    const agent = await stage({}, committed).open();
    expect((await agent.sh(make)).note).toMatch(/differ.*wt\/reins.config.yaml/);
    expect(await warningsOf(agent, `git -C wt commit -qam more; ${then}`)).toMatch(/commit.*\/reins.config.yaml/);
  });

  test("says why a submodule cannot be updated or moved, with advice that works", async () => {
    const { sh } = await stage({}, withSubmodule).open();
    const { note } = await sh("git -C vendor/sub checkout -q HEAD~; git submodule update");
    const advice = /`(git -C PATH.*?)`/.exec(note)[1].replaceAll("PATH", "vendor/sub");
    expect(await sh(`${advice} && git status --short`)).toMatchObject({ exitCode: 0, stdout: "" });
    expect((await sh("git mv vendor third 2>&1")).note).toContain("ask the person to move the folder");
  });

  test("leaves alone what a comment names, and a folder that Node would not load", async () => {
    const actions = `// pages from "./site", figures from './data.json'
      const later = () => [import("./pages"), require("./lib"), require("./plugin")];
      export default [];`;
    const config = { policy: "policy.yaml", actions: "actions.mjs" };
    const { sh } = await stage({ "reins.config.yaml": config, "actions.mjs": actions, "lib.js": "" }).open();
    const ordinary = "mkdir site pages lib plugin; touch data.json site/a pages/index.js lib/index.js plugin/a";
    expect(await sh(ordinary)).toEqual({ exitCode: 0, stdout: "", stderr: "" });
    const { note } = await sh("touch plugin/index.js");
    expect(note).toContain("renamed plugin/index.js");
    expect((await sh("rm -r lib; touch lib")).note).toContain("renamed lib");
  });

  test("keeps a completed run's policy for a fork, without reading every run again", async () => {
    const { at, from } = stage({ "strict.yaml": policy, "glob.json": calling("glob", { pattern: "z" }) });
    expect((await from(".", "run", "glob.json", "--policy", "strict.yaml")).code).toBe(0);
    const store = sqliteStore(at(".reins/reins.db"));
    onTestFinished(() => store.close());
    const read = vi.fn(store.read);
    const open = async () => agentOn(await createHost({ store: { ...store, read }, workspace: at(), policy }));
    const first = await open();
    for (let count = 0; count < 100; count++) await first.call("glob", { pattern: "z" });
    expect(await first.writable(["strict.yaml"])).toEqual([]);
    read.mockClear();
    expect(await (await open()).writable(["strict.yaml"])).toEqual([]);
    expect(read.mock.calls.length).toBeLessThan(10);
  });

  test("says that there are too many repositories to mount, with a hint that works", async () => {
    const { open } = stage(
      { "closed.yaml": { ...policy, safety: { ...policy.safety, protected_paths: ["clones/"] } } },
      "git init -q ../seed; rm ../seed/.git/hooks/*; for n in $(seq 260); do mkdir -p clones/$n; cp -r ../seed/.git clones/$n; done",
    );
    const { error } = await (await open()).call("shell", { command: "true" });
    expect(error.message).toContain("260 git repositories");
    expect(error.hint).toContain("safety.protected_paths");
    expect((await (await open({ policy: "closed.yaml" })).sh("true")).exitCode).toBe(0);
  });
});
