import { useEffect } from "preact/hooks";
import { type Outcome, outcomeOf, saveOutcome, useOutcomes } from "../data/outcomes.ts";
import type { RunRecord } from "../data/record.ts";
import type { RunDetail } from "./view.ts";

/** Every answer of a run, wherever it was given, oldest first. */
export function useRunOutcomes(id: string, record: RunRecord, detail: RunDetail | undefined): Outcome[] {
  const tabOutcomes = [...useOutcomes().values()].filter(({ runId }) => runId === id);
  useEffect(() => {
    // Once the run has acted on an answer, the error from an earlier try to resume it no longer applies.
    const outdated = tabOutcomes.filter((outcome) => outcome.resumeError && record.answers.has(outcome.id));
    for (const outcome of outdated) saveOutcome({ ...outcome, resumeError: undefined });
  });

  const all = new Map<string, Outcome>();
  for (const answer of [...record.answers.values(), ...(detail?.keptAnswers ?? [])]) {
    all.set(answer.approval.id, outcomeOf(answer.approval, answer));
  }
  // Only this tab knows of an answer that it sent too late, or of a card that was withdrawn.
  for (const outcome of tabOutcomes) {
    if (outcome.answer || !all.has(outcome.id)) all.set(outcome.id, outcome);
  }
  return [...all.values()];
}
