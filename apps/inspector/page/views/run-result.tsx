import type { ErrorInfo, EventOf } from "@reins/core";
import type { JSX } from "preact";
import { post, runPath } from "../data/api.ts";
import { remedyFor } from "../data/failures.ts";
import { useAction, useTicks } from "../data/hooks.ts";
import type { RunRecord } from "../data/record.ts";
import { descendants } from "../data/tree.ts";
import { ErrorMessage } from "../parts/common.tsx";
import { Notes } from "../parts/entry.tsx";
import { FullEvent } from "../parts/full-event.tsx";
import { chosenIn, PlaceFields } from "../parts/place.tsx";
import { Collapsible, Value } from "../parts/text.tsx";
import { BudgetForm, exhaustedBudget } from "./budget.tsx";
import type { RunDetail } from "./view.ts";

const inDoubtChoices = { retry: "Run it again", skip: "Skip it", fail: "Fail the run" };

interface Props {
  id: string;
  record: RunRecord;
  abandoned: boolean;
  /** Absent until it has been fetched. */
  detail: RunDetail | undefined;
  hasOpenApprovals: boolean;
}

function Waiting({ children }: { children: string }): JSX.Element {
  return <p class="callout is-waiting">{children}</p>;
}

/** How the run ended or why it stopped, with the ways to resume it. A resume is offered only if it can get further. */
export function RunResult({ id, record, abandoned, detail, hasOpenApprovals }: Props): JSX.Element {
  const { ending } = record;
  const { busy, error, run } = useAction();
  const resumableAt = new Date((ending?.type === "run.suspended" && ending.until) || 0);
  const mustWait = resumableAt.getTime() > Date.now();
  useTicks(mustWait && resumableAt.getTime() - Date.now() < 60_000);

  const resume = (body: object): unknown => run(() => post(runPath(id, "resume"), body));
  const resumeButton = (label = "Resume", body: object = {}): JSX.Element => (
    <button type="button" class="button" disabled={busy} onClick={() => resume(body)}>
      {label}
    </button>
  );
  const fromCommandLine = (lead: string): JSX.Element => (
    <p class="quiet">
      {lead} <code>reins resume {id}</code>.
    </p>
  );
  /** Shows the controls, unless a client opened the run: such a run has no steps of its own to resume. */
  function resumeControls(controls: JSX.Element | JSX.Element[]): JSX.Element | undefined {
    if (detail?.open) return <p class="quiet">Only the client that opened this run can go on with it.</p>;
    return detail && <div class="actions">{controls}</div>;
  }

  function onMove(event: JSX.TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const place = chosenIn(event.currentTarget);
    if (Object.keys(place).length === 0) event.currentTarget.querySelector("input")?.focus();
    else if (!busy) resume(place);
  }
  const hasOpenTask = (): boolean =>
    descendants(record.root).some(({ task, status }) => task && status !== "completed");
  const isStuck =
    abandoned ||
    (ending?.type === "run.failed" && remedyFor(ending.error, record) === "resume") ||
    (ending?.type === "run.suspended" && (ending.reason === "rate-limit" || ending.reason === "interrupted"));

  function afterFailure(failure: ErrorInfo): JSX.Element | undefined {
    switch (remedyFor(failure, record)) {
      case "new-run":
        return <p class="quiet">A resume would end in the same way. Start a new run.</p>;
      case "host-change":
        return fromCommandLine("If the host's configuration sets this, change it and run");
      case "same-manifest":
        return (
          <>
            <p class="quiet">A resume keeps the run's manifest. To use a changed one, start a new run.</p>
            {resumeControls(resumeButton())}
          </>
        );
      case "resume":
        return resumeControls(resumeButton());
    }
  }

  function outOfBudget(suspension: EventOf<"run.suspended">): JSX.Element {
    const exhausted = exhaustedBudget(suspension, record.clock);
    if (exhausted && !suspension.message.includes(`limits.${exhausted.key}`)) {
      return <BudgetForm exhausted={exhausted} busy={busy} onRaise={(budget) => resume({ budget })} />;
    }
    return (
      <>
        <Waiting>{suspension.message}</Waiting>
        {fromCommandLine("This page cannot raise the host's limit. Once it is raised, run")}
      </>
    );
  }

  function suspended(suspension: EventOf<"run.suspended">): JSX.Element | undefined {
    const { reason, message } = suspension;
    switch (reason) {
      case "approval":
      case "input":
        if (hasOpenApprovals || !detail?.keptAnswers) return undefined;
        return (
          <>
            <Waiting>Every request has its answer. The run has not gone on yet.</Waiting>
            {resumeControls(resumeButton())}
          </>
        );
      case "timer":
      case "signal":
        // Its waits are shown above. Before one of them is due, a resume would only suspend it again.
        return suspension.until && !mustWait ? resumeControls(resumeButton()) : undefined;
      case "quota":
        // The quota may have been raised, or a place freed, so there is no time before which a resume is useless.
        return (
          <>
            <Waiting>{message}</Waiting>
            <a class="link" href="#/quotas">
              See what is used
            </a>
            {resumeControls(resumeButton())}
          </>
        );
      case "budget":
        return outOfBudget(suspension);
      case "in-doubt":
        return (
          <>
            <Waiting>{message.replace(/then resume with --in-doubt[^.]*\.$/, "then choose.")}</Waiting>
            {resumeControls(Object.entries(inDoubtChoices).map(([inDoubt, label]) => resumeButton(label, { inDoubt })))}
          </>
        );
      default:
        return (
          <>
            <Waiting>{message}</Waiting>
            {mustWait && <p class="quiet">It can be resumed from {resumableAt.toLocaleString()}.</p>}
            {!mustWait && resumeControls(resumeButton())}
          </>
        );
    }
  }

  return (
    <section class="run-result" aria-label="Result">
      {ending?.type === "run.completed" && (
        <>
          <h2>Output</h2>
          <FullEvent event={ending}>{({ output }) => <Value value={output} prose />}</FullEvent>
        </>
      )}
      {ending?.type === "run.failed" && (
        <>
          <p class="callout is-failed">
            <code>{ending.error.code}</code> {ending.error.message} {ending.error.hint}
          </p>
          {afterFailure(ending.error)}
        </>
      )}
      {ending?.type === "run.cancelled" && (
        <p class="callout is-pending">Cancelled{ending.by && ` by ${ending.by}`}.</p>
      )}
      {ending?.type === "run.suspended" && suspended(ending)}
      {abandoned && (
        <>
          <Waiting>No worker holds this run. Its finished work is kept.</Waiting>
          {resumeControls(resumeButton())}
        </>
      )}
      {isStuck && detail && !detail.open && hasOpenTask() && (
        <Collapsible title="Go on with another runtime or model">
          <p class="quiet">It is sent the whole transcript. Finished calls are not repeated.</p>
          <form class="actions move" onSubmit={onMove}>
            <PlaceFields listId="resume-runtimes" />
            <button type="submit" class="button" aria-disabled={busy}>
              Move the run
            </button>
          </form>
        </Collapsible>
      )}
      <ErrorMessage message={error} />
      <Notes item={record.root} />
    </section>
  );
}
