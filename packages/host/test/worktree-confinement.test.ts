import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { localSandbox, unconfined } from "@reins/sandbox-local";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkWorktreeSandbox } from "../src/setup/worktree-support.ts";
import { agentIn } from "./worktree-agent.ts";
import { copyOf, hasBubblewrap, hasOverlays, outside, repository } from "./worktree-support.ts";

/** A script that prints each of the paths that it can write, or read something from. */
const writable = (...paths) => `for p in ${paths.join(" ")}; do (echo x >>"$p") 2>/dev/null && echo "$p"; done; true`;
const readable = (...paths) => `for p in ${paths.join(" ")}; do grep -qs . "$p" && echo "$p"; done; true`;

async function worktreeOf(user, borrowed = []) {
  const agent = await agentIn(join(user.root, user.prefix));
  const copy = copyOf(user, "one", borrowed);
  return { agent, copy, ...(await agent.inWorktree(copy)) };
}

describe.runIf(hasBubblewrap)("a command in a worktree", () => {
  test("writes the copy, and reaches neither the user's tree nor the store nor another worktree", async () => {
    const user = repository({ ".env": "KEY=1", ".reins/reins.db": "runs", "src/b.txt": "b" });
    const { sh, call, copy, agent } = await worktreeOf(user);
    const other = copyOf(user, "two");
    outside(copy.root, `echo private >../state.json; echo mine >${user.root}/src/later.txt`);
    const inUserTree = ["a.txt", ".env", ".reins/reins.db", ".git/config", "src/later.txt"];
    const closed = [...inUserTree.map((name) => join(user.root, name)), `${other.root}/a.txt`, "../state.json"];

    expect((await sh(readable("a.txt", ...closed))).stdout).toBe("a.txt\n");
    const elsewhere = ["../new", `${user.top}/new`, `${user.root}/.git/objects/new`, `${user.root}/a.txt`];
    expect((await sh(writable("a.txt", `${other.root}/a.txt`, ...elsewhere))).stdout).toBe("a.txt\n");
    expect(outside(copy.root, "git status --short --ignored")).toBe(" M a.txt\n");
    expect(outside(user.root, "git status --short")).toBe("?? src/later.txt\n");
    for (const path of closed) expect(await call("read", { path })).toHaveProperty("denied");

    const inCopy = [`${copy.root}/a.txt`, `${copy.root}/../state.json`];
    expect((await agent.sh(readable("a.txt", ...inCopy))).stdout).toBe("a.txt\n");
    expect(await agent.call("read", { path: inCopy[0] })).toHaveProperty("denied");
  });

  test("keeps to the protected paths and host files", async () => {
    const user = repository({
      "secrets/key": "key",
      "reins.config.yaml": "policy: policy.yaml\nactions: actions.ts\n",
      "actions.ts": 'import "./helper.ts";\nexport default [];\n',
      "helper.ts": "export {};\n",
    });
    const { sh, call, copy } = await worktreeOf(user);
    const hostFiles = ["reins.config.yaml", "policy.yaml", "actions.ts", "helper.ts", "reins.config.ts"];

    expect((await sh(`${readable("secrets/key")}; ${writable("secrets/key", ...hostFiles)}`)).stdout).toBe("");
    for (const path of [...hostFiles, ".env", ".git/config"]) {
      expect(await call("write", { path, content: "" })).toHaveProperty("denied");
    }
    expect(await call("read", { path: "secrets/key" })).toHaveProperty("denied");
    expect(await call("write", { path: "new.txt", content: "new" })).not.toHaveProperty("denied");
    const { notes } = await sh("mkdir sub; echo {} >sub/reins.config.yaml");
    expect(notes.join()).toContain("sub/reins.config.yaml to reins.config.yaml.rejected-");
    expect(existsSync(join(copy.root, "sub/reins.config.yaml"))).toBe(false);
  });

  test("runs beside four others, each in its own copy", async () => {
    const user = repository({ "node_modules/dep/index.js": "dep" });
    const agent = await agentIn(user.root);
    const copies = ["1", "2", "3", "4", "5"].map((name) => copyOf(user, name, ["node_modules"]));
    const agents = await Promise.all(copies.map(agent.inWorktree));
    const wait = "touch started; until [ -e go ]; do sleep 0.05; done; cat node_modules/dep/index.js";
    const results = agents.map(({ sh }, index) => sh(`${wait}; echo ${index} >a.txt; git commit -qam ${index}`));

    const allStarted = () => expect(copies.filter(({ root }) => existsSync(join(root, "started")))).toHaveLength(5);
    await vi.waitFor(allStarted, { timeout: 30_000 });
    for (const { root } of copies) outside(root, "touch go");
    for (const result of await Promise.all(results)) expect(result).toMatchObject({ exitCode: 0, stdout: "dep" });
    expect(copies.map(({ root }) => outside(root, "git show HEAD:a.txt")).join("")).toBe("0\n1\n2\n3\n4\n");
  });

  test("needs no person after its host was killed", async () => {
    const user = repository({ "node_modules/dep/index.js": "dep" });
    const copy = copyOf(user, "one", ["node_modules"]);
    const script = `const { agentIn } = await import(${JSON.stringify(join(import.meta.dirname, "worktree-agent.ts"))});
      const agent = await agentIn(${JSON.stringify(user.root)});
      const { sh } = await agent.inWorktree(${JSON.stringify(copy)});
      await sh("mkdir sub; echo {} >sub/reins.config.yaml; touch started; sleep 600");`;
    const options = ["--conditions=@reins/source", "--input-type=module", "--eval", script];
    const host = spawn(process.execPath, options, { stdio: "inherit" });
    onTestFinished(() => void host.kill("SIGKILL"));
    await vi.waitFor(() => expect(existsSync(join(copy.root, "started"))).toBe(true), { timeout: 30_000 });
    host.kill("SIGKILL");
    await once(host, "exit");

    const { sh, warnings } = await (await agentIn(user.root)).inWorktree(copy);
    expect(await sh("cat node_modules/dep/index.js")).toEqual({ exitCode: 0, stdout: "dep", stderr: "" });
    expect(warnings.join()).toContain("sub/reins.config.yaml to");
    const left = () => outside(copy.root, "ls -A");
    const expected = ".git .gitignore a.txt node_modules policy.yaml reins.config.yaml started sub";
    await vi.waitFor(() => expect(left().trim().split("\n").join(" ")).toBe(expected));
  });

  test("is refused by a sandbox that cannot keep it there, which still runs code steps", async () => {
    const user = repository();
    const docker = { name: "docker", exec: vi.fn(localSandbox().exec) };
    const { sh } = await (await agentIn(user.root, docker)).inWorktree(copyOf(user, "one"));
    await expect(sh("true")).rejects.toThrow('The sandbox "docker" cannot run commands in a worktree.');
    expect(docker.exec).not.toHaveBeenCalled();

    const scratch = { files: [], maxFiles: 1, maxBytes: 1 };
    expect(await sh(readable(`${user.root}/a.txt`), { scratch })).toMatchObject({ exitCode: 0, stdout: "" });
    expect(docker.exec.mock.calls[0][0].confinement.worktree).toBeUndefined();
  });
});

