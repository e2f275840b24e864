import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { gist, revealed } from "../data/format.ts";
import type { Item } from "../data/tree.ts";
import { Icon, iconOf, StatusIcon } from "../parts/icon.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty, Verdict } from "../parts/small.tsx";
import type { ViewProps } from "./view.ts";

function row(call: Item): JSX.Element {
  const { proposal, decision } = call;
  return (
    <>
      <span class={`name ${proposal?.parentCallId || proposal?.childId ? "nested" : ""}`} title={call.path}>
        <span class="kind-call">
          <Icon name={iconOf(call)} />
        </span>
        <span class="label">
          {revealed(call.label)} <span class="quiet">{gist(proposal?.input)}</span>
        </span>
      </span>
      <span>{decision && <Verdict decision={decision.decision} />}</span>
      <code class="label" title={decision?.reason}>
        {decision?.rule}
      </code>
      <StatusIcon status={call.status} />
    </>
  );
}

export function Calls({ record, selected, onSelect }: ViewProps): JSX.Element {
  const [verdict, setVerdict] = useState("");
  const [search, setSearch] = useState("");
  if (record.calls.length === 0) return <Empty icon="tool" title="No tool has been called" />;
  const wanted = search.trim().toLowerCase();
  const calls = record.calls.filter(
    ({ label, path, decision, proposal }) =>
      (verdict === "" || decision?.decision === verdict) &&
      (wanted === "" || `${label} ${path} ${decision?.rule} ${gist(proposal?.input)}`.toLowerCase().includes(wanted)),
  );
  return (
    <div class="table calls">
      <div class="row heading">
        <input
          type="search"
          aria-label="Filter calls"
          placeholder="Filter by tool, argument, step or rule"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <select aria-label="Decision" onChange={(event) => setVerdict(event.currentTarget.value)}>
          <option value="">Decision</option>
          <option>allow</option>
          <option>ask</option>
          <option>deny</option>
        </select>
        <span>Rule</span>
      </div>
      <Rows label="Calls" rows={calls} {...{ selected, onSelect }}>
        {row}
      </Rows>
    </div>
  );
}
