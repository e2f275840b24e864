// What a run can measure, and how it is printed.
const megabyte = 1e6;

export const metrics = {
  ms: { label: "ms", unit: " ms", size: 1 },
  blocked: { label: "longest block, ms", unit: " ms", size: 1 },
  written: { label: "MB written", unit: " MB", size: megabyte },
  stored: { label: "MB stored", unit: " MB", size: megabyte },
  peak: { label: "peak MB", unit: " MB", size: megabyte },
  commits: { label: "synced commits", unit: "", size: 1 },
  growth: { label: "late steps against early ones", unit: "×", size: 1 },
  packages: { label: "packages", unit: "", size: 1 },
  installed: { label: "MB", unit: " MB", size: megabyte },
  firstRequest: { label: "bytes in the first request", unit: " bytes", size: 1 },
  brokenPrefixes: { label: "requests that change the one before", unit: "", size: 1 },
};

export type Metric = keyof typeof metrics;

/** Sizes are in bytes. If a run was `capped`, the true time is longer than `ms`. */
export type Figures = Partial<Record<Metric, number>> & { capped?: boolean };

/** Medians, by workload and then by subject. A workload that was selected is here, even if nothing of it could run. */
export type Results = Record<string, Record<string, Figures>>;

function median(values: number[]): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const low = sorted[(sorted.length - 1) >> 1];
  const high = sorted[sorted.length >> 1];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

export function medians(runs: Figures[]): Figures {
  const figures: Figures = { capped: runs.some((run) => run.capped) };
  for (const metric of Object.keys(metrics) as Metric[])
    figures[metric] = median(runs.flatMap((run) => run[metric] ?? []));
  return figures;
}
