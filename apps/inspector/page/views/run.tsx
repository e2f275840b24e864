import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { post, runPath } from "../data/api.ts";
import { count, duration, isScripted, plural } from "../data/format.ts";
import { runLink, useAction, useRunRecord, useShortcuts, useTicks } from "../data/hooks.ts";
import type { RunRecord } from "../data/record.ts";
import { caveatsOf, costIn, tokensIn } from "../data/spend.ts";
import type { Item } from "../data/tree.ts";
import { ApprovalCard } from "../parts/approval.tsx";
import { Icon } from "../parts/icon.tsx";
import { Empty, Failure, Scripted, standingOf } from "../parts/small.tsx";
import { Artifacts } from "./artifacts.tsx";
import { Calls } from "./calls.tsx";
import { Graph } from "./graph.tsx";
import { Standing } from "./standing.tsx";
import { Timeline } from "./timeline.tsx";
import { Trail } from "./trail.tsx";
import { Transcript } from "./transcript.tsx";
import { Usage } from "./usage.tsx";
import type { ViewProps } from "./view.ts";

const mostApprovals = 10;

const tabs: { name: string; View(props: ViewProps): JSX.Element; size?(record: RunRecord): number }[] = [
  { name: "graph", View: Graph },
  { name: "timeline", View: Timeline },
  { name: "transcript", View: ({ record, now, live }) => <Transcript item={record.root} {...{ now, live }} /> },
  { name: "calls", View: Calls, size: (record) => record.calls.length },
  { name: "artifacts", View: Artifacts, size: (record) => record.artifacts.length },
  { name: "usage", View: Usage },
];

interface Props {
  id: string;
  tab: string | undefined;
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

export function RunPage({ id, tab, summary, approvals }: Props): JSX.Element {
  const { record, error } = useRunRecord(id);
  const [selected, onSelect] = useState<Item>();
  const cancelling = useAction();
  const recorded = record.ending?.type.slice("run.".length) as RunSummary["status"] | undefined;
  const status = recorded ?? summary?.status ?? "running";
  const abandoned = status === "running" && summary?.abandoned === true;
  const live = status === "running" && !abandoned && record.attempts.length > 0;
  const now = live ? record.elapsed() : record.clock;
  useTicks(live);
  useShortcuts({
    ...Object.fromEntries(tabs.map(({ name }, at) => [at + 1, () => location.replace(runLink(id, name))])),
    Escape: () => onSelect(undefined),
  });
  if (error?.code === "RUN_NOT_FOUND") return <Empty icon="search" title={`There is no run ${id}`} />;

  const { View = Graph, name: current = "graph" } = tabs.find(({ name }) => name === tab) ?? {};
  const standing = standingOf({ status, abandoned });
  const cancel = (): unknown =>
    confirm("Cancel this run for good?") && cancelling.run(() => post(runPath(id, "cancel")));
  const focus = selected ?? (live ? record.root.children.findLast((step) => step.status === "running") : undefined);
  const shown = current === "transcript" ? undefined : focus;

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
        <Figures abandoned={abandoned} record={record} now={now} />
        {(status === "running" || status === "suspended") && (
          <button type="button" class="button" disabled={cancelling.busy} onClick={cancel}>
            Cancel run
          </button>
        )}
      </header>
      <nav class="tabs" aria-label="Views of the run">
        {tabs.map(({ name, size }, at) => (
          <a key={name} href={runLink(id, name)} aria-current={name === current && "page"} title={`Key ${at + 1}`}>
            {name}
            {size?.(record) ? <span class="count">{count(size(record))}</span> : null}
          </a>
        ))}
      </nav>
      <div class={`panes ${abandoned ? "abandoned" : ""}`}>
        <div class="view">
          <View {...{ id, record, now, live, selected, onSelect }} />
        </div>
        <aside class="detail" aria-label="Details">
          <div class={`summary ${shown ? "beside" : ""}`}>
            <Failure message={cancelling.error ?? (error?.code === "UNREACHABLE" ? undefined : error?.message)} />
            {approvals.slice(0, mostApprovals).map((approval) => (
              <ApprovalCard key={approval.id} approval={approval} />
            ))}
            {approvals.length > mostApprovals && (
              <p class="quiet">{plural(approvals.length - mostApprovals, "more approval")} to follow.</p>
            )}
            {!shown && approvals.length === 0 && <Standing key={record.ending?.seq} {...{ id, record, abandoned }} />}
          </div>
          {shown && (
            <>
              <Trail item={shown} onSelect={onSelect} closable={selected !== undefined} />
              <Transcript key={shown.id} item={shown} now={now} live={live && shown.status === "running"} />
            </>
          )}
          {!shown && current !== "transcript" && <p class="hint">Select a step or a call to see what it did.</p>}
        </aside>
      </div>
    </>
  );
}
