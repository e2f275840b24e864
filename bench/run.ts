// Reins and its peers side by side. docs/performance.md gives the method.
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { type Figures, medians, type Results } from "./figures.ts";
import { readFlags } from "./flags.ts";
import { installPeer, installSizes } from "./install.ts";
import { measure } from "./measure.ts";
import { figuresTables, targetsTable } from "./report.ts";
import { durablePeers, libraries, type Subject, type Workload, workloads } from "./workloads.ts";

const flags = readFlags();
const selected = flags.workloads.flatMap((wanted) => workloads.filter(({ name }) => name === wanted));
const measuresInstall = flags.workloads.includes("install");
const leftOut: string[] = [];

// Postgres and the scratch folder are cleared away as the process exits, which a signal alone would skip.
process.on("SIGINT", () => process.exit(130));
process.on("SIGTERM", () => process.exit(143));

async function orLeaveOut<Value>(what: string, work: () => Value | Promise<Value>): Promise<Value | undefined> {
  console.error(what);
  try {
    return await work();
  } catch (error) {
    leftOut.push(`Left out: ${what}. ${(error as Error).message}`);
    return undefined;
  }
}

/** Gives the names of those that are ready. */
async function installPeers(): Promise<string[]> {
  const needed = selected.flatMap(({ subjects }) => subjects.flatMap(({ needs }) => needs ?? []));
  const ready: string[] = [];
  for (const peer of new Set([...needed, ...(measuresInstall ? libraries : [])])) {
    if (!flags.peers.includes(peer)) continue;
    if (await orLeaveOut(`installing ${peer}`, () => installPeer(peer))) ready.push(peer);
  }
  return ready;
}

/** The subjects take turns, so that a change in the machine's speed falls on them all. */
async function measureInTurns(workload: Workload, subjects: Subject[]): Promise<Record<string, Figures>> {
  const measured = new Map(subjects.map((subject) => [subject, [] as Figures[]]));
  const rounds = workload.isUntimed ? 1 : flags.runs;
  for (let round = 1; round <= rounds; round++) {
    for (const [subject, earlier] of measured) {
      const capMs = durablePeers.includes(subject.name) ? flags.capMs : undefined;
      if (capMs && earlier.reduce((sum, { ms = 0 }) => sum + ms, 0) >= capMs) continue;
      const what = `${workload.name} on ${subject.name}, run ${round}`;
      const figures = await orLeaveOut(what, () => measure(workload, subject, { capMs }));
      if (figures) earlier.push(figures);
      else measured.delete(subject);
      if (figures?.ms) console.error(`  ${figures.capped ? "over " : ""}${Math.round(figures.ms)} ms`);
    }
  }
  return Object.fromEntries([...measured].map(([{ name }, all]) => [name, medians(all)]));
}

/** The profiler slows a run, so these runs are apart from those that count. */
async function profile(workload: Workload, subjects: Subject[], folder: string): Promise<void> {
  for (const subject of subjects.filter(({ name }) => name.startsWith("reins"))) {
    const profileTo = join(folder, workload.name, subject.name);
    await orLeaveOut(`profiling into ${profileTo}`, () => measure(workload, subject, { profileTo }));
  }
}

const installed = await installPeers();
const loadBefore = loadavg()[0];
const results: Results = {};
for (const workload of selected) {
  const subjects = workload.subjects.filter(({ needs }) => needs === undefined || installed.includes(needs));
  results[workload.name] = await measureInTurns(workload, subjects);
  if (flags.profile) await profile(workload, subjects, flags.profile);
}
if (measuresInstall) {
  const peers = installed.filter((peer) => libraries.includes(peer));
  results.install = (await orLeaveOut("installing the packed host", () => installSizes(peers))) ?? {};
}

const load = `load ${loadBefore?.toFixed(1)} before and ${loadavg()[0]?.toFixed(1)} after`;
const machine = `Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}, ${load}.`;
console.log([machine, ...figuresTables(results), targetsTable(results), ...leftOut].join("\n\n"));
// A missed target is a finding. A wrong output, or anything that could not run, is a failure.
if (leftOut.length > 0) process.exitCode = 1;
