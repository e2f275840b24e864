import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural, revealed } from "../data/format.ts";
import { runLink } from "../data/links.ts";
import type { Outcome } from "../data/outcomes.ts";

const pageSize = 20;

function verdictOf({ kind, answer }: Outcome): string {
  if (!answer) return "Withdrawn";
  const [yes, no] = kind === "input" ? ["Answered", "Declined"] : ["Approved", "Denied"];
  return `${answer.approved ? yes : no}${answer.by ? ` by ${revealed(answer.by)}` : ""}`;
}

function lossOf({ kind, answer, lost }: Outcome): string {
  const yours = kind === "input" ? "answer" : lost === "approve" ? "Approve" : "Deny";
  return `Your ${yours} did not count${answer ? ": another answer came first" : ""}.`;
}

/** What happened to which item. `runName` is given where the run is not already on the page. */
export function OutcomeLine({ outcome, runName }: { outcome: Outcome; runName?: string }): JSX.Element {
  const { runId, stepId, subject, answer, lost, resumeError } = outcome;
  const tone = lost ? "waiting" : !answer ? "stopped" : answer.approved ? "completed" : "denied";
  return (
    <div class={`callout outcome is-${tone}`}>
      {lost && (
        <p role="alert">
          <b>{lossOf(outcome)}</b>
        </p>
      )}
      <p>
        <b>{verdictOf(outcome)}:</b> {subject}
      </p>
      {answer?.response !== undefined && <p>The answer: {answer.response}</p>}
      {answer?.note && <p>“{answer.note}”</p>}
      {!answer && <p>The run stopped waiting for this, and did not act on it.</p>}
      {resumeError && <p role="alert">Your answer is kept, but the run could not go on. {resumeError}</p>}
      <p class="place-and-time">
        {runName !== undefined && (
          <a class="link" href={runLink(runId)}>
            {runName}
          </a>
        )}
        {stepId !== undefined && <span>{stepId}</span>}
        {answer && <time>{new Date(answer.respondedAt).toLocaleString()}</time>}
      </p>
    </div>
  );
}

interface Props {
  /** Oldest first. */
  outcomes: Outcome[];
  nameOf?(runId: string): string;
}

export function Outcomes({ outcomes, nameOf }: Props): JSX.Element | null {
  const [most, setMost] = useState(pageSize);
  if (outcomes.length === 0) return null;
  return (
    <section class="outcomes" aria-label="Answers">
      <h2>Answers</h2>
      {outcomes
        .slice(-most)
        .toReversed()
        .map((outcome) => (
          <OutcomeLine key={outcome.id} outcome={outcome} runName={nameOf?.(outcome.runId)} />
        ))}
      {outcomes.length > most && (
        <button type="button" class="link" onClick={() => setMost(most * 4)}>
          Show more ({plural(outcomes.length - most, "earlier answer")})
        </button>
      )}
    </section>
  );
}
