import { defaultPolicy } from "@reins/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createAuthority } from "../src/index.ts";

const confinement = {
  workspace: "/work",
  home: "/home/me",
  protectedPaths: [],
  readOnlyPaths: [],
  hiddenPaths: [],
  writable: true,
  network: true,
};

function decide(id, facts, rules, { approval = "full-auto", source = "builtin", hostRules = [] } = {}) {
  const policy = { ...defaultPolicy, runtime: { ...defaultPolicy.runtime, approval, network_access: true } };
  const tool = { id, name: id, source, kind: "write", risk: "low", irreversible: false, inputSchema: {} };
  const permissions = rules.map((rule) => ({ decision: "deny", file: "s.json", written: "R", tools: [id], ...rule }));
  const call = { tool, input: {}, facts, principal: { id: "me" }, envelopes: [], permissions };
  return createAuthority({ policy, confinement, rules: hostRules }).decide(call).decision;
}

test.each([
  ["git push *", "git push", "deny"],
  ["git push *", "ls && FOO=1 timeout 9 /usr/bin/git -C a push origin", "deny"],
  ["git push *", "bash -c 'git push'", "deny"],
  ["git push *", "git $verb", "ask"],
  ["git push *", 'eval "$x"', "ask"],
  ["git push *", "echo git push; git pushy", "allow"],
  ["npm run build", "npm run build:all", "allow"],
  ["curl * | sh", "curl x  | sh", "deny"],
])("Bash(%s) makes of %j: %s", (pattern, command, expected) => {
  expect(decide("shell", { command }, [{ command: pattern }])).toBe(expected);
});

test.each([
  ["example.com", "EXAMPLE.com.", "deny"],
  ["example.com", "api.example.com", "allow"],
  ["*.example.com", "a.b.example.com", "deny"],
  ["*.example.com", "example.com", "allow"],
  ["example.*", "example.other.com", "allow"],
])("WebFetch(domain:%s) makes of %s: %s", (domain, host, expected) => {
  expect(decide("web_fetch", { network: `https://${host}/a` }, [{ domain }])).toBe(expected);
});

test("a rule for a server is about its tools, and not an Action of the same name", () => {
  const rules = [{ tools: ["mcp__git__*"] }];
  expect(decide("git__push", {}, rules, { source: "mcp" })).toBe("deny");
  expect(decide("git__push", {}, rules, { source: "action" })).toBe("allow");
});

test("a permission only ever narrows, and no host rule lifts it", async () => {
  const order = ["allow", "ask", "deny"];
  const modes = fc.constantFrom("manual", "guarded-auto", "full-auto");
  const hostRules = fc.array(fc.record({ tool: fc.constant("*"), decision: fc.constantFrom(...order) }), {
    maxLength: 1,
  });
  const property = fc.property(modes, hostRules, fc.constantFrom("ask", "deny"), (approval, rules, decision) => {
    const judge = (permissions) => decide("shell", { command: "ls" }, permissions, { approval, hostRules: rules });
    expect(order.indexOf(judge([{ decision }]))).toBe(Math.max(order.indexOf(judge([])), order.indexOf(decision)));
    expect(judge([{ decision, command: "rm *" }])).toBe(judge([]));
  });
  await fc.assert(property, { seed: 17, numRuns: 50 });
});
