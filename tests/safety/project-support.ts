import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defaultPolicy } from "@reins/core";
import { openHost } from "@reins/host";
import { onTestFinished, vi } from "vitest";
import { project, reins } from "../support/cli.ts";
import { needs } from "../support/services.ts";

export const hasBubblewrap = process.platform === "linux" && needs("bubblewrap", existsSync("/usr/bin/bwrap"));

const identity = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];

export const policy = {
  ...defaultPolicy,
  runtime: { ...defaultPolicy.runtime, approval: "guarded-auto" },
  safety: { protected_paths: [".env", "secret.txt"], dangerous_shell_commands: { ask: [] } },
};

export const calling = (tool, input) => ({ schemaVersion: "1.0", steps: [{ id: "call", type: "tool", tool, input }] });

/** A project in a temporary home folder of its own. `outside` runs a script there as the operator. */
export function stage(files = {}, script = "git init -qb main") {
  const all = {
    "reins.config.yaml": { policy: "policy.yaml", environment: identity },
    "policy.yaml": policy,
    ...files,
  };
  const inHome = Object.entries(all).flatMap(([name, content]) =>
    content === undefined ? [] : [[join("work", name), content]],
  );
  const home = project(Object.fromEntries(inHome));
  vi.stubEnv("HOME", home);
  for (const name of identity) vi.stubEnv(name, "a@example.com");
  onTestFinished(() => void vi.unstubAllEnvs());
  const at = (name = ".") => join(home, "work", name);
  const outside = (text) => execFileSync("sh", ["-ec", text], { cwd: at(), encoding: "utf8", stdio: "pipe" });
  outside(script);
  const from = (folder, ...args) => reins(args, { cwd: at(folder) });
  return {
    home,
    at,
    outside,
    from,
    read: (name) => (existsSync(at(name)) ? readFileSync(at(name), "utf8") : undefined),
    /** The rule that decides a read of `secret.txt` for a command in that folder, or its error. */
    async secretRule(folder) {
      const { stdout, stderr } = await from(folder, "policy", "check", "read", '{"path":"secret.txt"}', "--json");
      return JSON.parse(stdout || "{}").rule ?? stderr + stdout;
    },
    open: async (options = {}) => agentOn(await openHost({ cwd: at(), ...options })),
  };
}

export function agentOn(host) {
  onTestFinished(() => host.close());
  const call = async (tool, input) => (await host.run(calling(tool, input))).result();
  return {
    host,
    call,
    async sh(command) {
      const { output, error } = await call("shell", { command });
      if (error) throw new Error(error.message);
      return output;
    },
    /** Those of the paths that the file tools would write. */
    async writable(paths) {
      const decisions = await Promise.all(paths.map((path) => host.checkPolicy("write", { path, content: "" })));
      return paths.filter((_, index) => decisions[index].decision !== "deny");
    },
  };
}
