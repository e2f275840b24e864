import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { sqliteStore } from "@reins/store-sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { ofType } from "../support/cli.ts";
import { gate, manifest, prompt, setUp } from "./fixtures.ts";

const gated = { "a.yaml": manifest(gate("ship"), prompt("after")) };

test("away from a terminal a run suspends, and the commands that it prints finish it", async () => {
  const { run, json } = await setUp(gated);
  const { code, stdout, stderr } = await run("run", "a.yaml", "--run-id", "r1");
  expect([code, stdout]).toEqual([3, ""]);
  const [{ id }] = await json("approvals");
  expect((await run("approvals", "r1")).stdout).toContain("Go on with ship?");
  expect((await run("show", "r1")).stdout).toContain(`reins approve ${id}`);

  const printed = (name: string) => new RegExp(`^ +reins (${name} .*)$`, "m").exec(stderr)?.[1]?.split(" ") ?? [];
  expect((await run(...printed("approve"), "--note", "looks right")).code).toBe(0);
  expect((await run("deny", id)).code).toBe(1);
  const resumed = await run(...printed("resume"), "--json");
  expect(resumed.code).toBe(0);
  expect(ofType(resumed.events, "approval.resolved")).toMatchObject([
    { approved: true, by: userInfo().username, note: "looks right" },
  ]);
  expect(await json("approvals")).toEqual([]);
});

test("a denial fails the run, and nothing after it happens", async () => {
  const { run, json, server } = await setUp(gated);
  await run("run", "a.yaml");
  const [{ id }] = await json("approvals");
  expect((await run("deny", id, "--by", "ada", "--resume")).code).toBe(1);
  expect(server.requests).toEqual([]);
  expect((await run("approve", "no-such-id")).code).toBe(2);
});

/** Leaves a run at its gate, held by this process, which stands for a worker that is busy with other steps. */
async function heldAtGate({ run, json, cwd }) {
  await run("run", "a.yaml", "--run-id", "live");
  const { id } = (await json("approvals")).find(({ runId }) => runId === "live");
  const store = sqliteStore(join(cwd, ".reins/reins.db"));
  onTestFinished(store.close);
  const { state, length: position } = await store.get("live");
  const lease = await store.acquire("live", { holder: "worker", ttlMs: 60_000 });
  await store.append(lease, { position, records: [], state: { status: "running", pending: state.pending } });
  return { id, suspend: () => store.append(lease, { position, records: [], state, release: true }) };
}

test("--resume goes on with a run whose worker suspends just before it would have seen the answer", async () => {
  const project = await setUp(gated);
  const { id, suspend } = await heldAtGate(project);

  const approving = project.begin("approve", id, "--resume");
  await approving.waitFor(({ stderr }) => stderr.includes("is live"));
  await suspend();

  expect(await approving.result).toMatchObject({ code: 0, stdout: "done\n" });
});

test("--resume keeps no other run waiting behind a live one, and Ctrl-C says how to go on", async () => {
  const project = await setUp(gated);
  const { run, json, begin } = project;
  await run("run", "a.yaml", "--run-id", "idle");
  const [other] = await json("approvals");
  const { id } = await heldAtGate(project);

  const approving = begin("approve", id, other.id, "--resume");
  await vi.waitFor(async () => expect((await json("show", "idle")).status).toBe("completed"), { timeout: 30_000 });
  approving.child.kill("SIGINT");

  expect(await approving.result).toMatchObject({
    code: 130,
    stderr: expect.stringMatching(/go on with: .*resume live/),
  });
});

test("several calls are approved at once, each shown with its diff", async () => {
  const write = (path: string) => ({
    id: `write-${path}`,
    type: "tool",
    tool: "write",
    input: { path, content: "hi\n" },
  });
  const { run, json, cwd } = await setUp({ "a.yaml": manifest(write("a")), "b.yaml": manifest(write("b")) });
  expect((await run("run", "a.yaml")).stderr).toContain("│ +hi");
  await run("run", "b.yaml");
  expect(existsSync(join(cwd, "a"))).toBe(false);
  const ids = (await json("approvals")).map(({ id }: { id: string }) => id);
  expect((await run("approve", ...ids, "--resume")).code).toBe(0);
  expect(["a", "b"].map((name) => readFileSync(join(cwd, name), "utf8"))).toEqual(["hi\n", "hi\n"]);
});

test("--response answers an Expert's question", async () => {
  const tools = { askUser: { inputSchema: { type: "object" } } };
  const expert = { key: "@acme/guide", instruction: "Ask.", skills: { person: { type: "interactiveSkill", tools } } };
  const { run, json } = await setUp({ "guide.yaml": expert }, ({ tools, results: [answer] }) =>
    answer ? JSON.stringify(answer.output) : { calls: [{ name: tools[0] ?? "", input: { question: "Where?" } }] },
  );
  const asked = await run("run", "guide.yaml", "Plan a trip");
  expect(asked).toMatchObject({ code: 3, stderr: expect.stringContaining("--response ANSWER") });
  expect(asked.stderr).toContain("@acme/guide: askUser");
  const [{ id }] = await json("approvals");
  expect((await run("approve", id, "--response", "Lisbon", "--resume")).stdout).toContain("Lisbon");
});

test("an exported run is approved and finished in another store", async () => {
  const here = await setUp(gated);
  const there = await setUp({});
  await here.run("run", "a.yaml", "--run-id", "r1");
  const file = join(there.cwd, "r1.jsonl");
  expect((await here.run("export", "r1", "--out", file)).code).toBe(0);
  expect((await here.run("export", "missing", "--out", file)).code).toBe(2);
  expect((await here.run("export", "r1")).stdout).toBe(readFileSync(file, "utf8"));

  const changed = join(there.cwd, "changed.jsonl");
  const text = readFileSync(file, "utf8");
  for (const [content, complaint] of [
    [text.replace("Go on with ship?", "Go on with shop?"), "changed.jsonl: The file has changed"],
    [`${text}{"inbox":"cancel","message":"{}","end":0}\n`, "changed.jsonl: The file has changed"],
    [text.slice(0, text.indexOf("\n") + 20), "changed.jsonl:2: This line is cut short"],
  ]) {
    writeFileSync(changed, content);
    expect(await there.run("import", changed)).toMatchObject({ code: 2, stderr: expect.stringContaining(complaint) });
  }
  expect(await there.run("import", file)).toMatchObject({ code: 0, stdout: "r1\n" });
  const [{ id }] = await there.json("approvals");
  expect(await there.run("approve", id, "--resume")).toMatchObject({ code: 0, stdout: "done\n" });
});
