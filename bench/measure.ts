import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { withDatabase } from "./postgres.ts";
import type { Subject, Workload } from "./workloads.ts";

export type Metric =
  "ms" | "blocked" | "written" | "stored" | "peak" | "packages" | "installed" | "firstRequest" | "brokenPrefixes";

/** Sizes are in bytes. A run that was `capped` has only `ms`, and took longer than that. */
export type Figures = Partial<Record<Metric, number>> & { capped?: boolean; growth?: number };

/** Beside the checkout, since the system's temporary folder may be in memory, where a sync costs nothing. */
const scratch = join(import.meta.dirname, ".reins");

function bytesIn(folder: string): number {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0);
}

/** One run in a fresh process, on a fresh store. Throws unless its output is right. */
export async function measure(workload: Workload, subject: Subject, capMs?: number): Promise<Figures> {
  if (!workload.onPostgres) return measureOn(workload, subject, capMs);
  return withDatabase(async (database) => measureOn(workload, subject, capMs, database));
}

function measureOn(workload: Workload, subject: Subject, capMs?: number, database = ""): Figures {
  mkdirSync(scratch, { recursive: true });
  const folder = mkdtempSync(join(scratch, "run-"));
  const start = (task: string): ReturnType<typeof spawnSync> =>
    spawnSync(
      process.execPath,
      ["child.js", subject.module, task, String(workload.size), join(folder, "store.db"), database],
      {
        cwd: import.meta.dirname,
        timeout: capMs,
        killSignal: "SIGKILL",
        // No keys, tracing or compile cache from the shell.
        env: { PATH: process.env.PATH, MASTRA_TELEMETRY_DISABLED: "1" },
      },
    );
  try {
    if (subject.after && start(subject.after).signal !== "SIGKILL") throw new Error("It was not killed on the way.");
    const started = performance.now();
    const { status, stdout, stderr, error } = start(subject.task);
    const elapsed = performance.now() - started;
    if (error && "code" in error && error.code === "ETIMEDOUT") return { ms: capMs, capped: true };
    if (status !== 0) throw new Error(`It failed: ${error?.message ?? String(stderr).slice(-1000)}`);
    const { output, ...figures } = JSON.parse(String(stdout).trim().split("\n").at(-1) ?? "");
    if (output !== workload.expected) throw new Error(`Its output is wrong: ${String(output).slice(0, 300)}`);
    return { ...figures, ...(workload.wholeProcess && { ms: elapsed }), stored: bytesIn(folder) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function median(values: number[]): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const low = sorted[(sorted.length - 1) >> 1];
  const high = sorted[sorted.length >> 1];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

export function medians(runs: Figures[]): Figures {
  const medianOf = (metric: Metric | "growth"): number | undefined => median(runs.flatMap((run) => run[metric] ?? []));
  const capped = runs.some((run) => run.capped);
  return {
    ms: medianOf("ms"),
    blocked: medianOf("blocked"),
    written: medianOf("written"),
    stored: medianOf("stored"),
    peak: medianOf("peak"),
    firstRequest: medianOf("firstRequest"),
    brokenPrefixes: medianOf("brokenPrefixes"),
    growth: medianOf("growth"),
    capped,
  };
}
