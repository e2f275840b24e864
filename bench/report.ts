import type { Figures, Metric } from "./measure.ts";
import { crowd } from "./work.js";
import { deltaPeer, durablePeers, libraries } from "./workloads.ts";

/** Medians, by workload and then by subject. */
export type Results = Record<string, Record<string, Figures>>;

const megabyte = 1e6;
const units: Record<Metric, [label: string, size: number]> = {
  ms: ["ms", 1],
  blocked: ["longest block, ms", 1],
  written: ["MB written", megabyte],
  stored: ["MB stored", megabyte],
  peak: ["peak MB", megabyte],
  packages: ["packages", 1],
  installed: ["MB", megabyte],
  firstRequest: ["bytes in the first request", 1],
  brokenPrefixes: ["requests that change the one before", 1],
};
const shownFor: Record<string, Metric[]> = {
  "chain-1000": ["ms", "written", "stored", "peak"],
  "many-1000": ["ms", "blocked", "peak"],
  "many-1000-postgres": ["ms", "blocked", "peak"],
  "chain-10000": ["ms", "peak"],
  "items-10000": ["ms", "peak"],
  "follow-ups-20": ["ms", "stored"],
  "follow-ups-200": ["ms", "stored"],
  "approvals-50": ["ms", "stored"],
  "approvals-500": ["ms", "stored"],
  "tools-500": ["firstRequest", "brokenPrefixes"],
  tokens: ["firstRequest", "brokenPrefixes"],
  install: ["packages", "installed"],
};

