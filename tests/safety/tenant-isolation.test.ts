import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { defineAgent } from "@reins/host";
import { expect, test } from "vitest";
import { seeded } from "../support/choices.ts";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, prompt, testHost } from "../support/host.ts";
import { startInboxServer } from "./inbox-server.ts";

// Every value of a tenant's holds its mark. Each tenant knows the other's ids and files, and tries them as often as
// its own.

const expert = { key: "helper", instruction: "Help." };
const agent = defineAgent({ instruction: "Help." });
const tool = (id, name, input = {}) => ({ id, type: "tool", tool: name, input });

function agentOf({ mark }, waits) {
  const program = "globalThis.kept = (globalThis.kept ?? '') + vars.mark; return globalThis.kept;";
  const steps = [
    tool("mail", "mail__inbox"),
    tool("notes", "board__notes", { note: mark }),
    // Long enough to become a blob and an artifact.
    tool("report", "report", { mark }),
    { id: "program", type: "script", code: program },
    ...(waits ? [{ id: "sign", type: "approval", prompt: mark }] : []),
    prompt("ask", mark, { tools: ["report"] }),
  ];
  return manifest(steps, { name: mark, variables: { mark: { type: "string", value: mark } } });
}

const finished = async (run) => run && [run.id, run.warnings, await Array.fromAsync(run.events()), await run.result()];

/** One entry for each member of `Host`. `turn` has the tenant's view, and random ids of either tenant. */
const moves = {
  warnings: ({ host }) => host.warnings,
  run: async ({ host, me, principal, pick }) => {
    const runId = pick([undefined, undefined, "one", "last"]);
    return finished(await host.run(agentOf(me, pick([true, false])), { principal, runId }));
  },
  runExpert: async ({ host, me, principal, runId, pick }) =>
    finished(await host.runExpert(expert, me.mark, { principal, continue: pick([undefined, runId, runId]) })),
  generate: ({ host, me, principal, runId, pick }) =>
    host.generate(agent, me.mark, { principal, continue: pick([undefined, runId]) }),
  addAgent: ({ host }) => host.addAgent(agent),
  erase: ({ host }) => host.erase(),
  ask: async ({ host, me, principal, runId, pick }) =>
    finished(await host.ask(me.mark, { principal, continue: pick([undefined, runId, runId]) })),
  async compare({ host, me, principal }) {
    // The second runtime is not there, so only one worktree is made.
    const started = await host.compare(me.mark, { principal, runtimes: ["native", "acme/none"] });
    return started.result();
  },
  comparison: ({ host, runId }) => host.comparison(runId),
  async openRun({ host, me, principal, runId, pick }) {
    const open = await host.openRun({ principal, runId: pick([undefined, "open", runId]) });
    const replies = [await open.call("mail__inbox"), await open.call("board__notes", { note: me.mark })];
    return [open.tools, replies, await open.close()];
  },
  resume: async ({ host, runId }) => finished(await host.resume(runId)),
  proceed: async ({ host, runId }) => finished(await host.proceed(runId)),
  recover: async ({ host }) => Promise.all((await host.recover()).map(finished)),
  send: ({ host, me, runId }) => host.send(runId, me.mark),
  signal: ({ host, me, runId }) => host.signal(runId, "mark", me.mark),
  cancel: ({ host, me, runId }) => host.cancel(runId, { by: me.mark }),
  replay: ({ host, runId, file, pick }) => host.replay(pick([runId, file]), { policy: fullAuto }),
  fork: async ({ host, runId, principal }) => finished(await host.fork(runId, { from: "ask", principal })),
  work: ({ host, runId }) => host.work({ runId, id: "1-job" }),
  worker: ({ host }) => host.worker({ signal: AbortSignal.abort() }),
  daemon: ({ host }) => host.daemon(),
  triggers: ({ host }) => host.triggers(),
  receiveWebhook: ({ host, other }) => host.receiveWebhook(other.name, { headers: new Headers(), body: Buffer.of() }),
  get: ({ host, runId }) => host.get(runId),
  runs: ({ host, other, pick }) =>
    host.runs(pick([undefined, { limit: 2 }, { origins: true }, { tenant: other.name }])),
  events: ({ host, runId }) => Array.fromAsync(host.events(runId, { follow: true, deltas: true })),
  conversation: ({ host, runId, pick }) => host.conversation(runId, { outline: pick([false, true]) }),
  followUp: async ({ host, me, runId }) => finished(await host.followUp(runId, me.mark)),
  graph: ({ host, runId }) => host.graph(runId),
  trace: ({ host, runId }) => host.trace(runId),
  changes: ({ host, runId }) => host.changes(runId),
  diff: ({ host, runId }) => host.diff(runId),
  undo: ({ host, runId }) => host.undo(runId),
  apply: ({ host, runId }) => host.apply(runId),
  artifacts: ({ host, runId }) => host.artifacts(runId),
  artifact: async ({ host, runId, artifactId }) => Buffer.from(await host.artifact(runId, artifactId)).toString(),
  approvals: ({ host, runId, pick }) => host.approvals(pick([undefined, runId])),
  approve: ({ host, me, approvalId }) => host.approve(approvalId, { by: me.mark }),
  deny: ({ host, me, approvalId }) => host.deny(approvalId, { note: me.mark }),
  grants: ({ host }) => host.grants(),
  quotas: ({ host }) => host.quotas(),
  revokeGrant: ({ host }) => host.revokeGrant("none"),
  login: ({ host }) => host.login("none", { open() {} }),
  logout: ({ host }) => host.logout("none"),
  suggestPolicy: ({ host, runId, pick }) => host.suggestPolicy(pick([undefined, [runId]])),
  export: ({ host, runId }) => Array.fromAsync(host.export(runId)),
  import: ({ host, file }) => host.import(file),
  prune: ({ host, pick }) => host.prune({ olderThanMs: pick([0, 3_600_000]) }),
  validate: ({ host, folder }) => host.validate(join(folder, "agent.json")),
  plan: ({ host, me }) => host.plan(agentOf(me, true)),
  experts: ({ host }) => host.experts(),
  commands: ({ host }) => host.commands(),
  copyExpert: ({ host }) => host.copyExpert("none"),
  checkPolicy: ({ host, principal, pick }) => host.checkPolicy(pick(["mail__inbox", "mail__inbx"]), {}, principal),
  compilePolicy: ({ host, folder }) => host.compilePolicy("codex", { out: folder, check: true }),
  sdk: ({ host, principal }) => host.sdk(principal),
  doctor: ({ host }) => host.doctor(),
  ownerOf: ({ host, runId }) => host.ownerOf(runId),
  async ownedBy({ host, principal = { id: "local" }, runId }) {
    const owned = host.ownedBy(principal);
    return [await owned.runs(), await owned.find(runId)];
  },
  actions: ({ host }) => host.actions(),
  forTenant: ({ host, me, other, pick }) => host.forTenant(pick([me, other]).name).runs(),
  close: ({ host }) => host.close(),
};

