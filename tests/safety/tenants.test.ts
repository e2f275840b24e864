import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project, reins, repository } from "../support/cli.ts";
import { echo, fullAuto, manifest, prompt, startReceiver, testHost } from "../support/host.ts";
import { startInboxServer } from "./inbox-server.ts";

const oauth = { type: "oauth", profile: "mail" };
const call = (tool, input = {}) => manifest([{ id: "call", type: "tool", tool, input }]);
const greeting = manifest([prompt("one", "hello"), prompt("two", "again")]);
const waiting = manifest([{ id: "sign", type: "approval", prompt: "Go?" }]);
const expert = { key: "helper", instruction: "Help." };
const ann = { id: "agent", actsFor: "ann", tenant: "a" };
const bob = { id: "agent", actsFor: "bob", tenant: "a" };
const otherAnn = { ...ann, tenant: "b" };
const credentials = async ({ principal }) => `token-${principal.actsFor}@${principal.tenant}`;

async function mailHost(connection = {}, options = {}) {
  const server = await startInboxServer();
  const connections = { mail: { url: server.url, ...connection } };
  return { server, ...(await testHost(echo, { policy: fullAuto, connections, credentials, ...options })) };
}

describe("MCP sessions", () => {
  test("each principal reads with their own token, in a session that their later runs use again", async () => {
    const { run, server } = await mailHost({ auth: oauth });
    const outputs = [];
    for (const principal of [ann, bob, otherAnn, ann])
      outputs.push((await run(call("mail__inbox"), { principal })).output);
    expect(outputs).toEqual(["mail of ann@a", "mail of bob@a", "mail of ann@b", "mail of ann@a"]);
    expect(server.opened()).toBe(3);
  });

  test("a token that is chosen by an attribute is not used for another value of it", async () => {
    const byAccount = async ({ principal }) => `token-${principal.attributes.account}`;
    const { run } = await mailHost({ auth: oauth }, { credentials: byAccount });
    for (const account of ["work", "home"]) {
      const { output } = await run(call("mail__inbox"), { principal: { ...ann, attributes: { account } } });
      expect(output).toBe(`mail of ${account}`);
    }
  });

  test.each([
    [{}, "second"],
    [{ shared: true }, "first,second"],
  ])("with %j, what a server keeps in a session shows another principal %s", async (connection, shown) => {
    const { run } = await mailHost(connection);
    await run(call("mail__notes", { note: "first" }), { principal: ann });
    expect((await run(call("mail__notes", { note: "second" }), { principal: bob })).output).toBe(shown);
  });

  test("a connection with a principal's token cannot be shared", async () => {
    const { run } = await mailHost({ auth: oauth, shared: true, required: true });
    expect((await run(call("mail__inbox"), { principal: ann })).error.message).toContain("is shared");
  });

  test("each principal has their own process of a skill's server", async () => {
    const args = [join(repository, "packages/mcp/test/fixtures/awkward-server.mjs")];
    const skills = { local: { type: "mcpStdioSkill", command: process.execPath, args, pick: ["pid"] } };
    const script = ({ results }) => (results[0] ? String(results[0].output) : { calls: [{ name: "pid", input: {} }] });
    const { host } = await testHost(script, { policy: fullAuto });
    const ask = async () => ({ approved: true });
    const pids = [];
    for (const principal of [ann, otherAnn, ann])
      pids.push((await (await host.runExpert({ ...expert, skills }, "?", { principal, ask })).result()).output);
    expect(pids[0]).toMatch(/^\d+$/);
    expect(pids.map((pid) => pid === pids[0])).toEqual([true, false, true]);
  });

  test("idle sessions do not pile up, and one that a run is using stays open", async () => {
    const { host, run, server } = await mailHost({ auth: oauth });
    const open = await host.openRun({ principal: ann });
    await open.call("mail__notes", { note: "kept" });
    for (let user = 0; user < 25; user++)
      await run(call("mail__inbox"), { principal: { ...ann, actsFor: `user-${user}` } });
    await expect.poll(() => server.sessions.size).toBe(17);
    expect((await open.call("mail__notes")).output).toBe("kept");
    const { output } = await run(call("mail__inbox"), { principal: { ...ann, actsFor: "user-0" } });
    expect(output).toBe("mail of user-0@a");
    await host.close();
    expect(server.sessions.size).toBe(0);
  });

  test("one principal's refused login neither stops another nor is shown to them", async () => {
    const { host, run } = await mailHost({ auth: oauth });
    const banned = { ...ann, actsFor: "banned" };
    await expect(host.checkPolicy("mail__inbox", {}, banned)).rejects.toThrow("locked out");
    await host.sdk(banned);
    expect(host.forTenant("b").warnings).toEqual([]);
    expect((await run(call("mail__inbox"), { principal: otherAnn })).output).toBe("mail of ann@b");
  });
});

