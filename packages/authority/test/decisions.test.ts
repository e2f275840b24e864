import { describe, expect, test } from "vitest";
import { narrow } from "../src/index.ts";
import { action, authority, call, fetching, file, modes, shell, verdict } from "./support.ts";

const ask = ["git push*"];

test.each([
  ["a read", file("read", "a"), "allow allow allow"],
  ["a write", file("write", "a"), "ask allow allow"],
  ["a plain command", shell("ls"), "ask allow allow"],
  ["a command that cannot be analysed", shell('eval "$x"'), "ask ask allow"],
  ["a command on the ask list", shell("git push"), "ask ask ask"],
  ["a fetch with the network off", fetching, "ask ask ask"],
  ["an MCP tool in readTools", call("t__search", { source: "mcp", kind: "read" }), "allow allow allow"],
  ["another MCP tool", call("t__close", { source: "mcp" }), "ask ask allow"],
  ["an Action that computes", action({ kind: "compute" }), "allow allow allow"],
  ["an Action that prepares", action({ kind: "prepare" }), "allow allow allow"],
  ["an Action of medium risk", action({ risk: "medium" }), "ask allow allow"],
  ["an Action of high risk", action({ risk: "high" }), "ask ask ask"],
  ["an irreversible Action", action({ irreversible: true }), "ask ask ask"],
  ["a delegate", call("delegate__a", { source: "engine" }), "allow allow allow"],
])("%s, under manual, guarded-auto and full-auto", (_, proposed, expected) => {
  expect(modes.map((approval) => authority({ approval, ask }).decide(proposed).decision).join(" ")).toBe(expected);
});

test("the policy's switches each name themselves", () => {
  expect(verdict(shell("ls"), { tools: ["read"] })).toBe("deny runtime.tools");
  expect(verdict(action(), { tools: [] })).toBe("allow runtime.approval");
  expect(verdict(file("write", "a"), { filesystem: "read-only" })).toBe("deny runtime.filesystem");
  expect(verdict(shell("ls"), { filesystem: "read-only" })).toBe("allow runtime.approval");
  expect(verdict(fetching)).toBe("ask runtime.network_access");
  expect(verdict(fetching, { network_access: true, approval: "manual" })).toBe("allow runtime.approval");
});

describe("rules", () => {
  const allowAll = { tool: "*", decision: "allow" };

  test("the strictest match wins, wherever it stands, in either spelling", () => {
    const rules = [
      allowAll,
      { tool: "orders__refund", when: "input.amount > 500", decision: "deny" },
      { tool: "orders.*", when: "input.amount > 100 && principal.id != 'boss'", decision: "ask" },
    ];
    const refund = (amount, id = "ann") => verdict(action({}, { input: { amount }, principal: { id } }), { rules });
    expect([refund(1), refund(101), refund(101, "boss"), refund(501)]).toEqual([
      "allow rules[0]",
      "ask rules[2]",
      "allow rules[0]",
      "deny rules[1]",
    ]);
  });

  test("allow lifts the asks of the approval mode, of risk and of the network", () => {
    for (const proposed of [action({ irreversible: true }), action({ risk: "high" }), fetching, shell("$x")]) {
      expect(verdict(proposed, { rules: [allowAll], approval: "manual" })).toBe("allow rules[0]");
    }
  });

  test("allow lifts no denial, and not the ask list", () => {
    const settings = { rules: [allowAll], ask, protect: [".env"] };
    expect(verdict(shell("git push"), settings)).toBe('ask safety.dangerous_shell_commands.ask["git push*"]');
    expect(verdict(file("read", ".env"), settings)).toBe('deny safety.protected_paths[".env"]');
    expect(verdict(action({}, { envelopes: [{ actions: [] }] }), settings)).toBe("deny envelope.actions");
  });

  test.each(["inptu.amount > 5", "input.amount >"])("the condition %j is refused at once", (when) => {
    expect(() => authority({ rules: [{ tool: "*", when, decision: "deny" }] })).toThrow(
      expect.objectContaining({ code: "INVALID_INPUT" }),
    );
  });

  test("the constraints of all matches hold together, also on a call that asks", () => {
    const rules = [
      { ...allowAll, constraints: { timeoutMs: 9, maxOutputBytes: 1, sandbox: { readOnly: true } } },
      { ...allowAll, constraints: { timeoutMs: 5, sandbox: { network: false } } },
    ];
    expect(authority({ rules, ask }).decide(shell("git push"))).toMatchObject({
      decision: "ask",
      constraints: { timeoutMs: 5, maxOutputBytes: 1, sandbox: { readOnly: true, network: false } },
    });
    expect(verdict(file("write", "a"), { rules })).toBe("deny rules[0]");
    expect(verdict(fetching, { rules })).toBe("deny rules[1]");
  });
});

test.each([
  [[{ actions: ["orders.*"], realms: ["billing"] }], undefined, "low", "allow runtime.approval"],
  [[{ actions: ["orders__refund"] }], undefined, "low", "allow runtime.approval"],
  [[{ actions: ["orders.list"] }], undefined, "low", "deny envelope.actions"],
  [[{}, { realms: ["hr"] }], undefined, "low", "deny envelope.realms"],
  [[{ maxRisk: "low" }], undefined, "medium", "ask envelope.maxRisk"],
  [[{ maxRisk: "high" }], undefined, "high", "allow runtime.approval"],
  [[{ maxRisk: "high" }], { realms: ["billing"] }, "high", "allow runtime.approval"],
  [[{ maxRisk: "high" }], { maxRisk: "low" }, "medium", "ask envelope.maxRisk"],
  [[], { maxRisk: "high" }, "high", "ask envelope.maxRisk"],
  [[{ actions: [] }], { actions: ["*"] }, "low", "deny envelope.actions"],
])("envelopes %j, the principal's %j, and %s risk: %s", (envelopes, envelope, risk, expected) => {
  expect(verdict(action({ risk }, { envelopes, principal: { id: "ann", envelope } }))).toBe(expected);
});

test("what cannot be judged is denied", () => {
  expect(verdict(call("read", {}, { facts: undefined }))).toBe("deny authority");
  const allowed = authority().decide(shell("ls"));
  expect(narrow(allowed, { decision: "yes", rule: "authorize", reason: "" }).decision).toBe("deny");
});