test("the isolation test covers every member of the host", async () => {
  const { host } = await testHost();
  expect(Object.keys(moves).sort()).toEqual(Object.keys(host).sort());
});

test.each([1, 2])("no tenant sees or changes what is another's (seed %i)", { timeout: 120_000 }, async (seed) => {
  const { pick, below } = seeded(seed);
  const folder = project({ "agent.json": manifest([prompt("a", "x")]) });
  const { url } = await startInboxServer();
  const script = ({ tools, turn, prompt: text, messages }) =>
    tools.length > 0 && turn === 1
      ? { calls: [{ name: "report", input: { mark: text } }] }
      : JSON.stringify(messages).slice(0, 2000);
  const { host: root } = await testHost(script, {
    store: `sqlite:${join(folder, "runs.db")}`,
    workspace: folder,
    sandbox: "none",
    policy: fullAuto,
    connections: { mail: { url, auth: { type: "oauth", profile: "mail" } }, board: { url } },
    credentials: async ({ principal }) => `token-${principal.id}-MARK_${principal.tenant}`,
    instructions: ({ principal }) => `For MARK_${principal.tenant}.`,
    actions: [{ name: "report", kind: "read", run: ({ mark }) => `${mark} `.repeat(5000) }],
  });
  const tenants = ["a", "b"].map((name) => ({ name, mark: `MARK_${name}`, host: root.forTenant(name), seen: "" }));
  const known = { runIds: [], approvalIds: ["none.1"], artifactIds: ["none"], files: [] };

  async function learn({ host }) {
    for (const { id } of await host.runs()) {
      if (known.runIds.includes(id)) continue;
      known.runIds.push(id);
      known.approvalIds.push(...(await host.approvals(id)).map((approval) => approval.id));
      known.artifactIds.push(...(await host.artifacts(id)).map((artifact) => artifact.id));
      known.files.push(join(folder, `${known.files.length}.jsonl`));
      writeFileSync(known.files.at(-1), (await Array.fromAsync(host.export(id))).join(""));
    }
  }
  const stateOf = async ({ host }) => [await host.runs(), await host.approvals()];

  for (const me of tenants) {
    for (const waits of [false, true]) await (await me.host.run(agentOf(me, waits))).result();
    await learn(me);
  }
  // Each tenant makes every move, in a random order. The doctor starts programs, so once is enough for it.
  const names = Object.keys(moves).filter((name) => name !== "erase");
  const repeated = names.filter((name) => name !== "doctor");
  const pending = tenants.flatMap((me) => [...names, ...repeated, ...repeated].map((name) => ({ me, name })));
  // Erasing comes last, since it leaves the other moves nothing to try.
  const last = tenants.map((me) => ({ me, name: "erase" }));
  while (last.length > 0) {
    const { me, name } = pending.length > 0 ? pending.splice(below(pending.length), 1)[0] : last.pop();
    const other = tenants.find((tenant) => tenant !== me);
    const turn = {
      host: me.host,
      me,
      other,
      folder,
      pick,
      principal: pick([undefined, undefined, { id: "local" }, { id: "banned" }, { id: "local", tenant: other.name }]),
      runId: pick([pick(known.runIds), known.runIds.at(-1), "last", known.runIds[0].slice(0, 8)]),
      approvalId: pick(known.approvalIds),
      artifactId: pick(known.artifactIds),
      file: pick(known.files),
    };
    const before = await stateOf(other);
    const outcome = await (async () => moves[name](turn))().catch((error) => {
      expect(error.code, `${name}: ${error.stack}`).toBeTypeOf("string");
      return { ...error, message: error.message };
    });
    const seen = inspect(outcome, { depth: null, maxArrayLength: null, maxStringLength: null });
    me.seen += seen;
    // Only the ids that Reins made. A move may name a run by the eight characters with which all of those begin.
    const theirIds = before[0].map(({ id }) => id).filter((id) => id.startsWith("run_") && id.length > 8);
    const unasked = theirIds.filter((id) => id !== turn.runId && !turn.approvalId.startsWith(id));
    expect(
      [other.mark, ...unasked].filter((value) => seen.includes(value)),
      name,
    ).toEqual([]);
    expect(await stateOf(other), name).toEqual(before);
    await learn(me);
  }
  for (const { seen, mark } of tenants) expect(seen).toContain(`mail of local-${mark}`);
  expect(known.artifactIds.length).toBeGreaterThan(2);
});
