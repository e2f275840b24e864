import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { clip } from "./data/api.ts";
import { usePolled } from "./data/hooks.ts";
import { runLink } from "./data/links.ts";
import { useRoute } from "./data/route.ts";
import { Empty, Failure } from "./parts/small.tsx";
import { Inbox } from "./views/inbox.tsx";
import { Locked } from "./views/locked.tsx";
import { RunPage } from "./views/run.tsx";
import { type RunFilter, Sidebar } from "./views/sidebar.tsx";

/** A record that cannot be drawn must not take the list of runs down with it. */
function Guarded({ children }: { children: JSX.Element }): JSX.Element {
  const [error] = useErrorBoundary();
  return error ? <Failure message={`This run cannot be shown: ${error}. Try reins events.`} /> : children;
}

export function App(): JSX.Element {
  const { inInbox, runId: id, tab, address } = useRoute();
  const [filter, setFilter] = useState<RunFilter>({ status: "", limit: 100 });
  const listed = usePolled<RunSummary[]>(`runs?limit=${filter.limit}${filter.status && `&status=${filter.status}`}`);
  const asked = usePolled<Approval[]>(`approvals?clip=${clip}`);
  const approvals = asked.value ?? [];
  // Drawn sooner, a page would say that nothing waits, and then shift to make room for what does.
  const isReady = asked.value !== undefined || asked.error !== undefined;
  const runs = listed.value ?? [];
  const newest = runs[0]?.id;

  useEffect(() => {
    if (!id && !inInbox && newest) location.replace(runLink(newest));
  }, [id, inInbox, newest]);
  useEffect(() => {
    document.title = approvals.length > 0 ? `(${approvals.length}) Reins` : "Reins";
  }, [approvals.length]);
  if (listed.error?.code === "UNAUTHORIZED") return <Locked />;

  return (
    <div class="app">
      <button type="button" class="button skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip the list of runs
      </button>
      <Sidebar
        runs={runs}
        filter={filter}
        id={id}
        tab={tab}
        inInbox={inInbox}
        onFilter={setFilter}
        waiting={approvals.length}
      />
      <main tabIndex={-1}>
        <Failure message={(listed.error ?? asked.error)?.message} />
        {isReady && inInbox && <Inbox approvals={approvals} runs={runs} />}
        {isReady && id && (
          <Guarded key={id}>
            <RunPage
              id={id}
              tab={tab}
              address={address}
              summary={runs.find((run) => run.id === id)}
              approvals={approvals.filter((approval) => approval.runId === id)}
            />
          </Guarded>
        )}
        {!id && !inInbox && listed.value?.length === 0 && (
          <Empty icon="model" title="No runs yet">
            Start one with <code>reins run agent.yaml</code>, and it appears here.
          </Empty>
        )}
      </main>
    </div>
  );
}