test("each sandbox says whether it can run commands in a worktree", async () => {
  const { default: docker } = await import("@reins/sandbox-docker");
  const { default: modal } = await import("@reins/sandbox-modal");
  const problemOf = (sandbox) =>
    checkWorktreeSandbox(sandbox).map(({ severity, message }) => `${severity}: ${message}`)[0];
  expect(problemOf(docker({}, { projectDir: "." }))).toMatch(/^error: The sandbox "docker"/);
  expect(problemOf(modal({}, { projectDir: "." }))).toMatch(/^error: The sandbox "modal"/);
  expect(problemOf(unconfined())).toMatch(/^warning: With `sandbox: none`/);

  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  onTestFinished(() => platform.mockRestore());
  expect(problemOf(localSandbox())).toMatch(/^error: The sandbox "local" .* on macOS/);
});

describe.runIf(hasBubblewrap)("a borrowed folder", () => {
  function monorepo() {
    const user = repository({
      "packages/lib/index.js": 'module.exports = "user " + require("dep");',
      "node_modules/.pnpm/dep/node_modules/dep/index.js": 'module.exports = "dep";',
      "node_modules/.pnpm/dep/node_modules/dep/.env": "KEY=1",
    });
    outside(
      user.root,
      `mkdir packages/lib/node_modules
      ln -s ../../../node_modules/.pnpm/dep/node_modules/dep packages/lib/node_modules/dep
      ln -s ../packages/lib node_modules/relative; ln -s "$PWD/packages/lib" node_modules/absolute`,
    );
    return user;
  }
  const borrowed = ["node_modules", "packages/lib/node_modules"];
  const dep = "node_modules/.pnpm/dep/node_modules/dep";

  test("has links that lead to the copy's packages, and keeps protected files closed", async () => {
    const { sh } = await worktreeOf(monorepo(), borrowed);
    const load = `node -p 'require("relative") + ", " + require("absolute")'`;
    const { stdout } = await sh(`sed -i s/user/copy/ packages/lib/index.js; ${load}; ${readable(`${dep}/.env`)}`);
    expect(stdout).toBe("copy dep, copy dep\n");
    expect((await sh("git status --short")).stdout).toBe(" M packages/lib/index.js\n");
  });

  test("can be read by the file tools, but not written", async () => {
    const { call } = await worktreeOf(monorepo(), borrowed);
    expect(await call("read", { path: "packages/lib/node_modules/dep/index.js" })).toContain('"dep"');
    const found = JSON.stringify(await call("grep", { pattern: "exports|KEY", path: dep }));
    expect(found).toContain(`${dep}/index.js`);
    expect(found).not.toContain("KEY");
    expect(JSON.stringify(await call("glob", { pattern: `${dep}/*.js` }))).toContain("index.js");
    expect(await call("read", { path: "packages/lib/node_modules/dep/.env" })).toHaveProperty("denied");
    for (const path of [`${dep}/index.js`, "packages/lib/node_modules/dep/index.js", "node_modules/new.js"]) {
      expect(await call("write", { path, content: "" })).toEqual({ denied: "worktree" });
    }
  });

  test.runIf(hasOverlays)("keeps what commands write in a layer of that worktree", async () => {
    const user = monorepo();
    const { sh, call, copy } = await worktreeOf(user, borrowed);
    const change = `mkdir node_modules/.cache && echo hit >node_modules/.cache/a && rm ${dep}/index.js`;
    expect(await sh(change)).toEqual({ exitCode: 0, stdout: "", stderr: "" });

    expect((await sh(`cat node_modules/.cache/a ${dep}/index.js`)).stdout).toBe("hit\n");
    expect(await call("read", { path: "node_modules/.cache/a" })).toContain("hit");
    await expect(call("read", { path: `${dep}/index.js` })).rejects.toThrow("index.js");
    expect(readFileSync(join(copy.layers, "node_modules/.cache/a"), "utf8")).toBe("hit\n");
    expect(existsSync(join(user.root, "node_modules/.cache"))).toBe(false);
    expect(user.read(`${dep}/index.js`)).toContain("dep");
  });

  test.runIf(hasOverlays)("can be emptied, and says why it cannot be removed", async () => {
    const { sh } = await worktreeOf(repository({ "node_modules/dep/index.js": "dep" }), ["node_modules"]);
    const { stdout, notes } = await sh("rm -rf node_modules; ls -A node_modules");
    expect(stdout).toBe("");
    expect(notes).toEqual([expect.stringContaining("can be emptied but not moved or removed")]);
  });

  test("is read-only to a confined server, which sees no more than a command does", async () => {
    const user = monorepo();
    const { agent, confinement } = await worktreeOf(user, borrowed);
    const reads = readable(`${dep}/index.js`, `${dep}/.env`, `${user.root}/a.txt`);
    const script = `${reads}; ${writable("node_modules/new", "policy.yaml", "a.txt")}`;
    const { argv, dispose } = await agent.sandbox.wrap(["sh", "-c", script], confinement);
    const output = execFileSync(argv[0], argv.slice(1), { cwd: confinement.workspace, encoding: "utf8" });
    await dispose();
    expect(output).toBe(`${dep}/index.js\na.txt\n`);
  });

  test("is read-only, and says so, with a bubblewrap that has no overlays", async () => {
    const user = monorepo();
    // Like bubblewrap 0.8, this one does not know the option.
    outside(
      user.top,
      `mkdir bin; cat >bin/bwrap <<END
#!/bin/sh
case "\\$*" in *--overlay-src*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1;; esac
exec $(command -v bwrap) "\\$@"
END
      chmod +x bin/bwrap`,
    );
    vi.stubEnv("PATH", `${user.top}/bin:${process.env.PATH}`);
    const { sh, copy } = await worktreeOf(user, borrowed);
    // Under an overlay, this file would cover the folder that holds the protected file.
    outside(copy.layers, "touch node_modules/.pnpm");
    const { stdout, notes } = await sh(`cat ${dep}/.env; node -p 'require("relative")'; mkdir node_modules/.cache`);
    expect(stdout).toBe("user dep\n");
    expect(notes.join()).toContain("are read-only here");
  });
});

