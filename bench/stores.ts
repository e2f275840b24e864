// What a step costs in each store: `node --conditions=@reins/source bench/stores.ts`.
import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Lease, Store } from "../packages/core/src/index.ts";
import { fileStore } from "../packages/stores/file/src/index.ts";
import { postgresStore } from "../packages/stores/postgres/src/index.ts";
import { sqliteStore } from "../packages/stores/sqlite/src/index.ts";
import { hasPostgres, needs, startPostgres } from "../tests/support/services.ts";

const steps = 10_000;
const recordsPerStep = 6;
const runsAtOnce = 1000;

/** Six records, three of which hold the same 1 KB of random text. */
function recordsOf(step: number): string[] {
  const text = randomBytes(768).toString("base64");
  return Array.from({ length: recordsPerStep }, (_, at) =>
    JSON.stringify({ type: `event.${at}`, path: `step-${step}`, time: new Date(), text: at % 2 ? text : undefined }),
  );
}

function median(times: number[]): string | undefined {
  return times.sort((a, b) => a - b)[times.length >> 1]?.toFixed(2);
}

function begin(store: Store, id: string): Promise<Lease> {
  const first = { position: 0, records: [], state: { status: "running" as const, pending: [] } };
  return store.create({ id, name: "bench", createdAt: 1 }, { holder: "bench", ttlMs: 600_000 }, first);
}

/** As many appends as the lone run makes, by many runs at once. */
async function appendsPerSecond(store: Store): Promise<number> {
  const leases: Lease[] = [];
  for (let at = 0; at < runsAtOnce; at++) leases.push(await begin(store, `run-${at}`));
  const commits = Array.from({ length: steps / runsAtOnce }, (_, step) => ({
    position: step * recordsPerStep,
    records: recordsOf(step),
  }));
  const appendAll = async (lease: Lease): Promise<void> => {
    for (const commit of commits) await store.append(lease, commit);
  };
  const start = performance.now();
  await Promise.all(leases.map(appendAll));
  return Math.round((steps * 1000) / (performance.now() - start));
}

async function measure(name: string, store: Store, folder?: string): Promise<void> {
  const lease = await begin(store, "a");
  const times: number[] = [];
  for (let step = 0; step < steps; step++) {
    const records = recordsOf(step);
    const start = performance.now();
    await store.append(lease, { position: step * recordsPerStep, records });
    times.push(performance.now() - start);
  }
  await store.close();
  const start = performance.now();
  const { length } = await store.read("a");
  const readMs = Math.round(performance.now() - start);
  await store.close();
  const sizes =
    folder && readdirSync(folder, { recursive: true }).map((file) => statSync(join(folder, `${file}`)).size);
  const size = sizes ? `, ${(sizes.reduce((a, b) => a + b) / steps / 1024).toFixed(1)} KB a step` : "";
  const appends = `${median(times.slice(0, 1000))} ms (first 1,000), ${median(times.slice(-1000))} ms (last 1,000)`;
  console.log(`${name}: append ${appends}, read ${length} records ${readMs} ms${size}`);
  console.log(`${name}: ${await appendsPerSecond(store)} appends a second by ${runsAtOnce} runs at once`);
  await store.close();
}

const root = mkdtempSync(join(tmpdir(), "reins-bench-"));
await measure("sqlite", sqliteStore(join(root, "sqlite", "reins.db")), join(root, "sqlite"));
await measure("file", fileStore(join(root, "file")), join(root, "file"));
rmSync(root, { recursive: true });
if (needs("Postgres", hasPostgres)) {
  const server = await startPostgres();
  await measure("postgres", postgresStore(server.url)).finally(server.stop);
}
