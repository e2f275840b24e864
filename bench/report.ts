// The results as Markdown tables.
import { type Figures, type Metric, metrics, type Results } from "./figures.ts";
import type { Reading } from "./readings.ts";
import { type Target, targets } from "./targets.ts";
import { workloads } from "./workloads.ts";

function table(rows: string[][]): string {
  const [head = [], ...body] = rows;
  const widths = head.map((_, column) => Math.max(3, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string => `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}

function rounded(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : 0 });
}

function cell(figures: Figures, metric: Metric): string {
  const value = figures[metric];
  if (value === undefined) return "";
  return `${figures.capped && metric === "ms" ? "over " : ""}${rounded(value / metrics[metric].size)}`;
}

function shownFor(workload: string): Metric[] {
  if (workload === "install") return ["packages", "installed"];
  return workloads.find(({ name }) => name === workload)?.shown ?? ["ms"];
}

/** A table for each workload, with a column for each subject. */
export function figuresTables(results: Results): string[] {
  return Object.entries(results).map(([workload, subjects]) => {
    const rows = shownFor(workload).map((metric) => [
      metrics[metric].label,
      ...Object.values(subjects).map((figures) => cell(figures, metric)),
    ]);
    return table([[workload, ...Object.keys(subjects)], ...rows]);
  });
}

function quantity({ value, unit, isLowerBound }: Reading): string {
  return `${isLowerBound ? "over " : ""}${rounded(value)}${unit}`;
}

function wantedText({ wanted: [comparison, bound], against }: Target, unit = ""): string {
  if (comparison === "faster by") return `at least ${bound}× faster`;
  return `${comparison} ${bound}${against ? "×" : unit}`;
}

/** The cells "Measured" and "Holds". */
function verdict({ wanted: [comparison, bound] }: Target, reins: Reading, against?: Reading): string[] {
  const ratio = reins.value / (against?.value ?? 1);
  const value = comparison === "faster by" ? (against?.value ?? 1) / reins.value : ratio;
  const holds = { "at most": value <= bound, under: value < bound, "faster by": value >= bound }[comparison];
  const measured = `${rounded(value)}${against ? "×" : reins.unit}`;
  if (!against?.isLowerBound) return [measured, holds ? "yes" : "NO"];
  // What Reins is set against was stopped at the cap, so the truth is better for Reins than this.
  return [`${measured} or better`, holds ? "yes" : "undecided: raise --cap"];
}

function targetRow(target: Target, results: Results): string[] {
  const reins = target.reins(results);
  const against = target.against?.(results);
  const isMeasured = reins && (against || !target.against);
  return [
    target.name,
    reins ? quantity(reins) : "",
    against ? `${quantity(against)} (${against.source})` : "",
    wantedText(target, reins?.unit),
    ...(isMeasured ? verdict(target, reins, against) : ["not measured", ""]),
  ];
}

/** A row for every target of the workloads that were selected. */
export function targetsTable(results: Results): string {
  const selected = targets.filter((target) => target.workloads.some((workload) => workload in results));
  const head = ["Target", "Reins", "Against", "Wanted", "Measured", "Holds"];
  return table([head, ...selected.map((target) => targetRow(target, results))]);
}