describe("building on an earlier run", () => {
  test.each([
    [otherAnn, "RUN_NOT_FOUND"],
    [{ id: "agent", actsFor: "ann" }, "RUN_NOT_FOUND"],
    [bob, "INVALID_INPUT"],
  ])("%j can neither continue nor fork another's", async (principal, code) => {
    const { host, run } = await testHost();
    const { runId } = await run(greeting, { principal: ann });
    await expect(host.runExpert(expert, "?", { continue: runId, principal })).rejects.toMatchObject({ code });
    await expect(host.runExpert(expert, "?", { continue: "last", principal })).rejects.toMatchObject({ code });
    await expect(host.fork(runId, { from: "two", principal })).rejects.toMatchObject({ code });
    expect(await host.runs()).toHaveLength(1);
  });

  test("a conversation stays with its principal, whose attributes may change", async () => {
    const { host, run } = await testHost(({ instructions }) => instructions, {
      instructions: ({ principal }) => JSON.stringify(principal),
    });
    const { runId } = await run(greeting, { principal: ann });
    const upgraded = { ...ann, attributes: { plan: "pro" } };
    const outputOf = async (principal) =>
      (await (await host.runExpert(expert, "?", { continue: runId, principal })).result()).output;
    expect(await outputOf(undefined)).toContain('"actsFor":"ann"');
    expect(await outputOf(upgraded)).toContain('"plan":"pro"');
    expect(await host.forTenant("a").runs()).toHaveLength(3);
  });

  test.each([
    ["the principal of another tenant", "b", (header) => Object.assign(header.run, { tenant: "b" })],
    ["an approval of another run", "a", (header) => Object.assign(header.state.pending[0], { runId: "theirs" })],
  ])("an import cannot bring in %s", async (_, tenant, edit) => {
    const source = await testHost();
    const { runId } = await source.run(waiting, { principal: ann });
    const lines = (await Array.fromAsync(source.host.export(runId))).map((line) => JSON.parse(line));
    edit(lines[0]);
    delete lines.at(-1).sha256;
    const file = join(project(), "run.jsonl");
    writeFileSync(file, lines.map((line) => JSON.stringify(line)).join("\n"));
    const { host } = await testHost();
    await expect(host.forTenant(tenant).import(file)).rejects.toThrow("does not describe the run");
    expect(await host.runs()).toEqual([]);
  });

  test("a tenant that takes the id of another's pruned run sends other idempotency keys", async () => {
    const { url, requests, webhooks } = await startReceiver();
    const keys = [];
    const actions = [{ name: "note", kind: "write", run: (_input, { idempotencyKey }) => keys.push(idempotencyKey) }];
    const { host, run } = await testHost(echo, { policy: fullAuto, webhooks, actions });
    const steps = [...call("note").steps, { id: "send", type: "webhook", url: `${url}/x` }];
    for (const principal of [ann, otherAnn, ann]) {
      await run(manifest(steps), { runId: "order-1", principal });
      expect((await host.replay("order-1")).matches).toBe(true);
      await host.prune({ olderThanMs: 0 });
    }
    for (const sent of [keys, requests.map(({ key }) => key)])
      expect(sent.map((key) => key === sent[0])).toEqual([true, false, true]);
  });
});

test.each(["events", "export"])("a paused reader of %s gets nothing of a run that takes the id", async (method) => {
  const reading = Promise.withResolvers();
  const { host, run } = await testHost(async (request) => reading.promise.then(() => echo(request)));
  const first = await host.run(greeting, { runId: "order-1", principal: ann });
  const stream = host.forTenant("a")[method]("order-1", { follow: true })[Symbol.asyncIterator]();
  await stream.next();
  reading.resolve();
  await first.result();
  await host.prune({ olderThanMs: 0 });
  const longer = manifest(Array.from({ length: 5 }, (_, index) => prompt(`step${index}`, "theirs")));
  await run(longer, { runId: "order-1", principal: otherAnn });
  let seen = "";
  try {
    for await (const item of stream) seen += JSON.stringify(item);
  } catch (error) {
    expect(error.code).toBe("RUN_NOT_FOUND");
  }
  expect(seen).not.toContain("theirs");
});

