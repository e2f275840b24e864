import { describe, expect, it } from "vitest";
import { type Figures, metrics, type Results } from "../../bench/figures.ts";
import { targetsTable } from "../../bench/report.ts";
import { targets } from "../../bench/targets.ts";
import { workloads } from "../../bench/workloads.ts";

/** Each target's cells from "Reins" to "Holds", by its name. */
function rowsOf(results: Results): Record<string, string[]> {
  const lines = targetsTable(results).split("\n").slice(2);
  const rows = lines.map((line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
  return Object.fromEntries(rows.map(([name, ...cells]) => [name, cells]));
}

describe("the benchmark's table of targets", () => {
  it("measures every target from the workloads that run by default", () => {
    const ones: Figures = Object.fromEntries(Object.keys(metrics).map((metric) => [metric, 1]));
    const results: Results = { install: { reins: ones } };
    for (const { name, subjects, onlyIfNamed } of workloads) {
      if (!onlyIfNamed) results[name] = Object.fromEntries(subjects.map((subject) => [subject.name, ones]));
    }
    expect(Object.keys(rowsOf(results))).toEqual(targets.map(({ name }) => name));
    expect(targetsTable(results)).not.toContain("not measured");
  });

  it("sets a chain against bare ai plus its commits, and against the fastest durable peer", () => {
    const rows = rowsOf({
      "chain-1000": {
        reins: { ms: 750, stored: 1.2e6 },
        "first-release": { ms: 900, stored: 1e6 },
        commits: { ms: 200 },
        ai: { ms: 300 },
        langgraph: { ms: 6000 },
        "langgraph-delta": { ms: 1200 },
        mastra: { ms: 20_000, capped: true },
      },
    });
    expect(rows).toEqual({
      "chain-1000: time against the limit": ["750 ms", "500 ms (ai + commits)", "at most 1.5×", "1.5×", "yes"],
      "chain-1000: time against the best peer": [
        "750 ms",
        "1,200 ms (langgraph-delta; 3 of 4 peers measured)",
        "at least 2× faster",
        "1.6×",
        "NO",
      ],
      "chain-1000: store against the first release": ["1.2 MB", "1 MB (first-release)", "at most 1.1×", "1.2×", "NO"],
    });
  });

  it("keeps a selected workload's targets when figures are missing", () => {
    expect(rowsOf({ graph: { reins: { ms: 550 } }, harness: {} })).toEqual({
      "graph: time against bare ai": ["550 ms", "", "at most 1.05×", "not measured", ""],
      "harness: time against the harness alone": ["", "", "at most 1.25×", "not measured", ""],
    });
  });

  it("does not take a figure at its bound for one under it", () => {
    const rows = rowsOf({ "many-1000": { reins: { peak: 300e6, blocked: 99 } } });
    expect(rows["many-1000: memory"]).toEqual(["300 MB", "", "under 300 MB", "300 MB", "NO"]);
    expect(rows["many-1000: longest block"]?.at(-1)).toBe("yes");
  });

  it.each([
    [10_000, ["2× or better", "yes"]],
    [16_000, ["1.25× or better", "undecided: raise --cap"]],
  ])("takes a capped peer's time as a lower bound, with Reins at %i ms", (ms, verdict) => {
    const rows = rowsOf({ "many-1000-postgres": { reins: { ms }, dbos: { ms: 20_000, capped: true } } });
    expect(rows["many-1000-postgres: time against the best peer"]?.slice(-2)).toEqual(verdict);
  });

  it("takes the worse of the two measures of growth, in each release", () => {
    const rows = rowsOf({
      "items-1000": { reins: { ms: 100 }, "first-release": { ms: 100 } },
      "items-10000": { reins: { ms: 900, growth: 1.5 }, "first-release": { ms: 1200, growth: 1 } },
    });
    expect(rows).toEqual({
      "items-10000: growth against the first release": ["1.5×", "1.2× (first-release)", "at most 1.1×", "1.25×", "NO"],
    });
  });
});
