import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { defaultPolicy } from "@reins/core";
import { localSandbox } from "@reins/sandbox-local";
import { onTestFinished, vi } from "vitest";
import { needs } from "../../../tests/support/services.ts";
import { worktreesFolder } from "../src/setup/state-folder.ts";
import { env } from "./worktree-agent.ts";

export const hasBubblewrap = needs(
  "bubblewrap",
  process.platform === "linux" && (await localSandbox().check()).length === 0,
);
export const hasOverlays = hasBubblewrap && execFileSync("bwrap", ["--help"]).includes("--overlay");

const policy = JSON.stringify({
  ...defaultPolicy,
  runtime: { ...defaultPolicy.runtime, filesystem: "workspace-write" },
  safety: { ...defaultPolicy.safety, protected_paths: [".env", "secrets/**"] },
});

/** Runs a script as the user, with no sandbox. */
export function outside(cwd, script) {
  return execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8", stdio: "pipe" });
}

/** A committed repository with a project in the folder `prefix`. `files` start at the repository's top. */
export function repository(files = {}, prefix = "") {
  // Not under /tmp, which the sandbox hides whether or not a worktree asks for that.
  const top = realpathSync(mkdtempSync(join(homedir(), ".reins-test-")));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    outside(top, "chmod -R u+rwX .");
    rmSync(top, { recursive: true, force: true });
  });
  vi.stubEnv("XDG_STATE_HOME", join(top, "state"));

  const root = join(top, "user");
  const allFiles = {
    ".gitignore": "node_modules\n.env\n.reins\n",
    [join(prefix, "reins.config.yaml")]: "policy: policy.yaml\n",
    [join(prefix, "policy.yaml")]: policy,
    [join(prefix, "a.txt")]: "one\n",
    ...files,
  };
  for (const [name, content] of Object.entries(allFiles)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  outside(root, "git init -qb main; git add -A; git commit -qm first");
  return { top, root, prefix, read: (name) => readFileSync(join(root, name), "utf8") };
}

/** A copy of the repository, laid out as a worktree is. */
export function copyOf({ root: source, prefix }, name, borrowed = []) {
  const home = join(worktreesFolder(), "project/run", name);
  const root = join(home, "tree");
  outside(source, `git clone -q --shared --template= . ${root}; git -C ${root} remote remove origin`);
  for (const path of borrowed) mkdirSync(join(root, path), { recursive: true });
  return {
    root,
    workspace: join(root, prefix),
    borrowed: borrowed.map((path) => ({ source: join(source, path), target: join(root, path) })),
    layers: join(home, "layers"),
    readOnlyFolders: [join(source, ".git/objects")],
  };
}
