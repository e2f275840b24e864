import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { clipLength } from "./data/api.ts";
import { usePolled } from "./data/hooks.ts";
import { useRoute } from "./data/route.ts";
import { linkToRow } from "./data/run-list.ts";
import { Empty, ErrorMessage } from "./parts/common.tsx";
import { Comparison } from "./views/comparison.tsx";
import { Inbox } from "./views/inbox.tsx";
import { Quotas } from "./views/quotas.tsx";
import { RunPage } from "./views/run.tsx";
import { type RunFilter, Sidebar } from "./views/sidebar.tsx";
import { SignIn } from "./views/sign-in.tsx";
import { Triggers } from "./views/triggers.tsx";

/** A record that cannot be drawn must not take the list of runs down with it. */
function RunErrorBoundary({ children }: { children: JSX.Element }): JSX.Element {
  const [error] = useErrorBoundary();
  return error ? <ErrorMessage message={`This run cannot be shown: ${error}. Try reins events.`} /> : children;
}

export function App(): JSX.Element {
  const { page, runId: id, tab, address } = useRoute();
  const [filter, setFilter] = useState<RunFilter>({ status: "", limit: 100 });
  const statusQuery = filter.status ? `&status=${filter.status}` : "";
  const runList = usePolled<RunSummary[]>(`runs?origins=true&limit=${filter.limit}${statusQuery}`);
  const approvalList = usePolled<Approval[]>(`approvals?clip=${clipLength}`);
  const approvals = approvalList.value ?? [];
  // Until the approvals have loaded, the page would say that there are none, and then shift to make room for them.
  const isReady = approvalList.value !== undefined || approvalList.error !== undefined;
  const runs = runList.value ?? [];
  const newest = runs[0] && linkToRow(runs[0]);

  useEffect(() => {
    if (!id && !page && newest) location.replace(newest);
  }, [id, page, newest]);
  useEffect(() => {
    document.title = approvals.length > 0 ? `(${approvals.length}) Reins` : "Reins";
  }, [approvals.length]);
  if (runList.error?.code === "UNAUTHORIZED") return <SignIn />;

  return (
    <div class="app">
      <button type="button" class="button skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip the list of runs
      </button>
      <Sidebar
        runs={runs}
        filter={filter}
        id={id}
        tab={tab === "comparison" ? undefined : tab}
        page={page}
        onFilter={setFilter}
        approvals={approvals}
      />
      <main tabIndex={-1}>
        <ErrorMessage message={(runList.error ?? approvalList.error)?.message} />
        {isReady && page === "inbox" && <Inbox approvals={approvals} runs={runs} />}
        {page === "triggers" && <Triggers />}
        {page === "quotas" && <Quotas />}
        {id && tab === "comparison" && (
          <RunErrorBoundary key={id}>
            <Comparison runId={id} />
          </RunErrorBoundary>
        )}
        {isReady && id && tab !== "comparison" && (
          <RunErrorBoundary key={id}>
            <RunPage
              id={id}
              tab={tab}
              address={address}
              summary={runs.find((run) => run.id === id)}
              approvals={approvals.filter((approval) => approval.runId === id)}
            />
          </RunErrorBoundary>
        )}
        {!id && !page && runList.value?.length === 0 && (
          <Empty icon="model" title="No runs yet">
            Start one with <code>reins run agent.yaml</code>, and it appears here.
          </Empty>
        )}
      </main>
    </div>
  );
}
