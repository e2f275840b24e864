import type { Budget, EventOf } from "@reins/core";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { count, dollars } from "../data/format.ts";
import { ErrorMessage } from "../parts/common.tsx";

interface ExhaustedBudget {
  key: keyof Budget;
  unit: string;
  used: number;
  /** `used`, in words. */
  usedText: string;
}

/** The budget that a suspension names, and how much of it has been used. `workedMs` is the run's working time. */
export function exhaustedBudget(
  { message, usage }: EventOf<"run.suspended">,
  workedMs: number,
): ExhaustedBudget | undefined {
  const { totalTokens, costUsd = 0 } = usage;
  const budgets: ExhaustedBudget[] = [
    { key: "maxTotalTokens", unit: "tokens", used: totalTokens, usedText: `${count(totalTokens)} tokens` },
    { key: "maxCostUsd", unit: "dollars", used: costUsd, usedText: dollars(costUsd) },
    { key: "maxDurationMs", unit: "milliseconds", used: workedMs, usedText: `${count(workedMs)} ms` },
  ];
  return budgets.find(({ key }) => message.includes(key));
}

interface Props {
  exhausted: ExhaustedBudget;
  busy: boolean;
  onRaise(budget: Budget): void;
}

export function BudgetForm({ exhausted: { key, unit, used, usedText }, busy, onRaise }: Props): JSX.Element {
  const [problem, setProblem] = useState<string>();
  function onSubmit(event: JSX.TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const total = Number(new FormData(event.currentTarget).get("total"));
    const isEnough = total > used;
    setProblem(isEnough ? undefined : `The total includes what has been used, so it must be more than ${usedText}.`);
    if (isEnough) onRaise({ [key]: total });
  }
  return (
    <>
      <p class="callout is-waiting">The run has used {usedText}, and has no budget left.</p>
      <form class="actions" onSubmit={onSubmit}>
        <label class="amount">
          New total in {unit}
          <input name="total" type="number" step={key === "maxCostUsd" ? "any" : 1} />
        </label>
        <button type="submit" class="button" disabled={busy}>
          Resume
        </button>
      </form>
      <ErrorMessage message={problem} />
    </>
  );
}
