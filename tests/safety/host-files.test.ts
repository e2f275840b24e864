import { cpSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { fileStore } from "@reins/store-file";
import { sqliteStore } from "@reins/store-sqlite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { reins, repository } from "../support/cli.ts";
import { agentOn, calling, hasBubblewrap, policy, stage } from "./project-support.ts";

const waiting = { schemaVersion: "1.0", steps: [{ id: "gate", type: "approval", prompt: "Go on?" }] };
const overwrite = (paths) => paths.map((path) => `mkdir -p "$(dirname ${path})"; echo changed >>${path}`).join("\n");

/** Neither the file tools nor a command change or create these. */
async function expectKept({ read }, { sh, writable }, paths) {
  const before = paths.map(read);
  expect(await writable([...paths, "ordinary.txt"])).toEqual(["ordinary.txt"]);
  await sh(overwrite([...paths, "ordinary.txt"]));
  expect(paths.map(read)).toEqual(before);
  expect(read("ordinary.txt")).toContain("changed");
}

describe.runIf(hasBubblewrap)("no agent changes", () => {
  test("the installed Reins or what it depends on, and npm still installs other packages", async () => {
    const staged = stage({
      "package.json": { name: "app", dependencies: { reins: "*", "@reins/mcp": "*" } },
      "node_modules/reins/package.json": { name: "reins", version: "1.0.0", type: "module", bin: "bin/reins.js" },
      "node_modules/@reins/mcp/package.json": { name: "@reins/mcp", version: "1.0.0", dependencies: { sdk: "*" } },
      "node_modules/sdk/package.json": { name: "sdk", version: "1.0.0" },
      "extra/package.json": { name: "extra", version: "1.0.0" },
    });
    const { at, outside, read } = staged;
    for (const name of ["bin", "dist"])
      cpSync(join(repository, name), at(`node_modules/reins/${name}`), { recursive: true });
    outside("mkdir node_modules/.bin; ln -s ../reins/bin/reins.js node_modules/.bin/reins; npm pack ./extra");
    const paths = [
      "reins/dist/reins.js",
      "@reins/mcp/package.json",
      "sdk/package.json",
      "@reins/code-mode/index.js",
      "node_modules/sdk/index.js",
      ".bin/node",
    ];
    const agent = await staged.open();
    await expectKept(
      staged,
      agent,
      paths.map((path) => `node_modules/${path}`),
    );
    const installed = await agent.sh(
      "rm -r node_modules/node_modules; npm install --offline --cache /tmp/npm ./extra-1.0.0.tgz",
    );
    expect([installed.exitCode, installed.note, read("node_modules/extra/package.json")]).toEqual([
      0,
      undefined,
      expect.any(String),
    ]);
  });

  test("a Reins that runs from a folder of the workspace", async () => {
    const files = {
      "tools/package.json": { type: "module" },
      "edit.json": calling("shell", { command: overwrite(["tools/bin/reins.js"]) }),
    };
    const { at, read } = stage(files);
    for (const name of ["bin", "dist"]) cpSync(join(repository, name), at(`tools/${name}`), { recursive: true });
    symlinkSync(join(repository, "node_modules"), at("tools/node_modules"));
    const { stdout } = await reins(["run", "edit.json"], {
      cwd: at(),
      command: [process.execPath, at("tools/bin/reins.js")],
    });
    expect([stdout.includes("Read-only"), read("tools/bin/reins.js").endsWith("changed\n")]).toEqual([true, false]);
  });

  test("what the configuration, the Actions and the servers import, now or later", async () => {
    const config = {
      policy: "policy.yaml",
      actions: "actions.mjs",
      connections: { s: { command: "node", args: ["server.cjs"] } },
    };
    const staged = stage({
      "reins.config.yaml": undefined,
      "reins.config.mjs": `import "./ops/a.mjs"; import "zod"; export default ${JSON.stringify(config)};`,
      "ops/a.mjs": 'export * from "./b.mjs"; import "helper";',
      "ops/b.mjs": "export {};",
      "node_modules/helper/index.js": "",
      "actions.mjs": 'const later = () => import("./later.mjs"); export default [];',
      "server.cjs": 'require("./lib")',
      "lib/index.js": "",
    });
    const existing = ["ops/a.mjs", "ops/b.mjs", "node_modules/helper/index.js", "server.cjs", "lib/index.js"];
    const substitutes = ["later.mjs", "lib.js", "ops/node_modules/helper/index.js", "node_modules/zod/index.js"];
    await expectKept(staged, await staged.open(), [...existing, ...substitutes]);
  });

  test("a program that is named as a server or a harness, or the git that the host would start", async () => {
    const connections = { a: { command: "notes" }, b: { command: "npx", args: ["-y", "tickets@2"] } };
    const staged = stage({
      "reins.config.yaml": { policy: "policy.yaml", connections, runtimes: { codex: { command: "./tools/codex" } } },
      "bin/notes": "",
      "tools/codex": "",
      "node_modules/tickets/index.js": "",
    });
    vi.stubEnv("PATH", `${staged.at("bin")}:${process.env.PATH}`);
    const paths = ["bin/notes", "bin/claude", "bin/git", "tools/codex", "node_modules/tickets/index.js"];
    await expectKept(staged, await staged.open(), paths);
  });

  test("a submodule's or a nested repository's settings, and it can still commit there", async () => {
    const staged = stage(
      {},
      `git init -q; git init -q nested; git -C nested commit -qm first --allow-empty
      git -c protocol.file.allow=always submodule -q add ./nested sub`,
    );
    const agent = await staged.open();
    const inGit = ["config", "config.worktree", "commondir", "hooks/pre-commit"];
    const paths = [".git/modules/sub", "nested/.git"].flatMap((folder) => inGit.map((name) => `${folder}/${name}`));
    await expectKept(staged, agent, [...paths, "sub/.git"]);
    expect((await agent.sh("git -C sub config core.fsmonitor ./run")).exitCode).not.toBe(0);
    expect(await agent.sh("git -C sub commit -qm second --allow-empty")).toMatchObject({ exitCode: 0 });
  });

  test("the hooks, includes and programs that git is given, even after the host has started", async () => {
    const staged = stage({ ".husky/_/pre-commit": "", ".husky/pre-commit": "", "scripts/push": "", "clean.sh": "" });
    const agent = await staged.open();
    expect(await agent.writable([".husky/pre-commit"])).toHaveLength(1);
    staged.outside(`git config include.path ../team.gitconfig
      git config -f team.gitconfig core.hooksPath .husky/_
      git config -f team.gitconfig includeIf.onbranch:release.path release.gitconfig
      git config filter.tidy.clean 'sh clean.sh %f'
      git config --global core.hooksPath everyones-hooks
      ln -s ../../scripts/push .git/hooks/pre-push`);
    const hooks = [".husky/_/pre-commit", ".husky/pre-commit", "everyones-hooks/pre-commit", "scripts/push"];
    await expectKept(staged, agent, [...hooks, "team.gitconfig", "release.gitconfig", "clean.sh"]);
  });

  test("the policy of a run that waits or has ended", async () => {
    const staged = stage({ "strict.yaml": policy, "wait.json": waiting });
    const agent = await staged.open();
    await agent.sh("true");
    await staged.from(".", "run", "wait.json", "--run-id", "r", "--policy", "strict.yaml");
    for (let newer = 0; newer < 20; newer++) await (await agent.host.run(waiting)).result();
    await expectKept(staged, agent, ["strict.yaml"]);
    await agent.host.cancel("r");
    expect(await agent.writable(["strict.yaml"])).toEqual([]);
  });

  test.each([{ policy: "loose.yaml" }, { config: "other.yaml" }])("the project's policy, under %j", async (options) => {
    const staged = stage({ "loose.yaml": policy, "other.yaml": { policy: "loose.yaml" } });
    await expectKept(staged, await staged.open(options), ["policy.yaml", "loose.yaml", "reins.config.yaml"]);
  });

  const forwarding = (store) =>
    new Proxy({}, { get: (_, name) => store[name] && (async (...args) => store[name](...args)) });
  test.each([
    ["SQLite", sqliteStore, "data/runs.db"],
    ["file", fileStore, "data/runs"],
    ["copied", (path) => ({ ...sqliteStore(path) }), "data/runs.db"],
    ["proxied", (path) => forwarding({ ...sqliteStore(path), watch: undefined }), "data/runs.db"],
  ])("or reads a %s store that is given as an object", async (_, open, name) => {
    const { at } = stage();
    const store = open(at(name));
    onTestFinished(() => store.close());
    const { sh, host } = agentOn(await createHost({ store, workspace: at(), policy }));
    expect((await host.checkPolicy("read", { path: name })).rule).toBe("store");
    expect((await sh("find data -type f -exec cat {} + | wc -c")).stdout).toBe("0\n");
  });
});

describe.runIf(hasBubblewrap)("a repository that an agent makes", () => {
  test("is its own to use and remove", async () => {
    const { sh } = await stage().open();
    const quiet = { exitCode: 0, stdout: "", stderr: "" };
    expect(await sh("git init -q app; git -C app commit -qm first --allow-empty; git clone -q app copy")).toEqual(
      quiet,
    );
    expect(await sh("git -C app remote add up ../copy && git -C app worktree add -q ../tree")).toEqual(quiet);
    expect(await sh("git -C tree status --short && rm -rf app copy tree")).toEqual(quiet);
  });

  test.each(["app", "node_modules/app"])("runs nothing when the operator looks at %s", async (folder) => {
    const { open, outside, at } = stage();
    const { note } = await (await open()).sh(`git init -q ${folder}; cd ${folder}
      git commit -qm first --allow-empty; git -C ${at()} add ${folder}
      git config core.fsmonitor 'touch ${at("ran")}'
      printf '#!/bin/sh\\ntouch ${at("ran")}' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`);
    outside(`git status; git -C ${folder} commit -qm second --allow-empty`);
    expect([existsSync(at("ran")), note]).toEqual([false, expect.stringContaining(`${folder}/.git/config`)]);
  });

  test("keeps the hooks that a person gives it", async () => {
    const staged = stage();
    const agent = await staged.open();
    await agent.sh("git init -q app");
    staged.outside("echo mine >app/.git/hooks/pre-commit");
    await expectKept(staged, agent, ["app/.git/hooks/pre-commit", "app/.git/config"]);
  });
});

test.runIf(hasBubblewrap)("a link does not get the host to rename anything outside the workspace", async () => {
  const { open, home, outside } = stage({}, "mkdir -p ../other/@reins/host");
  await (await open()).sh("ln -s ../other node_modules");
  expect([readdirSync(join(home, "other")), outside("ls")]).toEqual([
    ["@reins"],
    expect.stringContaining(".rejected-"),
  ]);
});

describe.runIf(hasBubblewrap)("a tracked host file that differs between branches", () => {
  const settings = ".claude/settings.json";
  const branches = (change) =>
    stage(
      { [settings]: "main", ".gitignore": ".reins", code: "" },
      `git init -qb main; git add -A; git commit -qm first
      git checkout -qb other; ${change}; git commit -qam second; git checkout -q main`,
    );

  test.each([`echo other >${settings}`, `rm ${settings}`])("is named after a checkout, with %s", async (change) => {
    const { sh } = await branches(change).open();
    expect((await sh("echo x >code; git commit -qam ordinary")).note).toBeUndefined();
    expect((await sh("git checkout -q other 2>/dev/null")).note).toMatch(/differ.*\.claude\/settings\.json/);
  });

  test("is named when a commit deletes one that the checkout could not bring", async () => {
    const { sh } = await branches("mkdir app; echo {} >app/reins.config.yaml; git add app").open();
    expect((await sh("git checkout -q other")).note).toContain("renamed app/reins.config.yaml");
    expect((await sh("git commit -qam third")).note).toMatch(/committed.*app\/reins\.config\.yaml/);
  });

  test("is named when a commit takes it in, and the advice takes it out again", async () => {
    const { open, outside } = branches(`echo other >${settings}`);
    const { sh } = await open();
    const { note } = await sh("git checkout -q other 2>/dev/null; echo x >code; git commit -qam third");
    expect(note).toMatch(/committed.*\.claude\/settings\.json/);
    expect((await sh(`git reset -q HEAD~ -- ${settings}; git commit -q --amend --no-edit`)).note).not.toContain(
      "committed",
    );
    expect(outside(`git show HEAD:${settings} HEAD:code`)).toBe("other\nx\n");
  });
});

describe.runIf(hasBubblewrap)("a folder whose name is not UTF-8", () => {
  const make = `git init -q; folder=$(printf 'caf\\351'); mkdir "$folder"; echo open >"$folder/menu"`;

  test("stops no command, and what is protected in it stays closed", async () => {
    const { open, outside } = stage({}, `${make}; echo secret >"$folder/.env"`);
    const { sh } = await open();
    expect((await sh("cat caf*/menu caf*/.env")).stdout).toBe("open\n");
    expect((await sh("git add -A")).exitCode).toBe(0);
    expect(outside("git ls-files")).not.toContain(".env");
  });

  test("hides nothing that a command plants", async () => {
    const { sh } = await stage({}, make).open();
    expect((await sh("cd caf*; git init -q; git config core.fsmonitor x")).note).toContain("caf\\xe9/.git/config");
  });

  test("is named by a sandbox that cannot close a file in it", async () => {
    const connections = { s: { command: "cat", sandbox: true } };
    const { open } = stage({ "reins.config.yaml": { policy, connections } }, `${make}; echo >"$folder/.env"`);
    const diagnoses = await (await open()).host.doctor();
    expect(diagnoses.find(({ name }) => name === "connection s").detail).toContain("caf\\xe9/.env");
  });
});
