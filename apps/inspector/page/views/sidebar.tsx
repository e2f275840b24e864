import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ago, count } from "../data/format.ts";
import { useShortcuts } from "../data/hooks.ts";
import { runLink } from "../data/links.ts";
import { displayStatus } from "../parts/common.tsx";
import { Icon, StatusIcon } from "../parts/icon.tsx";

export interface RunFilter {
  status: string;
  limit: number;
}

interface Props {
  runs: RunSummary[];
  filter: RunFilter;
  onFilter(filter: RunFilter): void;
  /** The number of open approvals. */
  waiting: number;
  /** The run that is open, and its tab. */
  id: string | undefined;
  tab: string | undefined;
  inInbox: boolean;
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

export function Sidebar({ runs, filter, onFilter, waiting, id, tab, inInbox }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  /** On a phone, the list is behind a button. */
  const [unfolded, setUnfolded] = useState(false);
  useEffect(() => setUnfolded(false), [id, inInbox]);
  const searchBox = useRef<HTMLInputElement>(null);
  const wanted = search.trim().toLowerCase();
  const shown = runs.filter((run) => `${run.name} ${run.id} ${run.tenant ?? ""}`.toLowerCase().includes(wanted));
  function openNeighbour(offset: number): void {
    const next = shown[shown.findIndex((run) => run.id === id) + offset];
    if (next) location.assign(runLink(next.id, tab));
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
      <a class="nav-link" href="#/inbox" aria-current={inInbox && "page"}>
        <Icon name="inbox" />
        Inbox
        {waiting > 0 && <span class="count urgent">{count(waiting)}</span>}
      </a>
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
              href={runLink(run.id, tab)}
              aria-current={run.id === id && "page"}
              onClick={() => setUnfolded(false)}
            >
              <StatusIcon {...displayStatus(run)} />
              <span class="names">
                <b>{run.name}</b>
                <small>{run.id}</small>
              </span>
              <time title={run.createdAt}>{ago(run.createdAt)}</time>
            </a>
          </li>
        ))}
        {shown.length === 0 && (wanted || filter.status) && <li class="hint">No run matches.</li>}
        {runs.length >= filter.limit && (
          <li class="hint">
            <button type="button" class="link" onClick={() => onFilter({ ...filter, limit: filter.limit * 2 })}>
              Load older runs
            </button>
          </li>
        )}
      </ul>
      <footer>
        <kbd>/</kbd> find <kbd>i</kbd> inbox <kbd>[</kbd>
        <kbd>]</kbd> runs <kbd>1–7</kbd> views
      </footer>
    </nav>
  );
}
