import type { Body, JournalRecord } from "./record.ts";

export type Entry<Content extends Body = Body> = JournalRecord<Content> & { position: number };

/** What the journal holds for one key, and for the keys under it. */
export interface Slot {
  parent?: Slot;
  children?: Map<string, Slot>;
  intent?: Entry;
  result?: Entry;
  /** Something under this key began to change the world. */
  wrote?: boolean;
}

export function childOf(parent: Slot, name: string): Slot {
  parent.children ??= new Map();
  let child = parent.children.get(name);
  if (!child) {
    child = { parent };
    parent.children.set(name, child);
  }
  return child;
}

export function slotAt(root: Slot, key: string): Slot {
  return key === "" ? root : key.split("/").reduce(childOf, root);
}

/** Puts an intent or a result in its slot. Any other record is left out of the tree. */
export function place(slot: Slot, entry: Entry): void {
  if (entry.role === "intent") {
    slot.intent = entry;
    if (entry.recovery === "retry") return;
    for (let above: Slot | undefined = slot; above && !above.wrote; above = above.parent) above.wrote = true;
  } else if (entry.role === "result") {
    slot.result = entry;
    // A finished step or pass is never entered again, so what happened inside it need not stay in memory.
    if (entry.body.type.startsWith("step.") || entry.body.type === "iteration.completed") {
      slot.children = undefined;
      slot.intent = undefined;
    }
  }
}
