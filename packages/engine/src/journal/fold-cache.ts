// A run that suspends for one approval after another would be read from its start for each. So what was made of its
// journal is kept for a short while. A journal only grows, so that stays true of its first records.
import type { Store } from "@reins/core";
import type { Ledger } from "./ledger.ts";
import type { Entry, Slot } from "./tree.ts";

/** The tree and the totals of a journal's first `ledger.length` records. */
export interface Fold {
  firstLine: string;
  lastLine: string;
  root: Slot;
  ledger: Ledger;
  /** It has been kept, so several readers may have it. */
  isShared?: true;
}

/** A shorter journal is quickly read again, and a longer one would hold too much memory. */
const keptLengths = { from: 64, to: 100_000 };
const maxRuns = 16;
const keptForMs = 60_000;

type Folds = Map<string, { fold: Fold; expiry: NodeJS.Timeout }>;
const foldsByStore = new WeakMap<Store, Folds>();

/** Gives nothing unless the store still has the same journal: the run may have been removed, and its id used again. */
export async function recallFold(store: Store, runId: string, firstLine: string): Promise<Fold | undefined> {
  const fold = foldsByStore.get(store)?.get(runId)?.fold;
  if (fold?.firstLine !== firstLine) return undefined;
  const { lastLine } = fold;
  const [stored] = await store.read(runId, fold.ledger.length - 1, 1);
  return stored === lastLine ? fold : undefined;
}

/** Keeps the fold if the run is likely to be read again, and gives a tree and totals that the caller may change. */
export function keepFold(store: Store, runId: string, fold: Fold, last: Entry): Pick<Fold, "root" | "ledger"> {
  const folds: Folds = foldsByStore.get(store) ?? new Map();
  foldsByStore.set(store, folds);
  const { type } = last.body;
  const { length } = fold.ledger;
  const isOver = type === "run.completed" || type === "run.cancelled";
  const suspends = type === "run.suspended" || fold.isShared;

  forget(folds, runId);
  if (suspends && !isOver && length >= keptLengths.from && length <= keptLengths.to) {
    const [oldest] = folds.keys();
    if (oldest !== undefined && folds.size >= maxRuns) forget(folds, oldest);
    folds.set(runId, { fold, expiry: setTimeout(forget, keptForMs, folds, runId).unref() });
    fold.isShared = true;
  }
  return fold.isShared ? { root: copyOf(fold.root), ledger: structuredClone(fold.ledger) } : fold;
}

function forget(folds: Folds, runId: string): void {
  clearTimeout(folds.get(runId)?.expiry);
  folds.delete(runId);
}

function copyOf(slot: Slot, parent?: Slot): Slot {
  const copy: Slot = { ...slot, parent };
  // `hydrate` fills a record in place.
  if (slot.result?.blobs) copy.result = structuredClone(slot.result);
  if (slot.intent?.blobs) copy.intent = structuredClone(slot.intent);
  if (!slot.children) return copy;
  copy.children = new Map();
  for (const [name, child] of slot.children) copy.children.set(name, copyOf(child, copy));
  return copy;
}
