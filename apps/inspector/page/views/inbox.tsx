import type { Approval } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { useCards } from "../data/cards.ts";
import { plural } from "../data/format.ts";
import { useOutcomes } from "../data/outcomes.ts";
import { ApprovalCard } from "../parts/approval.tsx";
import { Empty } from "../parts/common.tsx";
import { Outcomes } from "../parts/outcome.tsx";

const maxOpen = 50;

export function Inbox({ approvals, runs }: { approvals: Approval[]; runs: RunSummary[] }): JSX.Element {
  const { cards, queued } = useCards(approvals, maxOpen);
  const onCards = new Set(cards.map(({ approval }) => approval.id));
  const earlier = [...useOutcomes().values()].filter(({ id }) => !onCards.has(id));
  const nameOf = (runId: string): string => runs.find(({ id }) => id === runId)?.name ?? runId;
  return (
    <div class="inbox" tabIndex={-1}>
      <h1>Inbox</h1>
      <p class="quiet">Oldest first. A run goes on as soon as you answer.</p>
      {cards.map((card) => (
        <ApprovalCard key={card.approval.id} card={card} runName={nameOf(card.approval.runId)} />
      ))}
      {queued > 0 && <p class="quiet">{plural(queued, "more request")} to follow.</p>}
      {approvals.length === 0 && (
        <Empty icon="inbox" title="Nothing is waiting for you">
          Approvals and questions from every run appear here.
        </Empty>
      )}
      <Outcomes outcomes={earlier} nameOf={nameOf} />
    </div>
  );
}
