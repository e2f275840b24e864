import * as fc from "fast-check";
import { expect, test } from "vitest";
import { narrow, pathRules } from "../src/index.ts";
import { action, authority, confinement, fetching, file, modes, shell } from "./support.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 4, numRuns: 1000 });
const rank = ({ decision }) => ["allow", "ask", "deny"].indexOf(decision);
const one = (...values) => fc.constantFrom(...values);
const joined = (unit, separator, maxLength) =>
  fc.array(unit, { minLength: 1, maxLength }).map((all) => all.join(separator));
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const ask = ["rm *", "git push*"];
const simple = one("ls", "rm x", "git push", "git status", "git $a", "$a b", "echo rm", 'eval "$a"', "sh");
const prefix = one("", "env A=1 ", "sudo ", "timeout 5 ", "nice -n 1 ", "xargs ", "command ");
const wrapper = one(
  (inner) => `ls && ${inner}`,
  (inner) => `${inner} | cat`,
  (inner) => `( ${inner} )`,
  (inner) => `echo "$( ${inner} )"`,
  (inner) => `cat <( ${inner} )`,
  (inner) => `if true; then ${inner}; fi`,
  (inner) => `sh -c ${quoted(inner)}`,
  (inner) => `eval ${quoted(inner)}`,
  (inner) => `find . -exec bash -c ${quoted(inner)} \\;`,
);
const name = one("a", "b", ".env", "ab");
const path = joined(name, "/", 4);
const pattern = joined(fc.oneof(name, one("*", "**", "a*", "?", "[ab]")), "/", 3).chain((text) =>
  one(text, `${text}/`, `/${text}`),
);
const risk = one("low", "medium", "high");
const calls = fc.oneof(
  simple.map(shell),
  fc.constant(fetching),
  fc.tuple(one("read", "write"), path).map(([access, where]) => file(access, where)),
  fc.record({ risk, irreversible: fc.boolean(), kind: one("read", "write") }).map((tool) => action(tool)),
);
const rule = (decision) => fc.record({ tool: one("*", "shell", "orders.*"), decision });

test("narrowing never widens a verdict or a constraint", async () => {
  const decision = fc.record({
    decision: one("allow", "ask", "deny"),
    constraints: fc.record(
      { timeoutMs: fc.integer({ min: 1 }), sandbox: one({ readOnly: true }, { network: false }) },
      { requiredKeys: [] },
    ),
  });
  await check(decision, decision, (a, b) => {
    const both = narrow(a, b);
    expect(rank(both)).toBe(Math.max(rank(a), rank(b)));
    if (both.decision === "deny") return;
    for (const { constraints } of [a, b]) {
      expect(both.constraints?.timeoutMs ?? Infinity).toBeLessThanOrEqual(constraints.timeoutMs ?? Infinity);
      expect(both.constraints?.sandbox ?? {}).toMatchObject(constraints.sandbox ?? {});
    }
  });
});

test("a stricter policy, a further restricting rule or a principal's envelope never allows more", async () => {
  const base = fc.record({
    approval: one(...modes),
    rules: fc.array(rule(one("allow", "ask", "deny")), { maxLength: 2 }),
  });
  const envelope = fc.record({ maxRisk: risk, realms: one([], ["billing"]) }, { requiredKeys: [] });
  await check(base, calls, pattern, rule(one("ask", "deny")), envelope, (settings, call, closed, extra, own) => {
    const judge = (change, proposed = call) =>
      rank(authority({ network_access: true, ...settings, ...change }).decide(proposed));
    const changes = [
      ...[{ ask }, { protect: [closed] }, { filesystem: "read-only" }, { network_access: false }, { tools: ["read"] }],
      { approval: modes[Math.max(0, modes.indexOf(settings.approval) - 1)] },
      { rules: [extra, ...settings.rules] },
    ];
    const stricter = [
      ...changes.map((change) => judge(change)),
      judge({}, { ...call, principal: { id: "a", envelope: own } }),
    ];
    expect(Math.min(...stricter)).toBeGreaterThanOrEqual(judge({}));
  });
});

test("wrapping a command never makes it more allowed", async () => {
  await check(
    one(...modes),
    simple,
    prefix,
    fc.array(wrapper, { maxLength: 4 }),
    (approval, command, before, wrappers) => {
      const { decide } = authority({ approval, ask });
      const wrapped = wrappers.reduce((inner, wrap) => wrap(inner), before + command);
      expect(rank(decide(shell(wrapped)))).toBeGreaterThanOrEqual(rank(decide(shell(command))));
    },
  );
});

test("any text can be judged as a command, a pattern or a path", async () => {
  const piece = one(..."'\"`\\(){}[]<>|&;#*!~/- \n", "$", "$(", "<<", "sh -c ", "env ", "xargs ", "rm", "case ");
  const text = joined(fc.oneof({ arbitrary: piece, weight: 5 }, fc.string({ unit: "binary", maxLength: 2 })), "", 25);
  await check(text, text, (a, b) => {
    const { decide } = authority({ ask: [b, ...ask], protect: [b] });
    expect([decide(shell(a)).rule, decide(file("write", a)).rule]).not.toContain("authority");
  });
});

test("the search that finds files for a sandbox closes exactly what a direct read is denied", async () => {
  const patterns = fc.array(
    pattern.chain((text) => one(text, text, `!${text}`)),
    { maxLength: 3 },
  );
  await check(patterns, path, (protectedPaths, where) => {
    const rules = pathRules({ ...confinement, protectedPaths });
    const names = `${confinement.workspace}/${where}`.split("/").slice(1);
    const found = names.some((entry, at) =>
      rules.searchIn(`/${names.slice(0, at).join("/")}`)?.(entry, at < names.length - 1),
    );
    expect(found).toBe(rules.protectedBy(`/${names.join("/")}`) !== undefined);
  });
});
