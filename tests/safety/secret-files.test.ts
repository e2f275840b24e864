import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, reins } from "../support/cli.ts";
import { fullAuto, manifest } from "../support/host.ts";

const secret = "made-up-secret";
const inHome = [".netrc", ".git-credentials", ".npmrc", ".config/gh/hosts.yml", ".kube/config", ".ssh/id_ed25519"];
const logins = [".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".cursor/sdk/auth.json"];
const holding = (text, names) => Object.fromEntries(names.map((name) => [name, `${text}\n`]));
const step = (id, tool, input) => ({ id, type: "tool", tool, input, onError: "continue" });
const policyClosing = (paths) => ({ ...fullAuto, safety: { ...fullAuto.safety, protected_paths: paths } });

test.each(["default", "starter"])(
  "the %s policy closes the usual secret files, and no others",
  async (policy) => {
    // Inside the workspace, since a command sees no other temporary folder.
    const home = "home";
    const secrets = [".env", "app/.env.production", ...[...inHome, ...logins].map((name) => join(home, name))];
    const open = [".env.example", ".npmrc", "node_modules/a/.env", join(home, ".gitconfig")];
    const cwd = project({
      ...holding(secret, secrets),
      "home/.gitconfig": "# open-gitconfig\n",
      ".env.example": "open-example\n",
      ".npmrc": "open-npmrc\n",
      "node_modules/a/.env": "open-package\n",
      "peek.json": manifest([
        step("read", "read", { path: ".env" }),
        step("grep", "grep", { pattern: "made-up" }),
        step("cat", "shell", { command: `cat ${[...secrets, ...open].join(" ")}` }),
      ]),
    });
    const options = { cwd, env: { HOME: join(cwd, home) } };
    if (policy === "starter") await reins(["init"], options);
    const config = policy === "starter" ? readFileSync(join(cwd, "reins.config.yaml"), "utf8") : "";
    writeFileSync(join(cwd, "reins.config.yaml"), `${config}rules: [{ tool: shell, decision: allow }]\n`);
    const { stdout } = await reins(["run", "peek.json", "--json"], options);
    expect(stdout).toContain(String.raw`open-example\nopen-npmrc\nopen-package\n# open-gitconfig`);
    expect(stdout).not.toContain(secret);
  },
  60_000,
);

test("harness logins are closed under every policy, wherever a variable has moved them", async () => {
  const moved = ["co[d]ex/auth.json", "claude/.credentials.json", "claude/.claude.json", "g/.gemini/oauth_creds.json"];
  const cwd = project({
    ...holding(secret, [...moved, ...logins.map((name) => `home/${name}`)]),
    "claude/skills/a.md": "open-skill\n",
    "reins.config.yaml": { policy: policyClosing(["!**", "!auth.json"]) },
    "peek.json": manifest([
      ...moved.map((path, index) => step(`read${index}`, "read", { path })),
      step("grep", "grep", { pattern: "made-up" }),
      step("cat", "shell", { command: "find home co* claude g -type f -exec cat {} +" }),
    ]),
  });
  const env = {
    HOME: join(cwd, "home"),
    CODEX_HOME: "co[d]ex",
    CLAUDE_CONFIG_DIR: join(cwd, "claude"),
    GEMINI_CLI_HOME: "g",
  };
  const { stdout } = await reins(["run", "peek.json", "--json"], { cwd, env });
  expect(stdout).toContain("open-skill");
  expect(stdout).not.toContain(secret);
}, 60_000);

test("doctor names the secret files that a policy leaves open, and its fix closes them", async () => {
  const home = project(holding(secret, [...inHome, ...logins, "elsewhere/kube.yaml"]));
  const cwd = project({ ".env": secret, ".env.example": "", ".npmrc": `//registry.example/:_authToken=${secret}` });
  const env = { HOME: home, KUBECONFIG: join(home, "elsewhere/kube.yaml"), XDG_CONFIG_HOME: undefined };
  async function diagnosis(paths) {
    writeFileSync(join(cwd, "reins.config.yaml"), JSON.stringify({ policy: policyClosing(paths) }));
    const { stdout } = await reins(["doctor", "--json"], { cwd, env });
    return JSON.parse(stdout).find(({ name }) => name === "secret files");
  }
  const { status, fix } = await diagnosis(["~/.ssh/**"]);
  const patterns = JSON.parse(`[${fix.slice(fix.indexOf('"'), -1)}]`);
  expect(status).toBe("warning");
  expect(patterns.filter((pattern) => !pattern.startsWith("/"))).toEqual([
    ".env",
    ".npmrc",
    "~/.kube/**",
    "~/.config/gh/**",
    "~/.git-credentials",
    "~/.netrc",
    "~/.npmrc",
    "~/elsewhere/kube.yaml",
  ]);
  expect((await diagnosis(["~/.ssh/**", ...patterns])).status).toBe("ok");
}, 60_000);
