import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { post, runPath } from "../data/api.ts";
import { useCards } from "../data/cards.ts";
import { count, duration, isScripted, oneLine, plural } from "../data/format.ts";
import { useAction, usePolled, useRunRecord, useShortcuts, useTicks } from "../data/hooks.ts";
import { runLink } from "../data/links.ts";
import { type Outcome, useOutcomes } from "../data/outcomes.ts";
import type { RunRecord } from "../data/record.ts";
import { replaceRoute } from "../data/route.ts";
import { caveatsOf, formatCost, formatTokens } from "../data/spend.ts";
import type { Item } from "../data/tree.ts";
import { ApprovalCard } from "../parts/approval.tsx";
import { displayStatus, Empty, ErrorMessage, ScriptedBadge } from "../parts/common.tsx";
import { Icon } from "../parts/icon.tsx";
import { Outcomes } from "../parts/outcome.tsx";
import { Artifacts } from "./artifacts.tsx";
import { Breadcrumbs } from "./breadcrumbs.tsx";
import { Calls } from "./calls.tsx";
import { Changes } from "./changes.tsx";
import { Conversation } from "./conversation.tsx";
import { Graph } from "./graph.tsx";
import { Passes } from "./passes.tsx";
import { useRunOutcomes } from "./run-outcomes.ts";
import { RunResult } from "./run-result.tsx";
import { Timeline } from "./timeline.tsx";
import { Transcript } from "./transcript.tsx";
import { Usage } from "./usage.tsx";
import type { RunDetail, ViewProps } from "./view.ts";
import { Waits } from "./waits.tsx";

const maxApprovals = 10;
/** All running runs, however the sidebar is filtered. This list says whether a run has been abandoned. */
const runningRuns = "runs?status=running&limit=999999999";

const tabs: { name: string; View(props: ViewProps): JSX.Element; size?(record: RunRecord): number }[] = [
  { name: "graph", View: Graph },
  { name: "timeline", View: Timeline },
  { name: "transcript", View: (props) => <Transcript item={props.record.root} {...props} /> },
  { name: "calls", View: Calls, size: (record) => record.calls.length },
  { name: "artifacts", View: Artifacts, size: (record) => record.artifacts.length },
  { name: "usage", View: Usage },
  { name: "changes", View: Changes },
  { name: "conversation", View: Conversation },
];

interface Props {
  id: string;
  tab: string | undefined;
  /** The address of the step, pass or call that is selected. */
  address: string | undefined;
  /** Absent if the run is not in the list. */
  summary: RunSummary | undefined;
  approvals: Approval[];
}

