import type { Approval } from "@reins/core";
import { useEffect, useRef } from "preact/hooks";
import type { Clipped } from "./api.ts";
import { useRerender } from "./hooks.ts";
import { type Outcome, useOutcomes } from "./outcomes.ts";

const clearAfterMs = 4000;

export interface Card {
  approval: Clipped<Approval>;
  /** The approval arrived after the list was first drawn. */
  isNew: boolean;
  /** The server still lists the approval as unanswered. */
  isListed: boolean;
  outcome?: Outcome;
}

export interface Cards {
  cards: Card[];
  /** How many more approvals are open than there is room for. */
  queued: number;
}

/**
 * The cards to show for a list of open approvals. An answered card keeps its place, and new cards are added at the end,
 * so that no card slides under the pointer. All are removed together: a while after the last answer, or at once if the
 * run `isOver`.
 */
export function useCards(open: Clipped<Approval>[], maxOpen: number, isOver = false): Cards {
  const outcomes = useOutcomes();
  const shown = useRef(new Map<string, Pick<Card, "approval" | "isNew">>()).current;
  const hasRendered = useRef(false);
  const rerender = useRerender();
  const listed = new Set(open.map(({ id }) => id));

  function outcomeFor(id: string): Outcome | undefined {
    const outcome = outcomes.get(id);
    // A failed run withdraws its approvals, and asks for the same ones when it is resumed.
    return listed.has(id) && !outcome?.answer ? undefined : outcome;
  }

  const unanswered = open.filter(({ id }) => !outcomeFor(id));
  const room = maxOpen - unanswered.filter(({ id }) => shown.has(id)).length;
  const waiting = unanswered.filter(({ id }) => !shown.has(id));
  const added = waiting.slice(0, Math.max(0, room));
  for (const approval of added) shown.set(approval.id, { approval, isNew: hasRendered.current });
  hasRendered.current = true;

  const cards = [...shown].map(([id, card]) => ({ ...card, isListed: listed.has(id), outcome: outcomeFor(id) }));
  const allSettled = cards.length > 0 && cards.every(({ outcome }) => outcome);
  useEffect(() => {
    if (!allSettled) return;
    const clear = (): void => {
      for (const { approval } of cards) shown.delete(approval.id);
      rerender();
    };
    const timer = setTimeout(clear, isOver ? 0 : clearAfterMs);
    return () => clearTimeout(timer);
  }, [allSettled, isOver]);

  return { cards, queued: waiting.length - added.length };
}
