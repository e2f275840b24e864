// What Reins should achieve. Each ratio is of two figures from one run of the benchmark.
import type { Metric } from "./figures.ts";
import { bestOf, constant, difference, figure, growth, type Reader, sum } from "./readings.ts";
import { crowd } from "./work.js";
import { firstRelease, peersIn } from "./workloads.ts";

export interface Target {
  name: string;
  /** It is printed if one of these is selected. */
  workloads: string[];
  reins: Reader;
  /** Without this, the bound is on the figure itself. */
  against?: Reader;
  wanted: [comparison: "at most" | "under" | "faster by", bound: number];
}

/** A target of one workload. Unless `reins` says otherwise, it is about Reins's time. */
function target(workload: string, name: string, parts: Omit<Partial<Target>, "name"> & Pick<Target, "wanted">): Target {
  return { name: `${workload}: ${name}`, workloads: [workload], reins: figure(workload), ...parts };
}

function againstLimit(workload: string): Target {
  const against = sum(figure(workload, "ms", "ai"), figure(workload, "ms", "commits"));
  return target(workload, "time against the limit", { against, wanted: ["at most", 1.5] });
}

function againstBestPeer(workload: string, factor: number): Target {
  const against = bestOf(workload, peersIn(workload));
  return target(workload, "time against the best peer", { against, wanted: ["faster by", factor] });
}

function againstSubject(workload: string, name: string, subject: string, bound: number, metric: Metric = "ms"): Target {
  return target(workload, name, {
    reins: figure(workload, metric),
    against: figure(workload, metric, subject),
    wanted: ["at most", bound],
  });
}

const noWorseThanFirstRelease = 1.1;

function againstFirstRelease(workload: string, name: string, metric: Metric = "ms"): Target {
  return againstSubject(workload, `${name} against the first release`, firstRelease, noWorseThanFirstRelease, metric);
}

function growthAgainstFirstRelease(kind: string): Target {
  return target(`${kind}-10000`, "growth against the first release", {
    reins: growth(kind, "reins"),
    against: growth(kind, firstRelease),
    wanted: ["at most", noWorseThanFirstRelease],
  });
}

function againstSmaller(larger: string, smaller: string, name: string, metric: Metric, bound: number): Target {
  return target(larger, name, {
    workloads: [smaller, larger],
    reins: figure(larger, metric),
    against: figure(smaller, metric),
    wanted: ["at most", bound],
  });
}

export const targets: Target[] = [
  againstLimit("chain-1000"),
  againstBestPeer("chain-1000", 2),
  againstLimit("tool-loop-500"),
  againstBestPeer("tool-loop-500", 2),

  target("many-1000", "time against the model's", {
    against: constant(crowd.steps * crowd.ms, " ms", "the model's waits"),
    wanted: ["at most", 2.5],
  }),
  againstBestPeer("many-1000", 3),
  target("many-1000", "memory", { reins: figure("many-1000", "peak"), wanted: ["under", 300] }),
  target("many-1000", "longest block", { reins: figure("many-1000", "blocked"), wanted: ["under", 100] }),

  againstBestPeer("chain-1000-postgres", 1.5),
  againstBestPeer("many-1000-postgres", 1.5),

  againstSmaller("sleepers-100000", "sleepers-1000", "waking ten", "ms", 2),
  againstSmaller("follow-ups-200", "follow-ups-20", "store", "stored", 12),
  againstSmaller("follow-ups-200", "follow-ups-20", "processor time", "ms", 12),
  againstSmaller("approvals-500", "approvals-50", "store", "stored", 12),
  againstSmaller("approvals-500", "approvals-50", "processor time", "ms", 12),

  target("command", "what snapshots add against git status", {
    reins: difference(figure("command"), figure("command", "ms", "no-snapshots")),
    against: figure("command", "ms", "git"),
    wanted: ["at most", 3],
  }),
  againstSubject("worktree", "time against git worktree add", "git", 1.5),
  target("worktree", "the first, which stores every file", {
    reins: figure("worktree", "ms", "reins-empty-store"),
    against: figure("worktree", "ms", "git"),
    wanted: ["at most", 1.5],
  }),

  againstSubject("proxy", "a command's start", "network-on", 2),
  target("proxy", "a command's start with a secret", {
    reins: figure("proxy", "ms", "reins-with-secret"),
    against: figure("proxy", "ms", "network-on"),
    wanted: ["at most", 2],
  }),

  againstSubject("tokens", "the coder's first request", "claude-code", 0.5, "firstRequest"),
  target("tokens", "requests that change the one before", {
    reins: figure("tokens", "brokenPrefixes"),
    wanted: ["at most", 0],
  }),
  againstSubject("tools-500", "the first request", "with-20", 1.5, "firstRequest"),

  againstSubject("graph", "time against bare ai", "ai", 1.05),
  againstSubject("harness", "time against the harness alone", "claude-code", 1.25),

  againstFirstRelease("cold-start", "time"),
  againstFirstRelease("chain-1000", "store", "stored"),
  againstFirstRelease("tool-loop-500", "store", "stored"),
  growthAgainstFirstRelease("chain"),
  growthAgainstFirstRelease("items"),
  againstFirstRelease("resume-10000", "time"),
  againstFirstRelease("code-reads-2000", "time"),

  target("install", "packages", { reins: figure("install", "packages"), wanted: ["at most", 30] }),
  target("install", "size", { reins: figure("install", "installed"), wanted: ["at most", 30] }),
];
