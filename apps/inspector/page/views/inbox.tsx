import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { plural } from "../data/format.ts";
import { ApprovalCard } from "../parts/approval.tsx";
import { Empty } from "../parts/small.tsx";

const mostShown = 50;

export function Inbox({ approvals, runs }: { approvals: Approval[]; runs: RunSummary[] }): JSX.Element {
  if (approvals.length === 0) {
    return (
      <Empty icon="inbox" title="Nothing is waiting for you">
        Approvals and questions from every run appear here.
      </Empty>
    );
  }
  const nameOf = (runId: string): string => runs.find(({ id }) => id === runId)?.name ?? runId;
  return (
    <div class="inbox">
      <h1>Inbox</h1>
      <p class="quiet">{plural(approvals.length, "request")}, oldest first. A run goes on as soon as you answer.</p>
      {approvals.slice(0, mostShown).map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} runName={nameOf(approval.runId)} />
      ))}
    </div>
  );
}
