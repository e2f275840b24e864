import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defaultPolicy, defineAction } from "@reins/core";
import { openHost } from "@reins/host";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { jexlConditions } from "../../packages/condition-jexl/src/index.ts";
import { literalOf } from "../../packages/host/src/suggest/candidates.ts";
import { project, reins } from "../support/cli.ts";
import { manifest, testHost } from "../support/host.ts";

const calling = (tool, input) => manifest([{ id: "call", type: "tool", tool, input }]);
const shell = (command) => calling("shell", { command });
const write = (path) => calling("write", { path, content: "x" });
const answering = (approved) => ({ ask: async () => ({ approved }) });

test("the printed rules spare what was approved once they are in the configuration, and nothing else", async () => {
  const config = "policy: policy.yaml\n";
  const safety = { ...defaultPolicy.safety, dangerous_shell_commands: { ask: ["rm *"] } };
  const cwd = project({ "reins.config.yaml": config, "policy.yaml": { ...defaultPolicy, safety } });
  const open = async () => {
    const host = await openHost({ cwd });
    onTestFinished(() => host.close());
    return { host, run: async (definition, options?) => (await host.run(definition, options)).result() };
  };
  const quoted = `echo "it's" || true`;
  const before = await open();
  for (const definition of [write("a"), shell(quoted), shell(quoted), shell("echo both"), shell("rm -rf gone")]) {
    await before.run(definition, answering(true));
  }
  // This refusal counts although its run never takes it up.
  const refused = await before.run(shell("echo both"));
  await before.host.deny(refused.approvals[0].id);
  await before.host.cancel(refused.runId);

  const { code, stdout, stderr } = await reins(["policy", "suggest"], { cwd });
  expect([code, readFileSync(join(cwd, "reins.config.yaml"), "utf8")]).toEqual([0, config]);
  expect(stdout.match(/(?<=tool: ")\w+|approved [\w ]+/g)).toEqual([
    "shell",
    "approved 2 times",
    "write",
    "approved once",
  ]);
  expect(stderr).toContain(`"echo both"}: Its rule would let through a call that was refused in run ${refused.runId}.`);
  expect(stderr).toContain('"rm -rf gone"}: No rule lifts the ask of safety.dangerous_shell_commands.ask');

  writeFileSync(join(cwd, "reins.config.yaml"), config + stdout);
  const after = await open();
  const statuses = [];
  for (const definition of [shell(quoted), write("b"), shell(`${quoted}; ls`), shell("echo both"), write(".env")]) {
    statuses.push((await after.run(definition)).status);
  }
  expect(statuses).toEqual(["completed", "completed", "suspended", "suspended", "failed"]);
  expect((await after.host.suggestPolicy()).rules).toEqual([]);
});

test("a refusal in a run that is not named narrows a rule, and an irreversible Action gets none", async () => {
  const send = defineAction({
    name: "send",
    description: "s",
    kind: "write",
    irreversible: true,
    input: z.object({}),
    run: () => "",
  });
  const { host, run } = await testHost(undefined, { workspace: project({ b: "old" }), actions: [send] });
  const written = await run(write("a"), answering(true));
  const sent = await run(calling("send", {}), answering(true));
  await run(write("unnamed"), answering(true));
  await run(calling("edit", { path: "b", old: "old", new: "new" }), answering(false));

  expect(await host.suggestPolicy([written.runId, sent.runId])).toMatchObject({
    rules: [{ tool: "write", when: "input.path == 'a'" }],
    leftOut: [{ tool: "send", reason: expect.stringContaining("cannot be undone") }],
    runsChecked: 4,
  });
  await expect(host.suggestPolicy(["nope"])).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  expect(await host.forTenant("acme").suggestPolicy()).toMatchObject({ rules: [], runsChecked: 0 });
});

test("whatever people answer, the rules allow no refused call, and each approved one unless they say why", async () => {
  const note = defineAction({
    name: "note",
    description: "n",
    kind: "write",
    input: z.object({ path: z.string() }),
    run: () => "",
  });
  const answer = fc.record({
    tool: fc.constantFrom("write", "note"),
    path: fc.constantFrom("a", "b", "it's"),
    principal: fc.constantFrom({ id: "local" }, { id: "bot" }, { id: "bot", tenant: "acme" }),
    approved: fc.boolean(),
  });
  const inputOf = ({ tool, path }) => (tool === "write" ? { path, content: "x" } : { path });
  const property = fc.asyncProperty(fc.array(answer, { minLength: 3, maxLength: 6 }), async (answers) => {
    const options = { workspace: project(), actions: [note] };
    const { host, run } = await testHost(undefined, options);
    const runIds = [];
    for (const each of answers) {
      const runOptions = { principal: each.principal, ...answering(each.approved) };
      runIds.push((await run(calling(each.tool, inputOf(each)), runOptions)).runId);
    }

    const { rules, leftOut } = await host.suggestPolicy();
    const changed = await testHost(undefined, { ...options, rules });
    for (const [index, each] of answers.entries()) {
      const { decision } = await changed.host.checkPolicy(each.tool, inputOf(each), each.principal);
      const isLeftOut = leftOut.some(({ runId }) => runId === runIds[index]);
      if (!each.approved) expect(decision).toBe("ask");
      else if (!isLeftOut) expect(decision).toBe("allow");
      else expect(answers.some(({ approved, tool }) => !approved && tool === each.tool)).toBe(true);
    }
  });
  await fc.assert(property, { seed: 17, numRuns: 12 });
});

test("a quoted value equals its text and no other", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."a '\"{}|&()\n", "{{", "\\"), maxLength: 8 });
  const property = fc.property(text, text, (value, other) => {
    const literal = literalOf(value);
    expect(literal === undefined).toBe(/\\|\{\{/.test(value));
    if (literal === undefined) return;
    const condition = jexlConditions.compile(`x == ${literal}`);
    const holdsFor = (x) => condition.test({ variable: () => x, template: () => undefined });
    expect([holdsFor(value), holdsFor(other)]).toEqual([true, other === value]);
  });
  await fc.assert(property, { seed: 17, numRuns: 1000 });
});
