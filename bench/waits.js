// Runs that wait: finding the few that are due among many, and a long run of approvals through the HTTP server.
import { createHost } from "../packages/host/dist/index.js";
import { serve } from "../packages/server/dist/index.js";
import { sqliteStore } from "../packages/stores/sqlite/dist/index.js";
import { testClock } from "../packages/testkit/dist/index.js";

const dueCount = 10;
const sleeper = (duration) => ({ schemaVersion: "1.0", steps: [{ id: "pause", type: "wait", for: duration }] });

/** Copies a suspended run's rows, since making 100,000 runs with a sync each would take minutes. */
function copyRun(file, runId, copies) {
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  const db = new DatabaseSync(file);
  const { key } = db.prepare("SELECT key FROM runs WHERE id = ?").get(runId);
  const columns = "name, tenant, created_at, updated_at, status, fence, state, due_at";
  const addRun = db.prepare(`INSERT INTO runs (id, ${columns}) SELECT ?, ${columns} FROM runs WHERE key = ?`);
  const addCommits = db.prepare(
    `INSERT INTO commits SELECT place + ((:copy - :key) << 32), records FROM commits
     WHERE place BETWEEN :key << 32 AND ((:key + 1) << 32) - 1`,
  );
  db.exec("BEGIN");
  for (let made = 0; made < copies; made++) {
    addCommits.run({ copy: addRun.run(`${runId}-${made}`, key).lastInsertRowid, key });
  }
  db.exec("COMMIT");
  db.close();
}

/** The time that a new host takes to find and finish the ten that are due, among `size` suspended runs. */
export async function sleepers({ size, file }) {
  const clock = testClock();
  const first = await createHost({ store: `sqlite:${file}`, clock });
  for (let made = 0; made < dueCount; made++) {
    await (await first.run(sleeper("1d"))).result();
    await (await first.run(sleeper("30d"), { runId: `late-${made}` })).result();
    copyRun(file, `late-${made}`, size / dueCount - 2);
  }
  await first.close();
  clock.advance("1d");

  const store = sqliteStore(file);
  const host = await createHost({ store, clock });
  // Only a small file is checked as it opens, which would flatter the ratio.
  await store.get("late-0");
  const start = performance.now();
  const results = await Promise.all((await host.recover()).map((run) => run.result()));
  const ms = performance.now() - start;
  const completed = results.filter(({ status }) => status === "completed");
  const asleep = await store.list({ status: ["suspended"] });
  await host.close();
  await store.close();
  return { ms, output: `${completed.length} woken, ${asleep.length} asleep` };
}

/** Processor time, the client's included, for a loop that suspends for each of `size` approvals. */
export async function approvalsInTurn({ size, file }) {
  const host = await createHost({ store: `sqlite:${file}` });
  const server = await serve(host);
  async function request(method, path) {
    const response = await fetch(`${server.url}/api/${path}`, {
      method,
      headers: { authorization: `Bearer ${server.token}` },
    });
    return response.json();
  }

  async function approveAll(count) {
    const steps = [{ id: "gate", type: "approval", prompt: "Go on with {{ item }}?" }];
    const manifest = {
      schemaVersion: "1.0",
      variables: { items: { type: "array" } },
      steps: [{ id: "each", type: "loop", loop: { source: "items" }, steps }],
    };
    const items = Array.from({ length: count }, (_, at) => at);
    const { id } = await host.run(manifest, { variables: { items } });
    for (;;) {
      const { status, approvals, output } = await request("GET", `runs/${id}/result`);
      if (status !== "suspended") return output.filter(({ approved }) => approved).length;
      await request("POST", `approvals/${approvals[0].id}/approve`);
    }
  }

  // Loading and compiling would otherwise be much of the smaller run, and flatter the ratio.
  await approveAll(50);
  const before = process.cpuUsage();
  const approved = await approveAll(size);
  const { user, system } = process.cpuUsage(before);
  await server.close();
  await host.close();
  return { ms: (user + system) / 1000, output: `${approved} approved` };
}