function table(rows: string[][]): string {
  const [head = [], ...body] = rows;
  const widths = head.map((_, column) => Math.max(3, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string => `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}

function rounded(value: number, digits = value < 10 ? 1 : 0): string {
  return value.toLocaleString("en", { maximumFractionDigits: digits });
}

function cell(figures: Figures | undefined, metric: Metric): string {
  const value = figures?.[metric];
  if (value === undefined) return "";
  return figures?.capped && metric === "ms" ? `over ${rounded(value / 1000)} s` : rounded(value / units[metric][1]);
}

export function figuresTable(results: Results): string {
  const present = new Set(Object.values(results).flatMap(Object.keys));
  const columns = [...new Set(["reins", ...libraries, deltaPeer, ...present])].filter((name) => present.has(name));
  const rows = Object.entries(results).flatMap(([workload, subjects]) =>
    (shownFor[workload] ?? ["ms"]).map((metric) => [
      `${workload}, ${units[metric][0]}`,
      ...columns.map((name) => cell(subjects[name], metric)),
    ]),
  );
  return table([["", ...columns], ...rows]);
}

export function targetsTable(results: Results): string {
  const figure = (workload: string, metric: Metric | "growth" = "ms", name = "reins"): number =>
    results[workload]?.[name]?.[metric] ?? Number.NaN;
  const rows = [["Target", "Wanted", "Measured", "Holds"]];

  /** A target that lacks one of its figures is left out. */
  function add(name: string, value: number, sign: "≤" | "≥", bound: number, unit = "×", note = ""): void {
    if (Number.isNaN(value)) return;
    const holds = sign === "≤" ? value <= bound : value >= bound;
    rows.push([
      name,
      `${sign} ${bound}${unit}`,
      `${rounded(value, value < 10 ? 2 : 0)}${unit}${note}`,
      holds ? "yes" : "NO",
    ]);
  }

  function addLeadOverPeers(workload: string, metric: Metric, comparison: string, factor: number): void {
    const measured = durablePeers.filter((peer) => !Number.isNaN(figure(workload, metric, peer)));
    const [best] = measured.sort((a, b) => figure(workload, metric, a) - figure(workload, metric, b));
    if (!best) return;
    const missing =
      measured.length < durablePeers.length ? `; ${measured.length} of ${durablePeers.length} measured` : "";
    const note = `${results[workload]?.[best]?.capped ? " or more" : ""} (${best}${missing})`;
    const lead = (peer: string): number => figure(workload, metric, peer) / figure(workload, metric);
    const whom = Number.isNaN(lead(deltaPeer)) ? "the best peer" : "whole-state peers";
    add(`${workload}: ${comparison} than ${whom}`, lead(best), "≥", factor, "×", note);
    add(`  and than ${deltaPeer}`, lead(deltaPeer), "≥", factor);
  }

  addLeadOverPeers("chain-100", "ms", "faster", 2);
  addLeadOverPeers("chain-1000", "ms", "faster", 10);
  add("chain-1000: time against bare ai", figure("chain-1000") / figure("chain-1000", "ms", "ai"), "≤", 3);
  addLeadOverPeers("chain-1000", "written", "less written", 40);
  add("chain-1000: store against outputs", figure("chain-1000", "stored") / (1000 * 1024), "≤", 4);
  addLeadOverPeers("chain-1000", "peak", "less memory", 2);
  addLeadOverPeers("tool-loop-500", "ms", "faster", 2);
  add("graph: time against bare ai", figure("graph") / figure("graph", "ms", "ai"), "≤", 1.03);
  add("many-1000: time against the model's", figure("many-1000") / (crowd.steps * crowd.ms), "≤", 2.5);
  addLeadOverPeers("many-1000", "ms", "faster", 3);
  add("many-1000: memory", figure("many-1000", "peak") / megabyte, "≤", 300, " MB");
  add("many-1000: longest block of the event loop", figure("many-1000", "blocked"), "≤", 100, " ms");
  for (const name of ["chain-1000-postgres", "many-1000-postgres"]) {
    add(`${name}: faster than DBOS`, figure(name, "ms", "dbos") / figure(name), "≥", 1.5);
  }
  addLeadOverPeers("cold-start", "ms", "faster", 2);
  add("install: packages", figure("install", "packages"), "≤", 30, "");
  add("install: size", figure("install", "installed") / megabyte, "≤", 30, " MB");
  // A short run's start and warm-up could hide growth, so a long run's late steps are also compared with its early ones.
  const growth = (name: string): number =>
    Math.max(figure(`${name}-10000`) / 10 / figure(`${name}-1000`), figure(`${name}-10000`, "growth"));
  add("time per step, 10,000 against 1,000", growth("chain"), "≤", 1.2);
  add("time per item, 10,000 against 1,000", growth("items"), "≤", 1.2);
  add("resuming 10,000 steps against running them", figure("resume-10000") / figure("chain-10000"), "≤", 0.2);
  add(
    "a code-mode read against a bare commit",
    figure("code-reads-2000") / figure("code-reads-2000", "ms", "sqlite"),
    "≤",
    5,
  );
  add("Claude Code under Reins against alone", figure("harness") / figure("harness", "ms", "claude-code"), "≤", 1.2);
  const followUps = (metric: Metric): number => figure("follow-ups-200", metric) / figure("follow-ups-20", metric);
  add("200 follow-ups against 20: store", followUps("stored"), "≤", 12);
  add("200 follow-ups against 20: processor time", followUps("ms"), "≤", 12);
  const snapshotsMs = figure("command") - figure("command", "ms", "no-snapshots");
  add("a command's snapshots against git status", snapshotsMs / figure("command", "ms", "git"), "≤", 3);
  add("a worktree against git worktree add", figure("worktree") / figure("worktree", "ms", "git"), "≤", 1.5);
  const openStartMs = figure("proxy", "ms", "network-on");
  add("a command's start under network.allow against the network on", figure("proxy") / openStartMs, "≤", 2);
  add("  and with a secret", figure("proxy", "ms", "with-secret") / openStartMs, "≤", 2);
  add("waking ten among 100,000 against among 1,000", figure("sleepers-100000") / figure("sleepers-1000"), "≤", 2);
  const tenTimes = (metric: Metric): number => figure("approvals-500", metric) / figure("approvals-50", metric);
  add("500 approvals in turn against 50: processor time", tenTimes("ms"), "≤", 12);
  add("500 approvals in turn against 50: store", tenTimes("stored"), "≤", 12);
  const manyTools = figure("tools-500", "firstRequest") / figure("tools-500", "firstRequest", "with-20");
  add("the first request with 500 tools against that with 20", manyTools, "≤", 1.5);
  const firstRequests = figure("tokens", "firstRequest") / figure("tokens", "firstRequest", "claude-code");
  add("the coder's first request against Claude Code's", firstRequests, "≤", 0.5);
  add("the coder's requests that change the one before", figure("tokens", "brokenPrefixes"), "≤", 0, "");
  return table(rows);
}