describe.runIf(hasBubblewrap)("git", () => {
  async function inWorktree(prefix) {
    const { sh, copy } = await worktreeOf(repository({ "top.txt": "top" }, prefix));
    return { sh, workspace: copy.workspace, common: join(copy.root, ".git") };
  }

  async function inPlace(prefix, folder) {
    const user = repository({ "top.txt": "top" }, prefix);
    outside(user.root, "git worktree add -q ../linked");
    const workspace = join(user.top, folder, prefix);
    return { ...(await agentIn(workspace)), workspace, common: join(user.root, ".git") };
  }

  test.each([
    ["a worktree", () => inWorktree("")],
    ["a worktree of a sub-folder", () => inWorktree("apps/web")],
    ["a sub-folder", () => inPlace("apps/web", "user")],
    ["the user's linked worktree", () => inPlace("", "linked")],
    ["a sub-folder of the user's linked worktree", () => inPlace("apps/web", "linked")],
  ])("works in %s, where its hooks and configuration stay closed", async (_, open) => {
    const { sh, workspace, common } = await open();
    const entries = () => outside(workspace, `ls -A . ${common}/hooks 2>&1 || true; cat ${common}/config`);
    const before = entries();
    const work = await sh(`set -e
      git status --short
      git checkout -qb topic; echo two >a.txt; git add -A; git commit -qm second
      echo three >a.txt; git stash -q; cat a.txt; git stash pop -q; cat a.txt
      git checkout -q a.txt; git checkout -q -; cat a.txt; git status --short`);
    expect(work).toEqual({ exitCode: 0, stdout: "two\nthree\none\n", stderr: "" });
    expect(outside(workspace, "git show topic:./a.txt; git status --short")).toBe("two\n");

    const own = outside(workspace, "git rev-parse --absolute-git-dir").trim();
    const settings = ["hooks/pre-commit", "config", "config.worktree", "commondir"].map((name) => join(common, name));
    const top = outside(workspace, "git rev-parse --show-toplevel").trim();
    const outsideWorkspace = top === workspace ? [] : [`${top}/top.txt`];
    const closed = [...settings, `${own}/config.worktree`, `${own}/commondir`, `${top}/.git`, ...outsideWorkspace];
    const attempt = await sh(
      `git config core.pager evil && echo set; mkdir -p ${common}/hooks; ${writable(...closed)}`,
    );
    expect(attempt.stdout).toBe("");
    expect(entries()).toBe(before);
  });

  test("cannot move the main working tree from a linked one", async () => {
    const { sh, common } = await inPlace("", "linked");
    expect((await sh(writable(`${common}/HEAD`, `${common}/index`, `${common}/../a.txt`))).stdout).toBe("");
  });

  test("is left with no link to write through, and no rebase that would run a program", async () => {
    const { sh, common } = await inPlace("apps/web", "user");
    const { notes } = await sh(`cd ${common}; ln -s /elsewhere COMMIT_EDITMSG.new; mv COMMIT_EDITMSG.new COMMIT_EDITMSG
      mkdir rebase-merge; echo "exec true" >rebase-merge/git-rebase-todo`);
    expect(notes.join()).toMatch(/COMMIT_EDITMSG.rejected-.*git-rebase-todo.rejected-/);
  });

  test("continues a rebase that an earlier command began", async () => {
    const { sh, workspace } = await inPlace("apps/web", "linked");
    outside(workspace, "git checkout -qb other; echo x >a.txt; git commit -qam x; git checkout -q -");
    expect((await sh("echo y >a.txt; git commit -qam y; git rebase other")).stdout).toContain("CONFLICT");
    const result = await sh("echo z >a.txt; git add a.txt; GIT_EDITOR=true git rebase --continue");
    expect(result).toMatchObject({ exitCode: 0 });
    expect(outside(workspace, "git log --format=%s")).toBe("y\nx\nfirst\n");
  });

  test("says when a checkout could not update the files outside a sub-folder", async () => {
    const { sh, workspace, warnings } = await inPlace("apps/web", "user");
    outside(workspace, "git checkout -qb other; echo new >../../top.txt; git commit -qam top; git checkout -q main");
    const { notes } = await sh("git checkout -q other");
    expect(notes.join()).toContain("outside the workspace: ../../top.txt");
    expect(warnings.join()).toContain("../../top.txt");
  });

  test("stays read-only in a repository that ignores the workspace", async () => {
    const user = repository({ ".gitignore": "apps\n" }, "apps/web");
    const { sh } = await agentIn(join(user.root, "apps/web"));
    expect((await sh("git branch topic")).exitCode).not.toBe(0);
  });
});
