import { expect, test } from "vitest";
import { authority, call, confinement, shell, verdict } from "./support.ts";

const edit = (...texts) =>
  call("edit", {}, { input: { path: "a", edits: texts.map((text) => ({ old: "x", new: text })) } });

function shellIn(cwd, command, real = `${confinement.workspace}/${cwd}`) {
  const paths = [{ access: "read", path: `${confinement.workspace}/${cwd}`, real }];
  return call("shell", {}, { input: { command, cwd }, facts: { command, paths } });
}

test("a rule on input.new judges each of a list of edits", () => {
  const denying = { rules: [{ tool: "edit", when: "'eval' in input.new", decision: "deny" }] };
  expect(verdict(edit("a", "eval()", "b"), denying)).toBe("deny rules[0]");
  expect(verdict(edit("a", "b"), denying)).toBe("allow runtime.approval");

  const allowing = { approval: "manual", rules: [{ tool: "edit", when: "input.new == 'a'", decision: "allow" }] };
  expect(verdict(edit("a", "a"), allowing)).toBe("allow rules[0]");
  expect(verdict(edit("a", "b"), allowing)).toBe("ask runtime.approval");
});

test("a command's folder is judged as a path", () => {
  expect(verdict(shellIn("web", "ls"))).toBe("allow runtime.approval");
  expect(verdict(shellIn("link", "ls", "/home/u/other"))).toBe("deny workspace");
  expect(verdict(shellIn("keys", "ls"), { protect: ["keys"] })).toBe('deny safety.protected_paths["keys"]');
});

test("a rule that allows a command lifts no ask in a folder that it does not consider, but still constrains", () => {
  const constraints = { timeoutMs: 1000 };
  const atTop = { tool: "shell", when: "input.command == './check'", decision: "allow", constraints };
  const inWeb = { tool: "shell", when: "input.command == './check' && input.cwd == 'web'", decision: "allow" };
  const settings = { approval: "manual", rules: [atTop, inWeb] };
  expect(verdict(shell("./check"), settings)).toBe("allow rules[0]");
  expect(verdict(shellIn("web", "./check"), settings)).toBe("allow rules[0]");
  expect(authority(settings).decide(shellIn("other", "./check"))).toMatchObject({ decision: "ask", constraints });
  expect(verdict(shellIn("other", "ls"), { approval: "manual", rules: [{ tool: "shell", decision: "allow" }] })).toBe(
    "allow rules[0]",
  );
});
