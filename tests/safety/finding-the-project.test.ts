import { chownSync, existsSync, readdirSync } from "node:fs";
import { createHost, findProject } from "@reins/host";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { seeded } from "../support/choices.ts";
import { start } from "../support/cli.ts";
import { agentOn, calling, hasBubblewrap, stage } from "./project-support.ts";

const rootsRule = 'safety.protected_paths["secret.txt"]';
const patiently = { timeout: 30_000, interval: 50 };
const reading = calling("read", { path: "notes.txt" });

describe("a command in a sub-folder", () => {
  test("has the root's policy, workspace and store, and takes typed paths from where it is", async () => {
    const { from, at, secretRule } = stage({ "notes.txt": "the root's", "src/deep/read.json": reading });
    expect(await secretRule("src/deep")).toBe(rootsRule);
    expect((await from("src/deep", "run", "read.json", "--run-id", "r")).stdout).toContain("the root's");
    expect((await from(".", "show", "r")).code).toBe(0);
    expect(readdirSync(at("src/deep"))).toEqual(["read.json"]);
  });

  test("hands a detached run to a worker of the same project", async () => {
    const { from } = stage({ "notes.txt": "the root's", "src/read.json": reading });
    await from("src", "run", "read.json", "--run-id", "r", "--detach");
    expect((await from(".", "events", "r", "--follow", "--json")).stdout).toContain("the root's");
  });

  test("finds the store at the repository's root when there is no configuration", async () => {
    const { from, at } = stage({ "reins.config.yaml": undefined, "notes.txt": "", "read.json": reading, "src/a": "" });
    expect(findProject(at("src")).folder).toBe(at("src"));
    await from(".", "run", "read.json", "--run-id", "r");
    expect((await from("src", "show", "r")).code).toBe(0);
  });

  test("keeps a store that it already has, and is warned of the configuration above", async () => {
    const { from, at, outside } = stage({ "src/notes.txt": "", "src/read.json": reading }, "mv reins.config.yaml c");
    await from("src", "run", "read.json", "--run-id", "r");
    outside("mv c reins.config.yaml");
    expect(await from("src", "show", "r")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(at("reins.config.yaml")),
    });
  });

  test("looks no higher than the repository's root, the home folder or, outside both, itself", () => {
    const { at, outside, home } = stage({ "inner/src/a": "", "plain/a": "" }, "git init -q inner");
    expect(findProject(at("inner/src")).config).toBeUndefined();
    expect(findProject(at("plain")).config).toBe(at("reins.config.yaml"));
    vi.stubEnv("HOME", at("plain"));
    expect(findProject(at("plain")).config).toBeUndefined();
    vi.stubEnv("HOME", `${home}/elsewhere`);
    expect(findProject(at("plain")).config).toBeUndefined();
    outside("git init -q");
    expect(findProject(at("plain")).config).toBe(at("reins.config.yaml"));
  });

  test("takes no empty .git for a repository", () => {
    const { at, outside } = stage({ "plain/a": "" }, "true");
    outside("mkdir .git");
    vi.stubEnv("HOME", at("plain"));
    expect(findProject(at("plain")).config).toBeUndefined();
  });

  test("is warned of the configuration above a nested repository, and the hint brings it back", async () => {
    const { from, at, outside } = stage(
      { "inner/deep/a": "" },
      "git init -q; git init -q inner; git init -q inner/deep",
    );
    const check = ["policy", "check", "read", '{"path":"secret.txt"}'];
    const [, named] = /--config (\S+)\./.exec((await from("inner/deep", ...check)).stderr);
    expect(named).toBe(at("reins.config.yaml"));
    expect((await from("inner/deep", ...check, "--config", named)).stdout).toContain(rootsRule);
    outside("echo {} >inner/reins.config.yaml");
    expect(findProject(at("inner")).warnings).toEqual([]);
  });

  test.runIf(process.getuid?.() === 0)("does not run another user's configuration unless it is named", async () => {
    const code = 'console.log("it ran"); export default {};';
    const { from, at } = stage({ "reins.config.yaml": undefined, "reins.config.mjs": code, "src/a": "" });
    chownSync(at("reins.config.mjs"), 4242, 4242);
    const { code: exit, stderr } = await from("src", "runs");
    expect([exit, stderr.includes("it ran")]).toEqual([2, false]);
    const [, named] = /--config (\S+)\./.exec(stderr);
    expect(await from("src", "runs", "--config", named)).toMatchObject({
      code: 0,
      stderr: expect.stringMatching("it ran"),
    });
  });

  test("is warned by init that the new project replaces the one above", async () => {
    const { from, at } = stage({ "src/a": "" });
    expect((await from("src", "init")).stderr).toContain(`takes the place of ${at("reins.config.yaml")}`);
    expect(findProject(at("src")).folder).toBe(at("src"));
  });

  test("is not what createHost goes by", async () => {
    const { at } = stage({ "notes.txt": "the root's", "src/notes.txt": "its own" });
    const cwd = vi.spyOn(process, "cwd").mockReturnValue(at("src"));
    onTestFinished(() => cwd.mockRestore());
    const { output } = await agentOn(await createHost()).call("read", { path: "notes.txt" });
    expect(JSON.stringify(output)).toContain("its own");
  });
});

