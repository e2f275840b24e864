import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { clip, setToken } from "./data/api.ts";
import { refresh, runLink, useNotice, usePolled, useRoute } from "./data/hooks.ts";
import { Empty, Failure } from "./parts/small.tsx";
import { Inbox } from "./views/inbox.tsx";
import { RunPage } from "./views/run.tsx";
import { type RunFilter, Sidebar } from "./views/sidebar.tsx";

function Locked(): JSX.Element {
  function submitted(event: JSX.TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    setToken(String(new FormData(event.currentTarget).get("token")).replace(/^.*#token=/, ""));
    refresh();
  }
  return (
    <form class="locked" onSubmit={submitted}>
      <Empty icon="approval" title="This page needs its token">
        Open the address that <code>reins serve</code> printed, or paste it here.
      </Empty>
      <div class="actions">
        <input name="token" type="password" aria-label="Token" placeholder="Address or token" autocomplete="off" />
        <button type="submit" class="button primary">
          Open
        </button>
      </div>
    </form>
  );
}

/** A record that cannot be drawn must not take the list of runs down with it. */
function Guarded({ children }: { children: JSX.Element }): JSX.Element {
  const [error] = useErrorBoundary();
  return error ? <Failure message={`This run cannot be shown: ${error}. Try reins events.`} /> : children;
}

export function App(): JSX.Element {
  const [section, runId, tab] = useRoute();
  const [filter, setFilter] = useState<RunFilter>({ status: "", limit: 100 });
  const listed = usePolled<RunSummary[]>(`runs?limit=${filter.limit}${filter.status && `&status=${filter.status}`}`);
  const { value: approvals = [] } = usePolled<Approval[]>(`approvals?clip=${clip}`);
  const notice = useNotice();
  const runs = listed.value ?? [];
  const id = section === "runs" ? runId : undefined;
  const inInbox = section === "inbox";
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
      <Sidebar {...{ runs, filter, id, tab, inInbox }} onFilter={setFilter} waiting={approvals.length} />
      <main tabIndex={-1}>
        <Failure message={listed.error?.message ?? notice} />
        {inInbox && <Inbox approvals={approvals} runs={runs} />}
        {id && (
          <Guarded key={id}>
            <RunPage
              {...{ id, tab }}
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
