import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { post, runPath } from "../data/api.ts";
import { useCards } from "../data/cards.ts";
import { count, duration, isScripted, plural } from "../data/format.ts";
import { useAction, usePolled, useRunRecord, useShortcuts, useTicks } from "../data/hooks.ts";
import { runLink } from "../data/links.ts";
import { type Outcome, useOutcomes } from "../data/outcomes.ts";
import type { RunRecord } from "../data/record.ts";
import { replaceRoute } from "../data/route.ts";
import { caveatsOf, costIn, tokensIn } from "../data/spend.ts";
import type { Item } from "../data/tree.ts";
import { ApprovalCard } from "../parts/approval.tsx";
import { Icon } from "../parts/icon.tsx";
import { Outcomes } from "../parts/outcome.tsx";
import { Empty, Failure, Scripted, standingOf } from "../parts/small.tsx";
import { Artifacts } from "./artifacts.tsx";
import { Calls } from "./calls.tsx";
import { Graph } from "./graph.tsx";
import { Passes } from "./passes.tsx";
import { useRunOutcomes } from "./run-outcomes.ts";
import { Standing } from "./standing.tsx";
import { Timeline } from "./timeline.tsx";
import { Trail } from "./trail.tsx";
import { Transcript } from "./transcript.tsx";
import { Usage } from "./usage.tsx";
import type { RunFacts, ViewProps } from "./view.ts";

const mostApprovals = 10;
/** Every one of them, whatever the list of runs is filtered by. */
const runningRuns = "runs?status=running&limit=999999999";

const tabs: { name: string; View(props: ViewProps): JSX.Element; size?(record: RunRecord): number }[] = [
  { name: "graph", View: Graph },
  { name: "timeline", View: Timeline },
  { name: "transcript", View: (props) => <Transcript item={props.record.root} {...props} /> },
  { name: "calls", View: Calls, size: (record) => record.calls.length },
  { name: "artifacts", View: Artifacts, size: (record) => record.artifacts.length },
  { name: "usage", View: Usage },
];

interface Props {
  id: string;
  tab: string | undefined;
  /** Of the step, pass or call that is selected. */
  address: string | undefined;
  /** Absent if the run is not in the list. */
  summary: RunSummary | undefined;
  approvals: Approval[];
}

function Figures({ record, now, abandoned }: { record: RunRecord; now: number; abandoned: boolean }): JSX.Element {
  const total = record.total(abandoned);
  const figures = {
    Steps: count(record.stepCount),
    Attempts: count(record.attempts.length),
    "Working time": duration(now),
    Tokens: tokensIn(total),
    Cost: costIn(total),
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
  const recorded = ending?.type.slice("run.".length) as RunSummary["status"] | undefined;
  const status = recorded ?? summary?.status ?? "running";
  const abandoned = !ending && running?.find((run) => run.id === id)?.abandoned === true;
  const live = status === "running" && !abandoned && record.attempts.length > 0;
  const now = live ? record.elapsed() : record.clock;
  useTicks(live);

  const mayGoOn = abandoned || recorded === "suspended" || recorded === "failed";
  const version = `${ending?.seq} ${approvals.length}`;
  const facts = usePolled<RunFacts>(mayGoOn ? runPath(id) : undefined, version).value;
  if (recorded === "suspended" && facts?.keptAnswers) {
    record.markAnswered(new Set(facts.keptAnswers.map(({ approval }) => approval.id)));
  }
  const { cards, queued } = useCards(approvals, mostApprovals, recorded === "completed");
  const ofThisTab = useOutcomes();
  const onCards = new Set(cards.map(({ approval }) => approval.id));
  const outcomes = useRunOutcomes(id, record, facts).filter((outcome) => !onCards.has(outcome.id));

  const { View = Graph, name: current = "graph" } = tabs.find(({ name }) => name === tab) ?? {};
  const selected = address === undefined ? undefined : record.byAddress.get(address);
  const linkTo = (item: Item | undefined): string => runLink(id, current, item?.address);
  const onSelect = (item: Item | undefined): void => replaceRoute(linkTo(item));
  useShortcuts({
    ...Object.fromEntries(tabs.map(({ name }, at) => [at + 1, () => replaceRoute(runLink(id, name, address))])),
    Escape: () => onSelect(undefined),
  });
  if (error?.code === "RUN_NOT_FOUND") return <Empty icon="search" title={`There is no run ${id}`} />;

  const standing = standingOf({ status, abandoned });
  const cancel = (): unknown =>
    confirm("Cancel this run for good?") && cancelling.run(() => post(runPath(id, "cancel")));
  // The running step would take room from the cards, and could push an answer's outcome out of sight.
  const followsRun = live && cards.length === 0 && current !== "transcript";
  const shown =
    selected ?? (followsRun ? record.root.children.findLast((step) => step.status === "running") : undefined);
  /** Beside an item there is room only for this tab's own lines, less those that the item tells itself. */
  const staysBeside = ({ id: approvalId, lost }: Outcome): boolean =>
    ofThisTab.has(approvalId) && (lost !== undefined || record.answers.get(approvalId)?.path !== shown?.path);
  const viewProps = { id, record, now, live, selected, onSelect, linkTo };

  return (
    <>
      <header class="top">
        <div class="title">
          <div>
            <h1>{record.name ?? summary?.name ?? id}</h1>
            <output class={`pill is-${standing.status}`} aria-label="Status">
              <Icon name={standing.status} />
              {standing.label}
            </output>
            {[...record.models.keys()].some(isScripted) && <Scripted />}
          </div>
          <p class="quiet">
            <code>{id}</code>
            {record.startedAt && <time>{new Date(record.startedAt).toLocaleString()}</time>}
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
          <Figures abandoned={abandoned} record={record} now={now} />
          {(status === "running" || status === "suspended") && (
            <button type="button" class="button" disabled={cancelling.busy} onClick={cancel}>
              Cancel run
            </button>
          )}
        </div>
      </header>
      <nav class="tabs" aria-label="Views of the run">
        {tabs.map(({ name, size }, at) => (
          <a
            key={name}
            href={runLink(id, name, address)}
            aria-current={name === current && "page"}
            title={`Key ${at + 1}`}
          >
            {name}
            {size?.(record) ? <span class="count">{count(size(record))}</span> : null}
          </a>
        ))}
      </nav>
      <div class={`panes ${abandoned ? "abandoned" : ""}`}>
        <div class="view">
          <View {...viewProps} />
        </div>
        <aside class="detail" aria-label="Details" tabIndex={-1}>
          <div class={`summary ${shown ? "beside" : ""}`}>
            <Failure message={cancelling.error ?? (error?.code === "UNREACHABLE" ? undefined : error?.message)} />
            {address !== undefined && !selected && (ending || abandoned) && (
              <Failure message={`This run has no step, pass or call at ${address}.`} />
            )}
            {cards.map((card) => (
              <ApprovalCard key={card.approval.id} card={card} />
            ))}
            {queued > 0 && <p class="quiet">{plural(queued, "more approval")} to follow.</p>}
            {(!shown || mayGoOn) && (
              <Standing
                key={ending?.seq}
                id={id}
                record={record}
                abandoned={abandoned}
                facts={facts}
                hasOpenApprovals={approvals.length > 0}
              />
            )}
            <Outcomes outcomes={shown ? outcomes.filter(staysBeside) : outcomes} />
          </div>
          {shown && (
            <>
              <Trail item={shown} onSelect={onSelect} isSelected={selected !== undefined} />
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
          {!shown && current !== "transcript" && <p class="hint">Select a step or a call to see what it did.</p>}
        </aside>
      </div>
    </>
  );
}
