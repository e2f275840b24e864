import type { CallChanges, FolderChanges, RunChanges } from "@reins/host";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { runPath } from "../data/api.ts";
import { escapeInvisible, mainArgument, plural } from "../data/format.ts";
import { usePolled } from "../data/hooks.ts";
import type { Item } from "../data/tree.ts";
import { Empty, ErrorMessage } from "../parts/common.tsx";
import { Icon } from "../parts/icon.tsx";
import { Rows } from "../parts/rows.tsx";
import { ChangeActions } from "./change-actions.tsx";
import { Diff } from "./diff.tsx";
import type { ViewProps } from "./view.ts";

/** The whole of a folder's changes, or one call's part. */
interface Row {
  label: string;
  detail: string;
  state: string;
  fileCount: number;
  call?: Item;
}

const callStates: Record<CallChanges["state"], string> = {
  "in-workspace": "",
  unapplied: "",
  undone: "undone",
  interrupted: "partly written",
};

function stateOf({ worktree, applied, undone, branches }: FolderChanges): string {
  const states = branches.map((name) => `branch ${name}`);
  if (worktree) states.unshift(applied ? "applied" : "not applied");
  else if (undone) states.unshift("undone");
  return states.join(", ");
}

function nameOf({ path, worktree }: FolderChanges): string {
  if (!worktree) return "Your workspace";
  return path === "." ? "The run's worktree" : `Worktree of ${path}`;
}

function rowsOf(folder: FolderChanges, calls: Item[]): Row[] {
  // A retried step uses the same paths again, and the later call stands for both.
  const byPath = new Map(calls.map((call) => [call.path, call]));
  const rows: Row[] = [{ label: "All changes", detail: "", state: stateOf(folder), fileCount: folder.files.length }];
  for (const { path, files, state } of folder.calls) {
    const call = byPath.get(path);
    if (!call) continue;
    const detail = mainArgument(call.proposal?.input);
    rows.push({ label: call.label, detail, state: callStates[state], fileCount: files.length, call });
  }
  return rows;
}

function renderRow({ label, detail, state, fileCount, call }: Row): JSX.Element {
  return (
    <>
      <span class={`name ${call ? "nested" : "of-step"}`} title={call?.path}>
        <Icon name={call ? "tool" : "file"} />
        <span class="label">
          {escapeInvisible(label)} <span class="quiet">{detail}</span>
        </span>
      </span>
      <span class="label quiet">{state}</span>
      <span class="figure">{plural(fileCount, "file")}</span>
    </>
  );
}

/** What the run did to files: the whole diff, each call's part in it, and the ways to take it back or take it over. */
export function Changes({ id, record, selected, onSelect }: ViewProps): JSX.Element {
  const [actionsDone, setActionsDone] = useState(0);
  const [chosenFolder, setChosenFolder] = useState<string>();
  const version = `${record.lastChangeSeq} ${record.ending?.seq} ${actionsDone}`;
  const { value: changes, error } = usePolled<RunChanges>(runPath(id, "changes"), version);

  const folders = changes?.folders.filter(({ calls }) => calls.length > 0) ?? [];
  const folder =
    folders.find(({ calls }) => calls.some(({ path }) => path === selected?.path)) ??
    folders.find(({ path }) => path === chosenFolder) ??
    folders[0];
  const rows = useMemo(() => (folder ? rowsOf(folder, record.calls) : []), [folder, record.calls.length]);

  if (!changes) return <ErrorMessage message={error?.message} />;
  if (!folder) {
    return (
      <Empty icon="file" title={changes.unavailable ? "Its changes are not known" : "No file has been changed"}>
        {changes.unavailable}
      </Empty>
    );
  }

  const row = rows.find(({ call }) => call && call.path === selected?.path) ?? rows[0];
  const call = row?.call?.path;
  function onChooseFolder(event: JSX.TargetedEvent<HTMLSelectElement>): void {
    setChosenFolder(event.currentTarget.value);
    onSelect(undefined);
  }
  function onSelectRow(chosen: Row): void {
    setChosenFolder(folder?.path);
    onSelect(chosen.call);
  }

  return (
    <div class="table changes">
      <header>
        {folders.length > 1 && (
          <select aria-label="Folder" value={folder.path} onChange={onChooseFolder}>
            {folders.map((each) => (
              <option key={each.path} value={each.path}>
                {nameOf(each)}
              </option>
            ))}
          </select>
        )}
        {changes.warnings.map(({ message }) => (
          <p key={message} class="callout is-waiting">
            {escapeInvisible(message)}
          </p>
        ))}
        <ChangeActions
          key={folder.path}
          changes={changes}
          folder={folder}
          call={call}
          onDone={() => setActionsDone(actionsDone + 1)}
        />
      </header>
      <Rows label="Changes" rows={rows} selected={row} onSelect={onSelectRow}>
        {renderRow}
      </Rows>
      <Diff
        key={`${folder.path} ${call}`}
        runId={id}
        choice={{ from: folder.path, ...(call && { call }) }}
        version={String(record.lastChangeSeq)}
      />
    </div>
  );
}