describe("options that a method does not have", () => {
  test.each([
    ["prune", (host) => host.prune({ olderThanMs: 0, tenant: "a" }), "forTenant"],
    ["prune's age", (host) => host.prune({ olderThanMs: null }), "0 removes"],
    ["runs", (host) => host.runs({ tenant: "a" }), "forTenant"],
    ["runs, misspelt", (host) => host.runs({ staus: ["failed"] }), '"status"'],
    ["runs, given a string", (host) => host.runs("a"), "status, limit"],
    ["approvals", (host) => host.approvals({ tenant: "a" }), "forTenant"],
    ["approvals, after the run", (host) => host.approvals(undefined, { tenant: "a" }), "forTenant"],
    ["recover", (host) => host.recover({ tenant: "a" }), "forTenant"],
    ["events", (host) => Array.fromAsync(host.events("waits", { tenant: "a" })), "forTenant"],
    ["experts", (host) => host.experts({ runtimes: "codex" }), '"runtime"'],
    ["cancel", (host) => host.cancel("waits", { tenant: "a" }), "forTenant"],
    ["approve", (host, id) => host.approve(id, { principal: ann }), "forTenant"],
    ["resume", (host) => host.resume("waits", { dryRun: true }), "dry run"],
    ["resume, with a bare limit", (host) => host.resume("waits", { maxCostUsd: 1 }), "`budget`"],
    ["replay", (host) => host.replay("done", { polcy: fullAuto }), '"policy"'],
    ["compilePolicy", (host) => host.compilePolicy("codex", { out: project(), dryRun: true }), "`check`"],
  ])("are refused by %s", async (_, act, hint) => {
    const { host, run } = await testHost();
    await run(greeting, { runId: "done", principal: otherAnn });
    const { approvals } = await run(waiting, { runId: "waits", principal: otherAnn });
    const before = await host.runs();
    const refusal = { code: "INVALID_INPUT", hint: expect.stringContaining(hint) };
    await expect(act(host, approvals[0].id)).rejects.toMatchObject(refusal);
    expect(await host.runs()).toEqual(before);
    expect(await host.approvals()).toEqual(approvals);
  });

  test("pass where they restrict nothing", async () => {
    const { host, run, resume } = await testHost();
    const options = { principal: ann, variables: {}, dryRun: false };
    const { runId, approvals } = await run(waiting, options);
    await host.approve(approvals[0].id, { approved: true, tenant: "a", requestId: 7 });
    expect((await resume(runId, options)).status).toBe("completed");
  });
});

describe("naming a run", () => {
  const ids = ["run_mabc1234aaaaaaaa", "run_mabc1234aaaabbbb", "run_mabc1234cccccccc"];

  test("`last` and a prefix keep to the tenant, and an ambiguous prefix lists its candidates", async () => {
    const { host, run } = await testHost();
    await run(greeting, { runId: "run_mabc-chosen", principal: ann });
    await run(greeting, { runId: ids[0], principal: ann });
    await run(greeting, { runId: ids[1], principal: ann });
    await run(greeting, { runId: ids[2], principal: otherAnn });
    const named = (tenant, reference) =>
      host
        .forTenant(tenant)
        .get(reference)
        .then(
          ({ id }) => id,
          ({ code }) => code,
        );
    expect(await named("a", "last")).toBe(ids[1]);
    expect(await named("b", "run_mabc")).toBe(ids[2]);
    expect(await named("a", "run_mabc1234aaaab")).toBe(ids[1]);
    expect(await named("b", "run_mab")).toBe("RUN_NOT_FOUND");
    expect(await named("a", "run_mabc-cho")).toBe("RUN_NOT_FOUND");
    expect(await named("a", "run_mabc1234c")).toBe("RUN_NOT_FOUND");
    expect(await named("c", "last")).toBe("RUN_NOT_FOUND");
    await expect(host.forTenant("a").get("run_mabc")).rejects.toThrow(`ids: ${ids[1]}, ${ids[0]}.`);

    await run(greeting, { runId: "last", principal: ann });
    await run(greeting, { principal: ann });
    expect(await named("a", "last")).toBe("last");
    expect(await named("b", "last")).toBe(ids[2]);
  });

  test("every command that takes a run takes `last` and a prefix", { timeout: 120_000 }, async () => {
    const cwd = project({ "agent.json": waiting });
    const json = async (...args) => (await reins([...args, "--json"], { cwd })).stdout;
    const { runId } = JSON.parse((await json("run", "agent.json")).split("\n")[0]);
    const prefix = runId.slice(0, 10);
    for (const command of ["show", "events", "approvals", "resume"])
      expect(await json(command, "last"), command).toContain(runId);
    for (const command of ["trace", "export", "replay"]) expect(await json(command, prefix), command).toContain(runId);
    expect((await reins(["artifacts", prefix], { cwd })).stderr).toContain(`Run ${runId} has no artifacts`);
    expect(JSON.parse(await json("cancel", "last"))).toEqual({ id: runId, status: "cancelled" });
    expect(await json("fork", prefix, "--from", "sign")).toContain(`"forkedFrom":{"runId":"${runId}"`);
  });
});
