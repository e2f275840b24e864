// Conversations in a worktree, on real git. Every model is scripted.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/cli.ts";
import { fullAuto, ofType, testHost } from "../support/host.ts";
import { cloneOf, filesIn, hasSandbox, read, repositoryWith, temporaryStateFolder } from "../workspace/repository.ts";

/** Answers "write a.txt one", "read a.txt" and "shell ls" with that call, and then with its result. */
function script({ prompt, messages, results }) {
  if (messages.at(-1).role !== "user") return JSON.stringify(results.at(-1));
  const [name, path, ...rest] = prompt.split("\n")[0].split(" ");
  const inputs = {
    write: { path, content: rest.join(" ") },
    read: { path },
    shell: { command: [path, ...rest].join(" ") },
  };
  return { calls: [{ name, input: inputs[name] }] };
}

const expert = { key: "worker", instruction: "Work.", tools: ["read", "write", "shell"] };

async function conversationIn(workspace, tenant?: string) {
  const { host: whole } = await testHost(script, { workspace, policy: fullAuto });
  const host = tenant ? whole.forTenant(tenant) : whole;
  async function say(runId, query, earlier, options = {}) {
    const from = earlier ? { continue: earlier } : { worktree: true };
    const run = await host.runExpert(expert, query, { runId, ...from, ...options });
    const events = await Array.fromAsync(run.events());
    const result = await run.result();
    expect(result).toMatchObject({ status: "completed" });
    return { output: result.output, notices: ofType(events, "notice").map(({ message }) => message) };
  }
  return {
    host,
    say,
    folderOf: async (runId) => (await host.changes(runId)).folders[0].location,
    changedBy: async (runId) => (await host.diff(runId)).files.map(({ path }) => path),
    exported: async (runId) => (await Array.fromAsync(host.export(runId))).join(""),
  };
}

const copiesIn = (state) => readdirSync(state, { recursive: true }).filter((path) => path.endsWith("/tree/.git"));

test("ten times the follow-ups take at most twelve times the store, and one copy on disk", async () => {
  const state = temporaryStateFolder();
  const workspace = repositoryWith({ "a.txt": "none" });
  const uncommitted = randomBytes(3000).toString("hex");
  writeFileSync(join(workspace, "mine.txt"), uncommitted);
  const { say, exported } = await conversationIn(workspace);

  await say("0", "read a.txt");
  for (let turn = 1; turn <= 10; turn++) {
    await say(`${turn}`, `write ${turn}.txt ${randomBytes(1000).toString("hex")}`, `${turn - 1}`);
  }

  // An export is every record and blob of a run and of those before it.
  const [none, one, ten] = [await exported("0"), await exported("1"), await exported("10")];
  expect((ten.length - none.length) / (one.length - none.length)).toBeLessThan(12);
  expect(ten.split(Buffer.from(uncommitted).toString("base64"))).toHaveLength(2);
  expect(copiesIn(state)).toHaveLength(1);
});

test("another machine shows, rebuilds and applies the work of all the turns", async () => {
  temporaryStateFolder();
  const workspace = repositoryWith({ "a.txt": "none" });
  const clone = cloneOf(workspace);
  writeFileSync(join(workspace, "mine.txt"), "uncommitted");
  const here = await conversationIn(workspace);
  await here.say("1", "write b.txt one");
  await here.say("2", "write c.txt two", "1");

  temporaryStateFolder();
  const there = await conversationIn(clone);
  const file = join(project(), "runs.jsonl");
  writeFileSync(file, await here.exported("2"));
  await there.host.import(file);
  await there.say("3", "write d.txt three", "2");

  const written = { "a.txt": "none", "b.txt": "one", "c.txt": "two", "d.txt": "three" };
  expect(filesIn(await there.folderOf("3"))).toEqual({ ...written, "mine.txt": "uncommitted" });
  await there.host.apply("3");
  expect(filesIn(clone)).toEqual(written);
});

test("two follow-ups of one run stay apart, and a fork of one begins where that one began", async () => {
  temporaryStateFolder();
  // A tenant's diff shows only what the journals hold.
  const { host, say, folderOf, changedBy } = await conversationIn(repositoryWith({ "a.txt": "none" }), "acme");
  await say("1", "write b.txt one");
  await Promise.all([say("left", "write left.txt x", "1"), say("right", "write right.txt x", "1")]);

  for (const side of ["left", "right"]) {
    expect(Object.keys(filesIn(await folderOf(side)))).toEqual(["a.txt", "b.txt", `${side}.txt`]);
    expect(await changedBy(side)).toEqual(["b.txt", `${side}.txt`]);
  }
  expect(await changedBy("1")).toEqual(["b.txt"]);

  const [, { stepId }] = (await host.changes("left")).folders[0].calls;
  await (await host.fork("left", { from: stepId, runId: "fork" })).result();
  expect(await changedBy("fork")).toEqual(["b.txt", "left.txt"]);
  expect((await host.changes("fork")).folders[0].calls).toHaveLength(2);
});

test("what only the folder has is not lost as it moves, and a dry run leaves it where it is", async () => {
  temporaryStateFolder();
  const { host, say, folderOf, changedBy } = await conversationIn(repositoryWith({ "old.log": "tracked" }));
  await say("1", "write .gitignore *.log");
  const first = await folderOf("1");
  writeFileSync(join(first, "build.log"), "ignored");
  writeFileSync(join(first, "by-hand.txt"), "mine");

  await say("dry", "read old.log", "1", { dryRun: true });
  expect(existsSync(first)).toBe(true);

  const { notices } = await say("2", "write b.txt two", "1");
  expect(existsSync(first)).toBe(false);
  expect(notices).toEqual([expect.stringContaining('"by-hand.txt"')]);
  expect(read(await folderOf("2"), "build.log")).toBe("ignored");
  expect(await changedBy("2")).toEqual([".gitignore", "b.txt", "by-hand.txt"]);
  expect((await host.apply("2")).leftOut).toEqual([{ path: "build.log", reason: "it is ignored" }]);
});

test.runIf(hasSandbox)("commands find the borrowed folders and git's state in the moved folder", async () => {
  temporaryStateFolder();
  const workspace = repositoryWith({ ".gitignore": "node_modules\n" });
  mkdirSync(join(workspace, "node_modules"));
  writeFileSync(join(workspace, "node_modules/library"), "borrowed;");
  const { say } = await conversationIn(workspace);

  await say("1", "shell printf 'built;' > node_modules/cache; git commit -q --allow-empty -m Mine");
  const { output } = await say("2", "shell cat node_modules/library node_modules/cache; git log -1 --format=%s", "1");

  expect(output).toContain("borrowed;built;Mine");
  expect(readdirSync(join(workspace, "node_modules"))).toEqual(["library"]);
});
