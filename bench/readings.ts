// The quantities that a target compares, read from the results.
import { type Metric, metrics, type Results } from "./figures.ts";

export interface Reading {
  /** In `unit`. */
  value: number;
  unit: string;
  /** Whose figure it is. */
  source: string;
  /** Whether the true value is larger, since a run was stopped at the cap. */
  isLowerBound?: boolean;
}

/** Gives nothing if a figure that it needs is missing. */
export type Reader = (results: Results) => Reading | undefined;

export function figure(workload: string, metric: Metric = "ms", subject = "reins"): Reader {
  return (results) => {
    const figures = results[workload]?.[subject];
    const value = figures?.[metric];
    if (value === undefined) return undefined;
    const { size, unit } = metrics[metric];
    const source = subject === "reins" ? workload : subject;
    return { value: value / size, unit, source, isLowerBound: figures?.capped };
  };
}

export function constant(value: number, unit: string, source: string): Reader {
  return () => ({ value, unit, source });
}

function combined(first: Reader, second: Reader, combine: (a: Reading, b: Reading) => Reading): Reader {
  return (results) => {
    const a = first(results);
    const b = second(results);
    return a && b && combine(a, b);
  };
}

export function sum(first: Reader, second: Reader): Reader {
  return combined(first, second, (a, b) => ({
    value: a.value + b.value,
    unit: a.unit,
    source: `${a.source} + ${b.source}`,
    isLowerBound: a.isLowerBound || b.isLowerBound,
  }));
}

export function difference(first: Reader, second: Reader): Reader {
  return combined(first, second, (a, b) => ({ ...a, value: a.value - b.value }));
}

/** The time of the fastest peer that was measured. It says so if some were not. */
export function bestOf(workload: string, peers: string[]): Reader {
  return (results) => {
    const measured = peers.flatMap((peer) => figure(workload, "ms", peer)(results) ?? []);
    const [best] = measured.toSorted((a, b) => a.value - b.value);
    if (!best || measured.length === peers.length) return best;
    return { ...best, source: `${best.source}; ${measured.length} of ${peers.length} peers measured` };
  };
}

/**
 * The time for a step in a run of 10,000, against that in a run of 1,000. The short run's start and warm-up could hide
 * growth, so the long run's late steps are also compared with its early ones, and the worse counts.
 */
export function growth(kind: string, subject: string): Reader {
  const long = `${kind}-10000`;
  const betweenRuns = combined(figure(long, "ms", subject), figure(`${kind}-1000`, "ms", subject), (a, b) => ({
    value: a.value / 10 / b.value,
    unit: "×",
    source: subject,
  }));
  return combined(betweenRuns, figure(long, "growth", subject), (a, b) => ({
    ...a,
    value: Math.max(a.value, b.value),
  }));
}
