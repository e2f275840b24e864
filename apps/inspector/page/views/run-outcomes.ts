import { useEffect } from "preact/hooks";
import { type Outcome, outcomeOf, saveOutcome, useOutcomes } from "../data/outcomes.ts";
import type { RunRecord } from "../data/record.ts";
import type { RunFacts } from "./view.ts";

/** Every answer of a run, wherever it was given, oldest first. */
export function useRunOutcomes(id: string, record: RunRecord, facts: RunFacts | undefined): Outcome[] {
  const ofThisTab = [...useOutcomes().values()].filter(({ runId }) => runId === id);
  useEffect(() => {
    // Once the run has taken an answer up, why it could not do so before is out of date.
    const mended = ofThisTab.filter((outcome) => outcome.resumeError && record.answers.has(outcome.id));
    for (const outcome of mended) saveOutcome({ ...outcome, resumeError: undefined });
  });

  const all = new Map<string, Outcome>();
  for (const given of [...record.answers.values(), ...(facts?.keptAnswers ?? [])]) {
    all.set(given.approval.id, outcomeOf(given.approval, given));
  }
  // Only this tab knows of an answer that it lost, or of a card that was withdrawn.
  for (const outcome of ofThisTab) if (outcome.answer || !all.has(outcome.id)) all.set(outcome.id, outcome);
  return [...all.values()];
}
