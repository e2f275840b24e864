// Throughput on Temporal and Postgres with 1, 2 and 4 workers, and where the processor's time goes. Linux only.
// `node --conditions=@reins/source bench/temporal.ts [--workers 1,2,4] [--runs 64] [--seconds 10] [--write]`
// `--write` puts the tables into docs/deployment.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { ManifestInput } from "../packages/core/src/index.ts";
import { createHost } from "../packages/host/src/index.ts";
import { startCluster } from "./cluster.ts";
import { longSteps, type Round, report, type Spent, users } from "./temporal-report.ts";

const { values } = parseArgs({
  options: {
    workers: { type: "string", default: "1,2,4" },
    runs: { type: "string", default: "64" },
    seconds: { type: "string", default: "10" },
    write: { type: "boolean" },
  },
});
const runsInFlight = Number(values.runs);
/** The kernel reports processor time in hundredths of a second. */
const msPerTick = 10;
const loadBefore = loadavg()[0] ?? 0;

const model = fork(join(import.meta.dirname, "model-server.ts"));
process.on("exit", () => model.kill("SIGKILL"));
const [modelUrl] = await once(model, "message");
const cluster = await startCluster(modelUrl);
const host = await createHost(cluster.config);
const workerPids: (number | undefined)[] = [];

function processes(): { pid: number; parent: number; ownMs: number; endedChildrenMs: number }[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
        const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
        const msAt = (at: number): number => (Number(fields[at]) + Number(fields[at + 1])) * msPerTick;
        return { pid: Number(pid), parent: Number(fields[1]), ownMs: msAt(11), endedChildrenMs: msAt(13) };
      } catch {
        // It has ended since the list was made.
        return [];
      }
    });
}

function spentSoFar(): Spent {
  const all = processes();
  const sum = (times: number[]): number => times.reduce((total, ms) => total + ms, 0);
  const own = (...pids: (number | undefined)[]): number =>
    sum(all.filter(({ pid }) => pids.includes(pid)).map(({ ownMs }) => ownMs));
  // Postgres has a process for each connection.
  const server = cluster.postgres.pid();
  const ofPostgres = all.filter(({ pid, parent }) => pid === server || parent === server);
  return {
    Workers: own(...workerPids),
    Temporal: own(cluster.temporal.pid),
    Postgres: sum(ofPostgres.map(({ ownMs, endedChildrenMs }) => ownMs + endedChildrenMs)),
    Client: own(process.pid),
    Model: own(model.pid),
  };
}

function chainOf(length: number): ManifestInput {
  const steps = Array.from({ length }, (_, at) => ({
    id: `step${at}`,
    type: "prompt" as const,
    prompt: at === 0 ? "Go." : `{{ text${at - 1} }}`,
    outputVariable: `text${at}`,
  }));
  return { schemaVersion: "1.0", steps };
}

/** Keeps `runsInFlight` runs going for so many seconds, and then lets them finish. */
async function measure(steps: number, forSeconds: number): Promise<Round> {
  const manifest = chainOf(steps);
  const before = spentSoFar();
  const startedAt = performance.now();
  let runs = 0;
  async function keepRunning(): Promise<void> {
    do {
      const result = await (await host.run(manifest)).result();
      if (result.status !== "completed" || result.output !== "Done.") throw new Error(JSON.stringify(result));
      runs++;
    } while (performance.now() - startedAt < forSeconds * 1000);
  }
  await Promise.all(Array.from({ length: runsInFlight }, keepRunning));

  const seconds = (performance.now() - startedAt) / 1000;
  const spent = spentSoFar();
  for (const user of users) spent[user] -= before[user];
  console.error(`${workerPids.length} workers: ${runs} runs of ${steps} in ${seconds.toFixed(1)} s.`);
  return { workers: workerPids.length, steps, runs, seconds, spent };
}

const rounds: Round[] = [];
const seconds = Number(values.seconds);
for (const count of values.workers.split(",").map(Number)) {
  const added = Array.from({ length: count - workerPids.length }, cluster.addWorker);
  workerPids.push(...added.map(({ child }) => child.pid));
  await Promise.all(added.map(({ ready }) => ready));
  // A new worker's code is not yet compiled.
  await measure(longSteps / 5, seconds);
  rounds.push(await measure(1, seconds), await measure(longSteps, seconds));
}

const machine = `Node ${process.versions.node} and ${availableParallelism()} cores`;
const tables = report(
  rounds,
  `${runsInFlight} runs at once, on ${machine}, with a load of ${loadBefore.toFixed(1)} beforehand`,
);
console.log(tables);
if (values.write) {
  const page = join(import.meta.dirname, "../docs/deployment.md");
  const measured = /(?<=<!-- bench\/temporal\.ts -->\n)[\s\S]*(?=\n<!-- end -->)/;
  writeFileSync(page, readFileSync(page, "utf8").replace(measured, `\n${tables}\n`));
}
await host.close();
process.exit(0);
