import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ago, count, oneLine, plural } from "../data/format.ts";
import { usePolled, useShortcuts } from "../data/hooks.ts";
import type { Route } from "../data/links.ts";
import { linkToRow, rowFor, rowsOf } from "../data/run-list.ts";
import { awaitedBy, deadlineOf } from "../data/waiting.ts";
import { displayStatus } from "../parts/common.tsx";
import { Icon, type IconName, StatusIcon } from "../parts/icon.tsx";

export interface RunFilter {
  status: string;
  limit: number;
}

interface Props {
  runs: RunSummary[];
  filter: RunFilter;
  onFilter(filter: RunFilter): void;
  approvals: Approval[];
  /** The run that is open, and its tab. */
  id: string | undefined;
  tab: string | undefined;
  page: Route["page"];
}

/** A long conversation is one row, so more runs are loaded until there are this many rows. */
const minRows = 20;
const maxLoadedUnasked = 800;

function Names({ run, approvals }: { run: RunSummary; approvals: Approval[] }): JSX.Element {
  const { name, id, origin } = run;
  const title = origin?.conversation.title;
  const facts = [name, origin?.runtime, origin && origin.turn > 1 && plural(origin.turn, "turn")];
  if (origin?.comparison) facts.splice(0, 1, "compared");
  const [awaited, ...more] = awaitedBy(run, approvals);
  return (
    <span class="names">
      <span class="heading">
        <b class="label" title={title}>
          {title ? oneLine(title) : name}
        </b>
        <time title={run.createdAt}>{ago(run.createdAt)}</time>
      </span>
      <small title={id}>{title ? facts.filter(Boolean).join(" · ") : id}</small>
      {awaited && (
        <small class="awaited" title={awaited.until && new Date(awaited.until).toLocaleString()}>
          {[awaited.what, deadlineOf(awaited), more.length > 0 && `${more.length} more`].filter(Boolean).join(" · ")}
        </small>
      )}
    </span>
  );
}

interface PageLinkProps {
  /** Also the path of its list in the API. */
  name: "triggers" | "quotas";
  label: string;
  icon: IconName;
  page: Route["page"];
  /** The list is fetched again when this changes. */
  version: string;
}

/** A link to a page that most hosts have no use for. It is there only if the page has something to show. */
function PageLink({ name, label, icon, page, version }: PageLinkProps): JSX.Element | null {
  const { value } = usePolled<unknown[]>(name, version);
  if (!value?.length && page !== name) return null;
  return (
    <a class="nav-link occasional" href={`#/${name}`} aria-current={page === name && "page"}>
      <Icon name={icon} />
      {label}
    </a>
  );
}

function ThemeSwitch(): JSX.Element {
  const [theme, setTheme] = useState(localStorage.getItem("theme"));
  useEffect(() => {
    if (theme === null) return;
    localStorage.setItem("theme", theme);
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const isDark = (): boolean => (theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  const label = "Switch between light and dark";
  return (
    <button
      type="button"
      class="plain"
      aria-label={label}
      title={label}
      onClick={() => setTheme(isDark() ? "light" : "dark")}
    >
      <Icon name="theme" />
    </button>
  );
}

export function Sidebar({ runs, filter, onFilter, approvals, id, tab, page }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  /** On a phone, the list is behind a button. */
  const [unfolded, setUnfolded] = useState(false);
  useEffect(() => setUnfolded(false), [id, page]);
  const searchBox = useRef<HTMLInputElement>(null);
  const shown = rowsOf(runs, search);
  const current = rowFor(id, shown, runs);
  const approvalsByRun = Map.groupBy(approvals, ({ runId }) => runId);
  const hasOlder = runs.length >= filter.limit;
  const loadOlder = (): void => onFilter({ ...filter, limit: filter.limit * 2 });
  const needsMore = hasOlder && filter.limit < maxLoadedUnasked && search === "" && shown.length < minRows;
  useEffect(() => {
    if (needsMore) loadOlder();
  }, [needsMore, runs.length]);
  function openNeighbour(offset: number): void {
    const next = shown[(current ? shown.indexOf(current) : -1) + offset];
    if (next) location.assign(linkToRow(next, tab));
  }
  useShortcuts({
    "/": () => searchBox.current?.focus(),
    i: () => location.assign("#/inbox"),
    "]": () => openNeighbour(1),
    "[": () => openNeighbour(-1),
  });

  return (
    <nav class={`sidebar ${unfolded ? "unfolded" : ""}`} aria-label="Runs">
      <header>
        <img src="/icon.svg" alt="" />
        <b>Reins</b>
        <ThemeSwitch />
      </header>
      <a class="nav-link" href="#/inbox" aria-current={page === "inbox" && "page"}>
        <Icon name="inbox" />
        Inbox
        {approvals.length > 0 && <span class="count urgent">{count(approvals.length)}</span>}
      </a>
      <PageLink name="triggers" label="Triggers" icon="clock" page={page} version="" />
      <PageLink name="quotas" label="Quotas" icon="gauge" page={page} version={`${runs[0]?.id} ${runs[0]?.status}`} />
      <button type="button" class="button unfold" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
        Runs
      </button>
      <div class="filters">
        <input
          type="search"
          ref={searchBox}
          aria-label="Find a run"
          placeholder="Find a run"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <select
          aria-label="Filter by status"
          onChange={(event) => onFilter({ ...filter, status: event.currentTarget.value })}
        >
          <option value="">All</option>
          {["running", "suspended", "completed", "failed", "cancelled"].map((status) => (
            <option key={status}>{status}</option>
          ))}
        </select>
      </div>
      <ul>
        {shown.map((run) => (
          <li key={run.id}>
            <a
              class="nav-link"
              href={linkToRow(run, tab)}
              aria-current={run === current && "page"}
              onClick={() => setUnfolded(false)}
            >
              <StatusIcon {...displayStatus(run)} />
              <Names run={run} approvals={approvalsByRun.get(run.id) ?? []} />
            </a>
          </li>
        ))}
        {shown.length === 0 && (search || filter.status) && <li class="hint">No run matches.</li>}
        {hasOlder && (
          <li class="hint">
            <button type="button" class="link" onClick={loadOlder}>
              Load older runs
            </button>
          </li>
        )}
      </ul>
      <footer>
        <kbd>/</kbd> find <kbd>i</kbd> inbox <kbd>[</kbd>
        <kbd>]</kbd> runs <kbd>1–8</kbd> views
      </footer>
    </nav>
  );
}
