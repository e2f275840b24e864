import { expect, test } from "vitest";
import { pathRules } from "../src/index.ts";
import { confinement, file, verdict } from "./support.ts";

test.each([
  [[".env"], [".env", "a/b/.env", ".env/inside"], [".envrc", "a.env", "../.env"]],
  [
    [".env.*", "!.env.example"],
    [".env.local", "a/.env."],
    [".env", "a/.env.example"],
  ],
  [["**/.env*"], [".env", "a/.envrc"], ["env"]],
  [["config/key"], ["config/key"], ["a/config/key"]],
  [["./key"], ["key"], ["a/key"]],
  [["/key"], ["key", "../../../key"], ["a/key"]],
  [["keys/"], ["keys/a", "a/keys/b/c"], ["keys"]],
  [["keys/", "!keys/public"], ["keys/public"], []],
  [["keys/*", "!keys/public"], ["keys/a"], ["keys/public", "keys"]],
  [["a/**/z"], ["a/z", "a/b/c/z"], ["b/a/z"]],
  [["~/.ssh/**"], ["../.ssh/id", "../.ssh/a/b"], [".ssh/id", "../.sshd"]],
  [
    ["*.p[e1][!x]", "id_???"],
    ["a.pem", ".p12", "id_rsa"],
    ["a.pex", "id_rsa2"],
  ],
  [
    ["v[[:digit:]]", "\\!a", "b\\*", "c "],
    ["v1", "!a", "b*", "c"],
    ["vx", "a", "bb"],
  ],
])("%j closes %j and not %j", (protectedPaths, closed, open) => {
  const rules = pathRules({ ...confinement, protectedPaths });
  const isClosed = (name) => rules.protectedBy(`${confinement.workspace}/${name}`) !== undefined;
  expect([...closed, ...open].filter(isClosed)).toEqual(closed);
});

test.each([
  ["read", "alias", ".env", 'deny safety.protected_paths[".env"]'],
  ["write", ".env", "plain", 'deny safety.protected_paths[".env"]'],
  ["write", "out/new.txt", "/elsewhere/new.txt", "deny workspace"],
  ["write", "inner/new.txt", "real/new.txt", "allow runtime.approval"],
  ["read", "/link-to-workspace/a", "a", "allow runtime.approval"],
  ["write", "alias", "policy.yaml", 'deny host_files["policy.yaml"]'],
  ["read", "alias", ".reins/reins.db", "deny store"],
])("a %s of %s, which is really %s: %s", (access, path, real, expected) => {
  expect(verdict(file(access, path, real), { protect: [".env"] })).toBe(expected);
});

test.each([
  "policy.yaml",
  ".git/config",
  ".git/hooks/pre-commit",
  ".git/commondir",
  ".git/modules/lib/config",
  "vendor/lib/.git/hooks/pre-push",
  "vendor/lib/.git",
  ".claude/settings.json",
  ".codex/config.toml",
  ".mcp.json",
])("%s can be read and not written", (path) => {
  expect(verdict(file("read", path))).toBe("allow runtime.approval");
  expect(verdict(file("write", path))).toMatch(/^deny host_files\[/);
});

test.each([".gitignore", ".github/ci.yaml", "policy.yaml.md", ".reinsrc", "..notes"])(
  "%s is an ordinary file",
  (path) => {
    expect(verdict(file("write", path))).toBe("allow runtime.approval");
  },
);

test("a folder whose name only starts like the workspace's is outside it", () => {
  expect(verdict(file("read", "/home/u/w2/a"))).toBe("deny workspace");
});

test("no negation opens the store", () => {
  expect(verdict(file("read", ".reins/reins.db"), { protect: ["!.reins", "!**"] })).toBe("deny store");
});

test("an overlong path is refused", () => {
  expect(verdict(file("read", "a/".repeat(3000)))).toBe("deny limits.path");
});
