import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "@reins/core";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";

export const claim = { holder: "test", ttlMs: 600_000 };
export const patience = { timeout: 30_000, interval: 5 };

/** A folder that lasts as long as the test file. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "reins-store-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function createRun(store: Store, first = {}, id = "a") {
  const commit = { position: 0, records: [], state: { status: "running" as const, pending: [] }, ...first };
  return store.create({ id, name: "agent", createdAt: 1 }, claim, commit);
}

export interface SharedStore {
  kind: "sqlite" | "file" | "postgres";
  open(location: string): Store;
  locate(name: string): string | Promise<string>;
}

async function startWorker(args: string[], limit = "true") {
  const node = [process.execPath, "--conditions=@reins/source", join(import.meta.dirname, "store-worker.ts")];
  const child = spawn("sh", ["-c", `${limit} && exec "$@"`, "sh", ...node, ...args]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines: string[] = [];
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  const ended = once(child, "close").then(([code]) => ({ code, stderr }));
  const output = createInterface(child.stdout);
  await Promise.race([once(output, "line"), ended]);
  output.on("line", (line) => lines.push(line));
  return { child, lines, ended, go: () => child.stdin.write("go\n") };
}

/** What a store must do among real processes, which the conformance suite cannot stage. */
export function testAcrossProcesses({ kind, open, locate }: SharedStore): void {
  async function stage(name: string, job: string, count: number, limit?: string) {
    const location = await locate(name);
    const store = open(location);
    onTestFinished(() => store.close());
    const workers = await Promise.all(
      Array.from({ length: count }, (_, at) => startWorker([kind, location, job, `w${at}`], limit)),
    );
    const finish = async (): Promise<string[]> => {
      for (const worker of workers) worker.go();
      for (const worker of workers) expect(await worker.ended).toEqual({ code: 0, stderr: "" });
      return workers.flatMap((worker) => worker.lines);
    };
    return { store, workers, finish };
  }

  test("processes that start together make one store, silently", async () => {
    const { store, finish } = await stage("together", "create", 5);
    expect(await finish()).toEqual(["won"]);
    expect(await store.list()).toHaveLength(6);
  });

  test("processes that create and remove one id never succeed twice in a row", async () => {
    const { store, finish } = await stage("churn", "churn", 3);
    const lines = await finish();
    expect(lines.filter((line) => line === "created")).toHaveLength(lines.length / 2);
    expect(await store.list()).toEqual([]);
  });

  test("workers that fight for a run and are killed lose no acknowledged commit and write under no stale fence", async () => {
    const { store, workers } = await stage("fight", "fight", 3);
    await createRun(store);
    for (const worker of workers) worker.go();
    for (const worker of workers) {
      const target = ((await store.get("a"))?.length ?? 0) + 60;
      await vi.waitFor(async () => expect((await store.get("a"))?.length).toBeGreaterThan(target), patience);
      worker.child.kill("SIGKILL");
      expect(await worker.ended).toEqual({ code: null, stderr: "" });
    }
    const records = (await store.read("a")).map((record) => JSON.parse(record));
    expect(records.map((record) => record.position)).toEqual(records.map((_, at) => at - (at % 2)));
    expect(records.map((record) => record.fence)).toEqual(records.map((record) => record.fence).sort((a, b) => a - b));
    const kept = new Set(records.map((record) => `${record.position} ${record.name}`));
    expect(workers.flatMap((worker) => worker.lines).filter((line) => !kept.has(line))).toEqual([]);
  });

  test("a process that is killed while many runs commit loses no acknowledged commit", async () => {
    const { store, workers } = await stage("crowd", "crowd", 1);
    const [{ child, lines, ended, go }] = workers;
    go();
    await vi.waitFor(() => expect(lines.length).toBeGreaterThan(200), patience);
    child.kill("SIGKILL");
    await ended;
    const kept = new Set();
    for (const { id } of await store.list()) {
      for (const record of await store.read(id)) kept.add(`${id} ${record}`);
    }
    expect(lines.filter((line) => !kept.has(line))).toEqual([]);
  });

  // A process paused inside an SQLite transaction keeps the file's lock.
  if (kind !== "sqlite") {
    test("a holder paused at any moment blocks no takeover, and its old lease writes nothing when it wakes", async () => {
      const { store, workers } = await stage("paused", "fight", 1);
      await createRun(store);
      const takeovers = [];
      for (const { child, lines, go } of workers) {
        go();
        for (let round = 0; round < 20; round++) {
          const seen = lines.length;
          await vi.waitFor(() => expect(lines.length).toBeGreaterThan(seen + 2), patience);
          child.kill("SIGSTOP");
          await sleep(5);
          const { fence } = await vi.waitFor(
            async () => store.acquire("a", claim, (await store.get("a"))?.lease?.fence),
            patience,
          );
          takeovers.push({ fence, length: (await store.get("a"))?.length });
          child.kill("SIGCONT");
        }
      }
      const fences = (await store.read("a")).map((record) => JSON.parse(record).fence);
      for (const { fence, length } of takeovers)
        expect(fences.slice(length).filter((each) => each < fence)).toEqual([]);
    });
  }

  if (kind !== "postgres") {
    test("a commit that the disk refuses fails no other run's", async () => {
      const { store, finish } = await stage("squeezed", "squeeze", 1, "ulimit -f 512");
      expect((await finish()).sort()).toEqual(["a", "c"]);
      const journals = await Promise.all(["a", "b", "c"].map((id) => store.read(id)));
      expect(journals.map(({ length }) => length)).toEqual([1, 0, 1]);
    });

    test("a write that the disk refuses leaves the store unavailable, and the run goes on once there is room", async () => {
      const { store, finish } = await stage("full", "fill", 1, "ulimit -f 512");
      const { length } = await finish();
      expect(length).toBeGreaterThan(0);
      await store.append(await store.acquire("a", claim, 1), { position: length, records: ["0"] });
      expect(await store.read("a")).toHaveLength(length + 1);
    });
  }
}
