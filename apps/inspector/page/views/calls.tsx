import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { escapeInvisible, mainArgument } from "../data/format.ts";
import type { Item } from "../data/tree.ts";
import { DecisionBadge, Empty } from "../parts/common.tsx";
import { Icon, iconOf, StatusIcon } from "../parts/icon.tsx";
import { Rows } from "../parts/rows.tsx";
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
          {escapeInvisible(call.label)} <span class="quiet">{mainArgument(proposal?.input)}</span>
        </span>
      </span>
      <span>{decision && <DecisionBadge decision={decision.decision} />}</span>
      <code class="label" title={decision?.reason}>
        {decision?.rule}
      </code>
      <StatusIcon status={call.status} />
    </>
  );
}

export function Calls({ record, selected, onSelect }: ViewProps): JSX.Element {
  const [decisionFilter, setDecisionFilter] = useState("");
  const [search, setSearch] = useState("");
  if (record.calls.length === 0) return <Empty icon="tool" title="No tool has been called" />;
  const wanted = search.trim().toLowerCase();
  const calls = record.calls.filter(({ label, path, decision, proposal }) => {
    if (decisionFilter !== "" && decision?.decision !== decisionFilter) return false;
    if (wanted === "") return true;
    const searchable = `${label} ${path} ${decision?.rule} ${mainArgument(proposal?.input)}`;
    return searchable.toLowerCase().includes(wanted);
  });
  return (
    <div class="table calls">
      <div class="row heading">
        <input
          type="search"
          aria-label="Filter calls"
          placeholder="Filter by tool, argument, step or rule"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <select aria-label="Decision" onChange={(event) => setDecisionFilter(event.currentTarget.value)}>
          <option value="">Decision</option>
          <option>allow</option>
          <option>ask</option>
          <option>deny</option>
        </select>
        <span>Rule</span>
      </div>
      <Rows label="Calls" rows={calls} selected={selected} onSelect={onSelect}>
        {row}
      </Rows>
    </div>
  );
}