function Totals({ record, now, abandoned }: { record: RunRecord; now: number; abandoned: boolean }): JSX.Element {
  const total = record.total(abandoned);
  const figures = {
    Steps: count(record.stepCount),
    Attempts: count(record.attempts.length),
    "Working time": duration(now),
    Tokens: formatTokens(total),
    Cost: formatCost(total),
  };
  return (
    <dl class="totals" title={caveatsOf(total).join("\n") || undefined}>
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

export function RunPage({ id, tab, address, summary, approvals }: Props): JSX.Element {
  const { record, error } = useRunRecord(id);
  const { ending } = record;
  const cancelling = useAction();
  const running = usePolled<RunSummary[]>(ending ? undefined : runningRuns).value;
  const endStatus = ending?.type.slice("run.".length) as RunSummary["status"] | undefined;
  const status = endStatus ?? summary?.status ?? "running";
  const listed = ending ? undefined : running?.find((run) => run.id === id);
  const abandoned = listed?.abandoned === true;
  const live = status === "running" && !abandoned && record.attempts.length > 0;
  const now = live ? record.elapsed() : record.clock;
  useTicks(live);

  const mayBeResumed = abandoned || endStatus === "suspended" || endStatus === "failed";
  const version = `${ending?.seq} ${approvals.length}`;
  const detail = usePolled<RunDetail>(mayBeResumed ? runPath(id) : undefined, version).value;
  if (endStatus === "suspended" && detail?.keptAnswers) {
    record.markAnswered(new Set(detail.keptAnswers.map(({ approval }) => approval.id)));
  }
  const { cards, queued } = useCards(approvals, maxApprovals, endStatus === "completed");
  const tabOutcomes = useOutcomes();
  const onCards = new Set(cards.map(({ approval }) => approval.id));
  const outcomes = useRunOutcomes(id, record, detail).filter((outcome) => !onCards.has(outcome.id));

  const { View = Graph, name: current = "graph" } = tabs.find(({ name }) => name === tab) ?? {};
  const selected = address === undefined ? undefined : record.byAddress.get(address);
  const linkTo = (item: Item | undefined): string => runLink(id, current, item?.address);
  const onSelect = (item: Item | undefined): void => replaceRoute(linkTo(item));
  useShortcuts({
    ...Object.fromEntries(tabs.map(({ name }, index) => [index + 1, () => replaceRoute(runLink(id, name, address))])),
    Escape: () => onSelect(undefined),
  });
  if (error?.code === "RUN_NOT_FOUND") return <Empty icon="search" title={`There is no run ${id}`} />;

  const statusPill = displayStatus({ status, abandoned, queued: listed?.queued });
  const cancel = (): void => {
    if (confirm("Cancel this run for good?")) void cancelling.run(() => post(runPath(id, "cancel")));
  };

  const inThread = current === "conversation";
  const waits = (endStatus === "suspended" ? detail?.waits : !ending && summary?.waits) || [];
  const title = summary?.origin?.conversation.title;

  // With nothing selected, the details show the running step. Not while there are cards, which it could push out of
  // sight.
  const followsRun = live && cards.length === 0 && current !== "transcript" && !inThread;
  const runningStep = followsRun ? record.root.children.findLast((step) => step.status === "running") : undefined;
  const shown = selected ?? runningStep;
  /**
   * Beside an item, there is room only for the answers that this tab has shown and that the item does not show itself.
   */
  const isShownBesideItem = ({ id: approvalId, lost }: Outcome): boolean =>
    tabOutcomes.has(approvalId) && (lost !== undefined || record.answers.get(approvalId)?.path !== shown?.path);
  // A thread shows the answer itself, so it takes the whole width unless something needs the user.
  const hasProblem = cancelling.error !== undefined || (error !== undefined && error.code !== "UNREACHABLE");
  const hasLostAnswer = outcomes.some(({ lost }) => lost !== undefined);
  const isWide =
    inThread && !shown && !mayBeResumed && !hasProblem && !hasLostAnswer && cards.length + waits.length === 0;
  const viewProps = { id, record, now, live, selected, onSelect, linkTo };

  return (
    <>
      <header class="top">
        <div class="title">
          <div>
            <h1>{title ? oneLine(title) : (record.name ?? summary?.name ?? id)}</h1>
            <output class={`pill is-${statusPill.status}`} aria-label="Status">
              <Icon name={statusPill.status} />
              {statusPill.label}
            </output>
            {[...record.models.keys()].some(isScripted) && <ScriptedBadge />}
          </div>
          <p class="quiet">
            {title && <span>{summary?.name}</span>}
            <code>{id}</code>
            {record.startedAt && <time>{new Date(record.startedAt).toLocaleString()}</time>}
            {summary?.origin?.comparison && (
              <a class="link" href={runLink(id, "comparison")}>
                Compare the results
              </a>
            )}
            {record.forkedFrom && (
              <span>
                forked from{" "}
                <a class="link" href={runLink(record.forkedFrom.runId, tab)}>
                  {record.forkedFrom.runId}
                </a>{" "}
                at {record.forkedFrom.stepId}
              </span>
            )}
          </p>
        </div>
        <div class="overview">
          <Totals abandoned={abandoned} record={record} now={now} />
          {(status === "running" || status === "suspended") && (
            <button type="button" class="button" disabled={cancelling.busy} onClick={cancel}>
              Cancel run
            </button>
          )}
        </div>
      </header>
      <nav class="tabs" aria-label="Views of the run">
        {tabs.map(({ name, size }, index) => (
          <a
            key={name}
            href={runLink(id, name, address)}
            aria-current={name === current && "page"}
            title={`Key ${index + 1}`}
          >
            {name}
            {size?.(record) ? <span class="count">{count(size(record))}</span> : null}
          </a>
        ))}
      </nav>
      <div class={`panes ${abandoned ? "abandoned" : ""} ${isWide ? "single" : ""}`}>
        <div class="view">
          <View {...viewProps} />
        </div>
        <aside class="detail" aria-label="Details" tabIndex={-1}>
          <div class={`summary ${shown ? "beside" : ""}`}>
            <ErrorMessage message={cancelling.error ?? (error?.code === "UNREACHABLE" ? undefined : error?.message)} />
            {address !== undefined && !selected && (ending || abandoned) && (
              <ErrorMessage message={`This run has no step, pass or call at ${address}.`} />
            )}
            {cards.map((card) => (
              <ApprovalCard key={card.approval.id} card={card} />
            ))}
            {queued > 0 && <p class="quiet">{plural(queued, "more approval")} to follow.</p>}
            <Waits runId={id} waits={waits} />
            {((!shown && !inThread) || mayBeResumed) && (
              <RunResult
                key={ending?.seq}
                id={id}
                record={record}
                abandoned={abandoned}
                detail={detail}
                hasOpenApprovals={approvals.length > 0}
              />
            )}
            <Outcomes outcomes={shown ? outcomes.filter(isShownBesideItem) : outcomes} />
          </div>
          {shown && (
            <>
              <Breadcrumbs item={shown} onSelect={onSelect} isSelected={selected !== undefined} />
              <Passes item={shown} {...viewProps} />
              <Transcript
                key={shown.id}
                item={shown}
                now={now}
                live={live && shown.status === "running"}
                linkTo={linkTo}
              />
            </>
          )}
          {!shown && current !== "transcript" && !inThread && (
            <p class="hint">Select a step or a call to see what it did.</p>
          )}
        </aside>
      </div>
    </>
  );
}
