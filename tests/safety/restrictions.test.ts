import { defaultPolicy } from "@reins/core";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { seeded } from "../support/choices.ts";
import { project, reins } from "../support/cli.ts";
import { echo, fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";
import { startInboxServer } from "./inbox-server.ts";

const greeting = manifest([prompt("one", "hello")]);
const refund = {
  name: "orders.refund",
  realm: "billing",
  kind: "write",
  input: z.object({
    amount: z.number().default(1000),
    lines: z.array(z.object({ sku: z.string(), restock: z.boolean().default(true) })).optional(),
    extra: z.record(z.string(), z.string()).optional(),
  }),
  run: ({ amount }) => amount,
};
// Never started: the checks that need no server must not start one.
const tracker = { command: "no-such-program" };
const deny = (tool, when) => ({ tool, when, decision: "deny" });
const said = (problems) => problems.map(({ message, hint }) => `${message} ${hint}`);
const withSafety = (safety) => ({ ...fullAuto, safety: { ...fullAuto.safety, ...safety } });

async function warningsOf(options, runOptions) {
  const { run } = await testHost(echo, { actions: [refund], connections: { tracker }, ...options });
  return said((await run(greeting, runOptions)).warnings);
}

test("validate, run, doctor and policy check each report a rule that matches nothing", async () => {
  const cwd = project({
    "reins.config.yaml": "rules:\n  - { tool: Bash, decision: deny }\n",
    "agent.json": manifest([{ id: "list", type: "tool", tool: "glob", input: { pattern: "*" } }]),
  });
  const commands = [
    ["validate", "reins.config.yaml"],
    ["validate", "agent.json", "reins.config.yaml"],
    ["run", "agent.json"],
    ["doctor"],
    ["policy", "check", "shell", '{"command": "ls"}'],
  ];
  for (const args of commands) {
    const { code, stdout, stderr } = await reins(args, { cwd, env: { HOME: project() } });
    expect(code, stderr).toBe(0);
    expect((stdout + stderr).match(/"Bash" matches no tool.*?Did you mean "shell"/gs), args[0]).toHaveLength(1);
  }
}, 120_000);

describe("a rule", () => {
  test.each([
    [deny("Shell"), '"shell"'],
    [deny("shel"), '"shell"'],
    [deny("Bash(rm *)"), '"shell"'],
    [deny("WebFetch"), '"web_fetch"'],
    [deny("order.refund"), '"orders.refund"'],
    [deny("refund"), '"orders.refund"'],
    [deny("oders.*"), '"orders.*"'],
    [deny("orders"), '"orders.*"'],
    [deny("tracker"), '"tracker__*"'],
    [deny("traker__label"), '"tracker__label"'],
    [deny("mcp__tracker__label"), '"tracker__label"'],
    [deny("billing"), "Name a built-in tool"],
    [deny("shell", "input.cmd == 'ls'"), "command"],
    [deny("orders.*", "input.amont > 5"), '"amount"'],
    [deny("orders.refund", "input.lines[0].skuu == 'x'"), '"sku"'],
    [deny("*", "principal.tennant == 'a'"), '"tenant"'],
    [deny("tracker__*", "tool.knd == 'write'"), '"kind"'],
    [{ tool: "orders.refund", decision: "allow", constraints: { sandbox: { readOnly: true } } }, "only for built-in"],
  ])("%j is reported, with %s", async (rule, likely) => {
    expect(await warningsOf({ rules: [rule] })).toEqual([expect.stringContaining(likely)]);
  });

  test("that can match is not reported", async () => {
    const rules = [
      ...["*", "web_*", "orders__refund", "tracker.label", "run_code", "delegate__*", "*__delete"].map((tool) =>
        deny(tool),
      ),
      deny("*", "input.anything == 1"),
      deny("orders.refund", "input.lines[0].sku == input.extra.any && principal.attributes.plan == 'x'"),
      deny("w*", "input.url == 'x' || input.path == 'x'"),
    ];
    expect(await warningsOf({ rules })).toEqual([]);
  });

  test("for a manifest's alias is not reported in that manifest's runs", async () => {
    const { host } = await testHost(echo, { connections: { tracker }, rules: [deny("mine__label")] });
    const aliased = { ...greeting, connections: [{ ref: "tracker", alias: "mine" }] };
    expect((await host.run(aliased)).warnings).toEqual([]);
    expect((await host.run(greeting)).warnings).toHaveLength(1);
  });

  test.each([
    [deny("orders.refund", "input.amount > 500"), {}, "deny"],
    [deny("orders.refund", "input.amount > 500"), { amount: 5 }, "allow"],
    [deny("orders.refund", "!input.amount"), {}, "deny"],
    [deny("orders.refund", "input.lines[0].restock"), { lines: [{ sku: "a" }] }, "deny"],
    [deny("orders.refund", "input.lines[0].restock"), { lines: [{ sku: "a", restock: false }] }, "allow"],
  ])("%j judges %j both with and without its defaults: %s", async (rule, input, decision) => {
    const { host } = await testHost(echo, { policy: fullAuto, actions: [refund], rules: [rule] });
    expect(await host.checkPolicy("orders.refund", input)).toMatchObject({ decision });
  });

  test("is reported if and only if it denies no tool", async () => {
    const { pick, below } = seeded(1);
    const calls = { shell: { command: "ls" }, read: { path: "a" }, "orders.refund": {} };
    const edits = [
      (name) => name,
      (name) => name.toUpperCase(),
      (name) => name.replace(".", "__"),
      (name) => `${name.slice(0, 3 + below(2))}*`,
      (name) => `${name}_*`,
      (name) => name.slice(0, -1),
    ];
    for (let round = 0; round < 40; round++) {
      const tool = pick(Object.keys(calls));
      const rule = deny(pick(edits)(tool));
      const { host } = await testHost(echo, { policy: fullAuto, actions: [refund], rules: [rule] });
      const { decision, warnings = [] } = await host.checkPolicy(tool, calls[tool]);
      expect(warnings.length, rule.tool).toBe(decision === "deny" ? 0 : 1);
    }
  });
});

test.each([
  [{ envelope: { realms: ["biling"] } }, undefined, '"billing"'],
  [{ envelope: () => ({ actions: ["order.*"] }) }, undefined, '"orders.*"'],
  [{ envelope: { actions: ["shell"] } }, undefined, "only Actions"],
  [{ envelope: { blastRadius: 1 }, actions: [] }, undefined, "has no Actions"],
  [{}, { id: "agent", envelope: { actions: ["orders.refnd"] } }, '"orders.refund"'],
])("an envelope that matches nothing is reported: %j %j", async (options, principal, likely) => {
  expect(await warningsOf(options, { principal })).toEqual([expect.stringContaining(likely)]);
});

describe("a policy's pattern", () => {
  test.each([
    ["$HOME/.ssh/**", "~/"],
    ["*.{pem,key}", "Braces"],
    ["secrets\\key", "Put /"],
    [".*\\.pem$", ".gitignore"],
    [".env, .env.*", "item of the list"],
    [" .env", "space"],
    ["Tax\u00a0returns/**", "no-break space"],
    ["Read(.env)", "only the path"],
    ["key/", "is a file"],
    ["key/**", "is a file"],
  ])("%j is reported for a protected path", async (pattern, hint) => {
    const options = { policy: withSafety({ protected_paths: [pattern] }), workspace: project({ key: "" }) };
    expect(await warningsOf(options)).toEqual([expect.stringContaining(hint)]);
  });

  test.each(["curl * | sh", "Bash(rm *)", "git push:*"])("%j is reported on the ask list", async (pattern) => {
    const cwd = project({ "policy.json": withSafety({ dangerous_shell_commands: { ask: [pattern] } }) });
    const { host } = await testHost();
    const { problems } = await host.validate(`${cwd}/policy.json`);
    expect(problems).toMatchObject([{ severity: "warning", message: expect.stringContaining(pattern) }]);
  });

  test("that is sound is not reported, even if no such file exists", async () => {
    const paths = [...defaultPolicy.safety.protected_paths, "keys/", "../other/key", "a\\*b", "my notes.txt"];
    const ask = ["rm *", "npm run deploy:*", "git push*"];
    const policy = withSafety({ protected_paths: paths, dangerous_shell_commands: { ask } });
    expect(await warningsOf({ policy })).toEqual([]);
  });
});

describe("an Expert's disallowedTools", () => {
  const expertWith = (rest) => ({ key: "helper", instruction: "Help.", ...rest });

  test.each([
    ["Bash", ['"shell"']],
    ["tracker.label", ['"tracker__label"']],
    ["shell", []],
    ["tracker__label", []],
  ])("entry %s gives %j", async (name, likely) => {
    const { host } = await testHost(echo, { connections: { tracker } });
    const { warnings } = await host.runExpert(expertWith({ disallowedTools: [name] }), "?");
    expect(said(warnings)).toEqual(likely.map((text) => expect.stringContaining(text)));
  });

  test("and every other name of a server's tool are checked once the server runs", async () => {
    const { url } = await startInboxServer();
    const { host } = await testHost(echo, {
      connections: { mail: { url, tools: ["inbox", "notes"], readTools: ["inbx"] } },
      rules: [deny("mail__delet"), deny("mail__delete"), deny("mail__notes", "input.not == 'x'")],
    });
    const expert = expertWith({
      tools: ["mail__*"],
      disallowedTools: ["mail__nots", "mail__delete", "shell"],
      skills: { mail: { type: "mcpSseSkill", endpoint: url, omit: ["inboxx"] } },
    });
    const events = await Array.fromAsync((await host.runExpert(expert, "?")).events());
    const ofHost = [/"inbx".*"inbox"/, /"mail__delet".*"mail__delete"/, /input\.not,.*"note"/];
    const ofExpert = [/"mail__nots".*"mail__notes"/, /`omit`.*"inboxx".*"inbox"/];
    const count = (texts, patterns) => patterns.map((pattern) => texts.filter((text) => pattern.test(text)).length);
    const notices = ofType(events, "notice").map(({ message }) => message.replaceAll("\n", " "));
    expect(notices).toHaveLength(5);
    expect(count(notices, [...ofHost, ...ofExpert])).toEqual([1, 1, 1, 1, 1]);
    const checked = said((await host.checkPolicy("mail__inbox", {})).warnings).map((text) => text.replace("\n", " "));
    expect(count(checked, ofHost)).toEqual([1, 1, 1]);
  });
});
