import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { escapeInvisible, plural } from "../data/format.ts";
import { runLink } from "../data/links.ts";
import type { Outcome } from "../data/outcomes.ts";
import type { Status } from "../data/tree.ts";

const pageSize = 20;

function describeVerdict({ kind, answer }: Outcome): string {
  if (!answer) return "Withdrawn";
  const words = kind === "input" ? { yes: "Answered", no: "Declined" } : { yes: "Approved", no: "Denied" };
  const verdict = answer.approved ? words.yes : words.no;
  if (answer.grant) return `${verdict} by the grant ${escapeInvisible(answer.grant)}`;
  return answer.by ? `${verdict} by ${escapeInvisible(answer.by)}` : verdict;
}

function describeLateAnswer({ kind, answer, lost }: Outcome): string {
  const button = lost === "approve" ? "Approve" : "Deny";
  const yours = kind === "input" ? "answer" : button;
  const why = answer ? ": another answer came first" : "";
  return `Your ${yours} did not count${why}.`;
}

function toneOf({ answer, lost }: Outcome): Status {
  if (lost) return "waiting";
  if (!answer) return "stopped";
  return answer.approved ? "completed" : "denied";
}

/** Says what became of one approval. `runName` is given where the run is not already on the page. */
export function OutcomeLine({ outcome, runName }: { outcome: Outcome; runName?: string }): JSX.Element {
  const { runId, stepId, subject, answer, lost, resumeError, granted } = outcome;
  return (
    <div class={`callout outcome is-${toneOf(outcome)}`}>
      {lost && (
        <p role="alert">
          <b>{describeLateAnswer(outcome)}</b>
        </p>
      )}
      <p>
        <b>{describeVerdict(outcome)}:</b> {subject}
      </p>
      {answer?.response !== undefined && <p>The answer: {answer.response}</p>}
      {answer?.note && <p>“{answer.note}”</p>}
      {granted && <p>{escapeInvisible(granted)}</p>}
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
  const [limit, setLimit] = useState(pageSize);
  if (outcomes.length === 0) return null;
  return (
    <section class="outcomes" aria-label="Answers">
      <h2>Answers</h2>
      {outcomes
        .slice(-limit)
        .toReversed()
        .map((outcome) => (
          <OutcomeLine key={outcome.id} outcome={outcome} runName={nameOf?.(outcome.runId)} />
        ))}
      {outcomes.length > limit && (
        <button type="button" class="link" onClick={() => setLimit(limit * 4)}>
          Show more ({plural(outcomes.length - limit, "earlier answer")})
        </button>
      )}
    </section>
  );
}
