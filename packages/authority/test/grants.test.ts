import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { allowedBy, findGrant, grantableScope, widenToPrefix } from "../src/index.ts";
import { plainWords } from "../src/shell/plain-words.ts";
import { action, authority, call, confinement, fetching, file, modes, shell } from "./support.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 17, numRuns: 1000 });
const one = (...values) => fc.constantFrom(...values);
const asked = { decision: "ask", rule: "runtime.approval", reason: "" };
const ann = { id: "ann" };

const scopeOf = (proposed, decision = asked) => grantableScope(proposed, decision, confinement.workspace);
const grantOf = (scope, principal = ann) => ({ id: "g", scope, principal, description: "", grantedAt: "" });
const covers = (scope, proposed) => findGrant([grantOf(scope)], ann, scopeOf(proposed)) !== undefined;
const shellIn = (cwd, command) => ({ ...shell(command), input: { command, cwd } });
const npmTest = widenToPrefix(scopeOf(shell("npm test -- a")), "npm test");

test.for([
  "npm test",
  "npm  test -- --watch=false",
  `"npm" 't'e\\st "a b" 'c; $(d)' src/*.ts`,
  "npm test # a comment",
  "npm test\n",
])("the prefix `npm test` covers %j", (command) => {
  expect(covers(npmTest, shell(command))).toBe(true);
});

test.for([
  "npm",
  "npm testing",
  "npm 'test x'",
  "./npm test",
  "npm test; other",
  "npm test\nother",
  "npm test # a comment\nother",
  "npm test && other",
  "npm test || other",
  "npm test | other",
  "npm test &",
  "npm test; A=1",
  "! npm test",
  "time npm test",
  "(npm test)",
  "npm test $(other)",
  'npm test "`other`"',
  "npm test <(other)",
  "npm test $A",
  "npm test $((A=1))",
  "npm test {a,b}",
  "npm test > file",
  "npm test 2>&1",
  "> file npm test",
  "npm test <<< text",
  "PATH=. npm test",
  "env A=1 npm test",
  "npm test 'open",
])("the prefix `npm test` does not cover %j", (command) => {
  expect(covers(npmTest, shell(command))).toBe(false);
});

test("a prefix must be whole words of a plain command, and never reaches what a wrapper runs", () => {
  const widen = (command, prefix) => widenToPrefix(scopeOf(shell(command)), prefix);
  for (const prefix of ["", " ", "np", "npm run", "npm test;x"]) {
    expect(() => widen("npm test", prefix)).toThrow(/does not start with|cannot be a prefix/);
  }
  expect(() => widen("env A=1 npm test", "env")).toThrow("No prefix covers");
  expect(() => widenToPrefix({ type: "files" }, "a")).toThrow("Only a command's grant");
  expect(covers(widen("find . -name a", "find"), shell("find . -exec other \\;"))).toBe(false);
  expect(() => widen("bash test.sh", "bash")).toThrow("cannot be a prefix");
});

test("each kind of grant covers its own calls", () => {
  const fetchOf = (network) => ({ ...fetching, facts: { network } });
  expect(covers(scopeOf(fetching), fetchOf("https://example.com/other"))).toBe(true);
  expect(covers(scopeOf(fetching), fetchOf("https://example.com.example.org/"))).toBe(false);
  expect(covers(scopeOf(file("write", "a")), call("edit"))).toBe(true);
  expect(covers(scopeOf(file("write", "a")), call("write", { source: "action" }))).toBe(false);
  expect(covers(scopeOf(action()), call("orders.refund", { source: "mcp" }))).toBe(false);
  expect(covers(scopeOf(shell("ls")), shellIn("./", "ls"))).toBe(true);
  expect(covers(npmTest, shellIn("app", "npm test"))).toBe(false);
  expect(grantableScope(shellIn("app", "ls"), asked, "/a/worktree")).toEqual(scopeOf(shellIn("app", "ls")));
  for (const rule of ["labels.flow", "resume.repeated-write"]) {
    expect(scopeOf(shell("ls"), { ...asked, rule })).toBeUndefined();
  }
});

test("a grant changes only an ask, never that of an irreversible Action, and keeps its constraints", async () => {
  const calls = fc.oneof(
    one("ls", "rm x", "$a b").map(shell),
    fc.constant(fetching),
    fc
      .tuple(one("read", "write"), one("a", ".env", "/etc/x", "policy.yaml"))
      .map(([access, path]) => file(access, path)),
    fc.record({ risk: one("low", "high"), irreversible: fc.boolean() }).map((tool) => action(tool)),
  );
  const rule = fc.record({
    tool: one("*", "shell", "write", "orders.*"),
    decision: one("allow", "ask", "deny"),
    constraints: one(undefined, { timeoutMs: 5 }),
  });
  const settings = fc.record({
    approval: one(...modes),
    filesystem: one("read-only", "workspace-write"),
    rules: fc.array(rule, { maxLength: 2 }),
  });
  await check(settings, calls, (policy, proposed) => {
    const decision = authority({ ...policy, ask: ["rm *"], protect: [".env"] }).decide(proposed);
    const scope = scopeOf(proposed, decision);
    expect(scope !== undefined).toBe(decision.decision === "ask" && !proposed.tool.irreversible);
    if (!scope) return;
    const allowed = allowedBy(findGrant([grantOf(scope)], ann, scope), decision);
    expect(allowed).toMatchObject({ decision: "allow", rule: 'grants["g"]' });
    expect(allowed.constraints).toEqual(decision.constraints);
  });
});

test("an exact grant covers no other command, folder or principal", async () => {
  const use = fc.tuple(
    one("npm test", "npm test ", "npm test; a", "npm"),
    one(".", "app", "app/b"),
    one("ann", "bob"),
    one(undefined, "ann", "acme"),
    one(undefined, "ann", "acme"),
  );
  // One field is taken from a second use, so that most pairs differ in that field alone.
  await check(use, use, fc.nat(4), (granted, other, index) => {
    const tried = granted.with(index, other[index]);
    const scope = ([command, cwd]) => scopeOf(shellIn(cwd, command));
    const principal = ([, , id, tenant, actsFor]) => ({ id, tenant, actsFor });
    const found = findGrant([grantOf(scope(granted), principal(granted))], principal(tried), scope(tried));
    expect(found !== undefined).toBe(granted[index] === other[index]);
  });
});

test("whatever a prefix covers, Bash runs as that one program with those words", async () => {
  const piece = one(..." \t\n;&|<>()$`'\"\\#={},!\r", " ", " ", "a", "b", "A=1", "$(b)", "'a b'", '"a"', "\\\n");
  const lines = await fc.sample(fc.array(piece, { maxLength: 7 }), { seed: 17, numRuns: 6000 });
  const covered = lines.map((pieces) => `npm test${pieces.join("")}`).filter((line) => covers(npmTest, shell(line)));
  expect(covered.length).toBeGreaterThan(300);

  // With no PATH, any other program would be reported on standard error, which is compared too.
  const script = `
    PATH=
    npm() { printf '%s\\1' npm "$@"; }
    while IFS= read -r -d '' line; do eval "$line" 2>&1; printf '\\0'; done`;
  const input = covered.map((line) => `${line}\0`).join("");
  const outputs = execFileSync("bash", ["-c", script], { input, encoding: "utf8" }).split("\0");
  for (const [index, line] of covered.entries()) {
    expect([line, outputs[index]]).toEqual([line, `${plainWords(line).join("\x01")}\x01`]);
  }
});
