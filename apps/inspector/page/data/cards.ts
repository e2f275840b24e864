import type { Approval } from "@reins/core";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Clipped } from "./api.ts";
import { type Outcome, useOutcomes } from "./outcomes.ts";

const clearAfterMs = 4000;

export interface Card {
  approval: Clipped<Approval>;
  /** It came after the list was first drawn. */
  isNew: boolean;
  /** The server still lists it as unanswered. */
  isListed: boolean;
  outcome?: Outcome;
}

export interface Cards {
  cards: Card[];
  /** How many more are waiting for room. */
  queued: number;
}

/**
 * The cards of a list of open approvals. A card keeps its place after its answer and new ones join at the end, so none
 * slides under the pointer. They are cleared together, a while after the last answer, or at once if no more can come.
 */
export function useCards(open: Clipped<Approval>[], mostOpen: number, isOver = false): Cards {
  const outcomes = useOutcomes();
  const shown = useRef(new Map<string, Pick<Card, "approval" | "isNew">>()).current;
  const isDrawn = useRef(false);
  const [, setVersion] = useState({});
  const listed = new Set(open.map(({ id }) => id));

  function outcomeFor(id: string): Outcome | undefined {
    const outcome = outcomes.get(id);
    // A failed run withdraws its approvals, and asks for the same ones when it is resumed.
    return listed.has(id) && !outcome?.answer ? undefined : outcome;
  }

  const unanswered = open.filter(({ id }) => !outcomeFor(id));
  const room = mostOpen - unanswered.filter(({ id }) => shown.has(id)).length;
  const waiting = unanswered.filter(({ id }) => !shown.has(id));
  const joining = waiting.slice(0, Math.max(0, room));
  for (const approval of joining) shown.set(approval.id, { approval, isNew: isDrawn.current });
  isDrawn.current = true;

  const cards = [...shown].map(([id, card]) => ({ ...card, isListed: listed.has(id), outcome: outcomeFor(id) }));
  const allSettled = cards.length > 0 && cards.every(({ outcome }) => outcome);
  useEffect(() => {
    if (!allSettled) return;
    const timer = setTimeout(
      () => {
        for (const { approval } of cards) shown.delete(approval.id);
        setVersion({});
      },
      isOver ? 0 : clearAfterMs,
    );
    return () => clearTimeout(timer);
  }, [allSettled, isOver]);

  return { cards, queued: waiting.length - joining.length };
}
