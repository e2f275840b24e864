// Reins and its peers side by side. docs/performance.md gives the method.
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { installPeer, installSizes } from "./install.ts";
import { type Figures, measure, medians } from "./measure.ts";
import { figuresTable, type Results, targetsTable } from "./report.ts";
import { durablePeers, libraries, workloads } from "./workloads.ts";

const workloadNames = [...workloads.map(({ name }) => name), "install"];
const peerNames = [...libraries, "dbos", "claude-code"];
const usage = `npm run bench -- [options]
  --workloads a,b  ${workloadNames.join(", ")}
  --peers a,b      ${peerNames.join(", ")}, or none
  --runs N         runs of each, of which the median counts (5)
  --cap SECONDS    the longest that one run of a peer may take (120). A peer's runs of a workload stop
                   once together they have taken a quarter of that.`;

function refuse(message: string): never {
  console.error(`${message}\n\n${usage}`);
  process.exit(2);
}

function choose(given: string | undefined, known: string[]): string[] {
  const chosen = given === "none" ? [] : (given?.split(",") ?? known);
  const unknown = chosen.find((name) => !known.includes(name));
  return unknown === undefined ? chosen : refuse(`There is no "${unknown}".`);
}

function positive(given: string): number {
  return /^[1-9]\d*$/.test(given) ? Number(given) : refuse(`"${given}" is not a positive whole number.`);
}

function readFlags(): { workloads?: string; peers?: string; runs?: string; cap?: string; help?: boolean } {
  const text = { type: "string" } as const;
  try {
    return parseArgs({ options: { workloads: text, peers: text, runs: text, cap: text, help: { type: "boolean" } } })
      .values;
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const flags = readFlags();
if (flags.help) {
  console.log(usage);
  process.exit();
}
const chosen = choose(flags.workloads, workloadNames);
const peers = new Set(choose(flags.peers, peerNames));
const runs = positive(flags.runs ?? "5");
const capMs = positive(flags.cap ?? "120") * 1000;
const selected = chosen.flatMap((wanted) => workloads.filter(({ name }) => name === wanted));
const leftOut: string[] = [];

async function orLeaveOut<Value>(what: string, work: () => Value | Promise<Value>): Promise<Value | undefined> {
  console.error(what);
  try {
    return await work();
  } catch (error) {
    leftOut.push(`Left out: ${what}. ${(error as Error).message}`);
    return undefined;
  }
}

const needed = selected.flatMap(({ subjects }) => subjects.flatMap(({ needs }) => needs ?? []));
const installed: string[] = [];
for (const peer of new Set([...needed, ...(chosen.includes("install") ? libraries : [])])) {
  if (peers.has(peer) && (await orLeaveOut(`installing ${peer}`, () => installPeer(peer)))) installed.push(peer);
}

const loadBefore = loadavg()[0];
const results: Results = {};
for (const workload of selected) {
  const subjects = workload.subjects.filter(({ needs }) => needs === undefined || installed.includes(needs));
  const measured = new Map(subjects.map((subject) => [subject, [] as Figures[]]));
  for (let round = 1; round <= runs; round++) {
    for (const [subject, earlier] of measured) {
      const isCapped = durablePeers.includes(subject.name);
      if (isCapped && earlier.reduce((sum, { ms = 0 }) => sum + ms, 0) > capMs / 4) continue;
      const what = `${workload.name} on ${subject.name}, run ${round}`;
      const figures = await orLeaveOut(what, () => measure(workload, subject, isCapped ? capMs : undefined));
      if (figures) earlier.push(figures);
      else measured.delete(subject);
      if (figures?.ms) console.error(`  ${figures.capped ? "over " : ""}${Math.round(figures.ms)} ms`);
    }
  }
  results[workload.name] = Object.fromEntries([...measured].map(([{ name }, all]) => [name, medians(all)]));
}
if (chosen.includes("install")) {
  console.error("installing the packed host");
  results.install = await installSizes(installed.filter((peer) => libraries.includes(peer))).catch((error) => {
    leftOut.push(`Left out: install. ${error.message}`);
    return {};
  });
}

const load = `load ${loadBefore?.toFixed(1)} before and ${loadavg()[0]?.toFixed(1)} after`;
const machine = `Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}, ${load}.`;
console.log([machine, figuresTable(results), targetsTable(results), ...leftOut].join("\n\n"));
// A missed target is a finding. A wrong output, or anything that could not run, is a failure.
if (leftOut.length > 0) process.exitCode = 1;
