// Gives one host far more runs than it can do, while a daemon looks for abandoned ones in the same store:
// `node --conditions=@reins/source bench/overload.ts [--runs 10000] [--lease 3000] [--block 0] [--postgres] [--own-daemon]`
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { parseArgs } from "node:util";
import { type ManifestInput, ReinsError } from "../packages/core/src/index.ts";
import { createHost } from "../packages/host/src/index.ts";
import { scriptedModel } from "../packages/testkit/src/index.ts";
import { startPostgres } from "../tests/support/services.ts";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "10000" },
    lease: { type: "string", default: "3000" },
    /** The event loop is blocked once, for this many milliseconds. */
    block: { type: "string", default: "0" },
    postgres: { type: "boolean" },
    "own-daemon": { type: "boolean" },
    /** This process is the daemon. */
    "daemon-of": { type: "string" },
  },
});
// A signal alone would skip the exit handlers, which stop the server and the daemon.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
const runCount = Number(values.runs);
const stepCount = 3;
const modelMs = 200;
const manifest: ManifestInput = {
  schemaVersion: "1.0",
  steps: Array.from({ length: stepCount }, (_, at) => ({ id: `step${at}`, type: "prompt", prompt: "Go." })),
};

const counts = { modelCalls: 0, takenOver: 0 };
const countTaken = (line: string): void => void (line.endsWith("taken.") && counts.takenOver++);
const model = scriptedModel(() => {
  // What the scripted model remembers is not the host's memory.
  model.requests.length = 0;
  if (++counts.modelCalls === Math.floor(runCount / 2) && !values["daemon-of"]) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(values.block));
  }
  return { text: "Done.", delayMs: modelMs };
});
const open = (store: string) =>
  createHost({ store, models: { default: model }, limits: { leaseMs: Number(values.lease) } });

async function serveAsDaemon(store: string): Promise<void> {
  const host = await open(store);
  await host.daemon({ log: countTaken });
  process.send?.("ready");
  await once(process, "message");
  process.send?.(counts, () => process.exit(0));
}

/** Gives a function that stops the daemon, and says what it did. */
async function startOtherDaemon(store: string): Promise<() => Promise<typeof counts>> {
  const child = fork(import.meta.filename, [...process.argv.slice(2), "--daemon-of", store]);
  process.on("exit", () => child.kill("SIGKILL"));
  await once(child, "message");
  return async () => {
    child.send("stop");
    return (await once(child, "message"))[0];
  };
}

async function measure(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "reins-overload-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const store = values.postgres ? (await startPostgres()).url : `sqlite:${join(folder, "runs.db")}`;
  const host = await open(store);
  if (values["own-daemon"]) await host.daemon({ log: countTaken });
  const stopOther = values["own-daemon"] ? undefined : await startOtherDaemon(store);

  const outcomes: Record<string, number> = {};
  async function runOne(): Promise<void> {
    const outcome = await host
      .run(manifest, { execution: { mode: "sequential" } })
      .then(async (run) => (await run.result()).status)
      .catch((error) => (ReinsError.is(error) ? error.code : String(error)));
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }

  const delay = monitorEventLoopDelay();
  delay.enable();
  const startedAt = performance.now();
  await Promise.all(Array.from({ length: runCount }, runOne));
  const seconds = (performance.now() - startedAt) / 1000;
  const other = await stopOther?.();

  const takenOver = counts.takenOver + (other?.takenOver ?? 0);
  const { user, system } = process.cpuUsage();
  console.table({
    ...outcomes,
    "runs that the daemon took over": takenOver,
    "model calls": counts.modelCalls + (other?.modelCalls ?? 0),
    "model calls needed": (runCount - (outcomes.HOST_BUSY ?? 0)) * stepCount,
    "peak memory, MB": Math.round(process.resourceUsage().maxRSS / 1024),
    "longest block of the event loop, ms": Math.round(delay.max / 1e6),
    seconds: seconds.toFixed(1),
    "processor seconds": ((user + system) / 1e6).toFixed(1),
    "cores, load": `${availableParallelism()}, ${loadavg()[0]?.toFixed(1)}`,
  });
  process.exit(takenOver > 0 ? 1 : 0);
}

await (values["daemon-of"] ? serveAsDaemon(values["daemon-of"]) : measure());
