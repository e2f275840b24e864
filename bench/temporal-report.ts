// The tables of bench/temporal.ts, in Markdown.
export const longSteps = 50;
export const users = ["Workers", "Temporal", "Postgres", "Client", "Model"] as const;

/** Processor time in milliseconds. */
export type Spent = Record<(typeof users)[number], number>;

export interface Round {
  workers: number;
  steps: number;
  runs: number;
  seconds: number;
  spent: Spent;
}

const goalStepsPerSecond = 10_000;

function table(head: string[], rows: (string | number)[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function measuredTable(rounds: Round[]): string {
  const rows = rounds
    .toSorted((a, b) => a.steps - b.steps)
    .map(({ workers, steps, runs, seconds, spent }) => [
      steps,
      workers,
      Math.round((runs * steps) / seconds),
      (runs / seconds).toFixed(1),
      (users.reduce((total, user) => total + spent[user], 0) / 1000 / seconds).toFixed(1),
      ...users.map((user) => (spent[user] / runs / steps).toFixed(2)),
    ]);
  const times = users.map((user) => `${user}, ms a step`);
  return table(["Steps in a run", "Workers", "Steps a second", "Runs a second", "Cores busy", ...times], rows);
}

/** A run costs a fixed part, and a part for each step. Two lengths give both. */
function costTable(rounds: Round[]): string {
  const costs = users
    .filter((user) => user !== "Model")
    .map((user) => {
      const perRunOf = (length: number): number =>
        Math.min(...rounds.filter(({ steps }) => steps === length).map(({ spent, runs }) => spent[user] / runs));
      const step = Math.max(0, (perRunOf(longSteps) - perRunOf(1)) / (longSteps - 1));
      return { step, run: perRunOf(1) - step };
    });
  const coresFor = (length: number): string[] => [
    `cores for 10,000 steps a second, in runs of ${length}`,
    ...costs.map(({ step, run }) => (((step + run / length) * goalStepsPerSecond) / 1000).toFixed(1)),
  ];
  return table(
    ["", ...users.filter((user) => user !== "Model")],
    [
      ["ms for each run", ...costs.map(({ run }) => run.toFixed(1))],
      ["ms for each step", ...costs.map(({ step }) => step.toFixed(2))],
      ...[1, 10, 100].map(coresFor),
    ],
  );
}

export function report(rounds: Round[], conditions: string): string {
  return [`${conditions}:`, measuredTable(rounds), costTable(rounds)].join("\n\n");
}
