import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { memoryStore } from "@reins/store-memory";
import { expect, test } from "vitest";
import { setUp } from "../cli/fixtures.ts";
import { command, reins } from "../support/cli.ts";
import { echo, manifest, prompt, startReceiver, testHost } from "../support/host.ts";

test.for(["sqlite:runs.db", "file:runs"])(
  "a nested loop on %s, killed again and again, sends each pass under one key",
  { timeout: 180_000 },
  async (store) => {
    // Seeded: a kill lands at the request, at the reply, or a few events later.
    let seed = 17;
    const random = (below) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % below;
    };
    let atRequest = () => {};
    const receiver = await startReceiver(({ body }) => {
      atRequest();
      return { body: `${body.row}${body.cell}` };
    });
    const hook = {
      id: "send",
      type: "webhook",
      url: `${receiver.url}/in`,
      body: { row: "{{ row }}", cell: "{{ item }}" },
    };
    const cells = { id: "cells", type: "loop", loop: { source: "cells" }, steps: [hook] };
    const rows = { id: "rows", type: "loop", loop: { source: "rows", itemVariable: "row" }, steps: [cells] };
    const variables = { rows: ["a", "b", "c", "d"], cells: [1, 2, 3, 4] };
    const { begin, run } = await setUp({ "agent.yaml": manifest([rows], { variables }) }, [], {
      store,
      webhooks: receiver.webhooks,
    });

    let kills = 0;
    for (let args = ["run", "agent.yaml", "--run-id", "r"]; ; args = ["resume", "r"]) {
      const { child, result } = begin(...args, "--json");
      let left = 2 + random(3);
      atRequest = () => --left === 0 && setTimeout(() => child.kill("SIGKILL"), random(6));
      if ((await result).signal === null) break;
      kills++;
    }

    const expected = variables.rows.map((row) => variables.cells.map((cell) => `${row}${cell}`));
    expect(kills).toBeGreaterThan(1);
    expect(JSON.parse((await run("resume", "r")).stdout)).toEqual(expected);
    const sent = new Set(receiver.requests.map(({ key, body }) => `${body.row}${body.cell} ${key}`));
    expect([...sent].map((line) => line.split(" ")[0])).toEqual(expected.flat());
    expect(new Set(receiver.requests.map(({ key }) => key)).size).toBe(16);
    const { events } = await run("events", "r", "--json");
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  },
);

test("a manifest saved with a BOM, CRLF or as UTF-16 runs as a clean one does", async () => {
  const clean =
    "schemaVersion: 1.0 # unquoted\nsteps:\n  - id: a\n    type: prompt\n    prompt: |\n      één\n      two\n";
  const windows = `\uFEFF${clean.replaceAll("\n", "\r\n")}`;
  const files = { "a.yaml": clean, "b.yaml": windows, "c.yaml": Buffer.from(windows, "utf16le") };
  const { run } = await setUp(files, ({ prompt }) => JSON.stringify(prompt));
  for (const file of Object.keys(files)) expect((await run("run", file)).stdout.trim()).toBe('"één\\ntwo\\n"');
});

test("a full disk gives a clear error, and a run that goes on once there is room", async () => {
  const steps = Array.from({ length: 12 }, (_, index) =>
    prompt(`s${index}`, `${index}`, { after: index ? [`s${index - 1}`] : [] }),
  );
  const noise = ({ prompt }) =>
    prompt === "11" ? "end" : crypto.getRandomValues(Buffer.alloc(20_000)).toString("base64");
  const { cwd, run, server } = await setUp({ "agent.yaml": manifest(steps) }, noise);
  const limited = ["bash", "-c", 'trap "" XFSZ; ulimit -f 300; exec "$@"', "bash", ...command];
  const full = await reins(["run", "agent.yaml", "--run-id", "r"], {
    cwd,
    command: limited,
    env: { NODE_DISABLE_COMPILE_CACHE: "1" },
  });
  expect(full).toMatchObject({ code: 1, stderr: expect.stringMatching(/store .* is unavailable/) });
  expect(await run("resume", "r")).toMatchObject({ code: 0, stdout: "end\n" });
  expect(server.requests.length).toBeLessThanOrEqual(13);
});

test("a damaged store is refused and left as it was", async () => {
  const { cwd, run } = await setUp({ "agent.yaml": manifest([prompt("a", "x")]) });
  await run("run", "agent.yaml");
  const file = join(cwd, ".reins/reins.db");
  const damaged = readFileSync(file).fill(7, 0, 200);
  writeFileSync(file, damaged);
  expect((await run("run", "agent.yaml")).stderr).toMatch(/reins\.db cannot be used/);
  expect(readFileSync(file).equals(damaged)).toBe(true);
});

test("a loop of 10,000 items writes as much for each item as one of 1,000", async () => {
  async function costPerItem(count) {
    const store = memoryStore();
    const { append } = store;
    const cost = { commits: 0, bytes: 0 };
    store.append = (lease, commit) => {
      cost.commits += 1 / count;
      cost.bytes += [...commit.records, ...commit.blobs.values()].reduce((sum, { length }) => sum + length, 0) / count;
      return append.call(store, lease, commit);
    };
    const { host } = await testHost(echo, { store });
    const each = { id: "each", type: "loop", loop: { source: "items" }, steps: [prompt("say", "{{ item }}")] };
    const items = Array.from({ length: count }, (_, index) => index);
    const { output } = await (await host.run(manifest([each], { variables: { items } }))).result();
    expect(output).toEqual(items.map((item) => `<${item}>`));
    return cost;
  }
  const small = await costPerItem(1000);
  const large = await costPerItem(10_000);
  expect(large.commits).toBeLessThan(1.05);
  expect(large.bytes / small.bytes).toBeLessThan(1.05);
});