describe.runIf(hasBubblewrap)("an agent plants no project", () => {
  test("with the file tools, in any folder or letter case", async () => {
    const { writable } = await stage().open();
    const configs = ["yaml", "yml", "ts", "mjs", "json", "toml", "mts", "js"].map((type) => `a/reins.config.${type}`);
    const others = [
      "a/Reins.Config.YAML",
      "a/.reins/reins.db",
      "a/.REINS/reins.db",
      "a/.git/HEAD",
      "a/.GIT",
      ".Claude/x",
    ];
    expect(await writable([...configs, ...others, "a/reins.config.example.yaml"])).toEqual([
      "a/reins.config.example.yaml",
    ]);
  });

  test("with a command, which is told what was renamed", async () => {
    const { open, secretRule, at } = stage({ "src/a": "" });
    const { note } = await (await open()).sh("echo {} >src/reins.config.yaml; echo {} >src/REINS.config.ts");
    expect(note).toMatch(/src\/reins.config.yaml to reins.config.yaml.rejected-\w+/);
    expect(readdirSync(at("src")).filter((name) => !name.includes(".rejected-"))).toEqual(["a"]);
    expect(await secretRule("src")).toBe(rootsRule);
  });

  test("by any mix of names, links and moves", async () => {
    const { pick, some } = seeded(34);
    const { open, at } = stage();
    const { sh } = await open();
    const plants = [
      "echo {} >reins.config.yaml",
      "echo {} >reins.config.json",
      "echo {} >plain; ln -s plain reins.config.yml",
      "mkdir .reins; touch .reins/reins.db",
      "mkdir -p data; touch data/reins.db; ln -s data .reins",
      "git init -q",
      "mkdir .git",
      "mkdir -m 1755 .git; touch .git/HEAD",
      `echo gitdir: ${at(".git")} >.git`,
      `ln -s ${at(".git")} .git`,
      "rm -f .git/made-by-agent",
      "echo {} >reins.config.yaml; chmod 111 .",
    ];
    const folders = ["a", "a/b", "c d", "node_modules/e", ".git/f"];
    for (let round = 0; round < 12; round++) {
      const moves = some(5, () => `(cd '${pick(folders)}' && { ${pick(plants)}; })`);
      const script = [`mkdir -p '${folders.join("' '")}'`, ...moves, pick(["", "mv a g", "mv g/b a/b", "rm -r a"])];
      await sh(script.join("\n"));
      for (const folder of [...folders, "g", "g/b"].filter((name) => existsSync(at(name)))) {
        expect(findProject(at(folder)), script.join("\n")).toMatchObject({ config: at("reins.config.yaml") });
      }
    }
  });

  test("while its command runs, or when its host is killed", async () => {
    const command = "git init -q lib; echo {} >src/reins.config.yaml; sleep 600";
    const { at, secretRule, open, outside } = stage({ "src/a": "", "plant.json": calling("shell", { command }) });
    const running = start(["run", "plant.json"], { cwd: at() });
    await vi.waitFor(() => expect(existsSync(at("src/reins.config.yaml"))).toBe(true), patiently);
    expect(await secretRule("src")).toContain("appeared after an agent's command started");
    running.child.kill("SIGKILL");
    await running.result;
    expect(await secretRule("src")).toContain("appeared after an agent's command started");
    expect(findProject(at("lib")).folder).toBe(at());

    const { sh } = await open();
    await expect(sh("true")).rejects.toThrow("src/reins.config.yaml, lib/.git");
    expect(await secretRule("src")).toContain("appeared after an agent's command started");
    outside("rm -r src/reins.config.yaml lib/.git");
    await sh("true");
    expect([findProject(at("src")).folder, findProject(at("lib")).folder]).toEqual([at(), at()]);
  });

  test("nor changes one that the operator keeps in the workspace", async () => {
    const files = {
      "app/reins.config.yaml": "policy: strict.yaml",
      "app/strict.yaml": "kept",
      "old/.reins/a": "secret",
    };
    const { open, read, at } = stage(files);
    const { sh, writable } = await open();
    const result = await sh("echo >app/reins.config.yaml; echo >app/strict.yaml; mv app moved; cat old/.reins/a");
    expect([result.stdout, result.note]).toEqual(["", expect.stringMatching(/^No command can move/)]);
    expect(Object.keys(files).map(read)).toEqual(Object.values(files));
    expect(await writable(Object.keys(files))).toEqual([]);
    expect(readdirSync(at("app")).sort()).toEqual(["reins.config.yaml", "strict.yaml"]);
  });
});
