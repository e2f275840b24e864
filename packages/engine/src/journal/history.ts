import { ReinsError, type Store } from "@reins/core";
import { damaged, decode, hydrate, readPages } from "./codec.ts";
import { emptyLedger, type Ledger, tally } from "./ledger.ts";
import { type Definition, type JournalRecord, journalFormat } from "./record.ts";
import { type Entry, place, type Slot, slotAt } from "./tree.ts";

/** A stored run, as an attempt needs it. */
export interface History {
  definition: Definition;
  root: Slot;
  ledger: Ledger;
  last: Entry;
}

export async function readHistory(store: Store, runId: string): Promise<History> {
  const root: Slot = {};
  const ledger = emptyLedger();
  let definition: Definition | undefined;
  let last: Entry | undefined;
  for await (const page of readPages(store, runId)) {
    definition ??= await definitionIn(store, runId, page[0]);
    for (const record of page) {
      last = Object.assign(record, { position: ledger.length });
      tally(ledger, last);
      if (record.role) place(slotAt(root, record.key), last);
    }
  }
  if (!definition || !last) throw damaged(runId, "is empty");
  return { definition, root, ledger, last };
}

export async function readDefinition(store: Store, runId: string): Promise<Definition> {
  const [line] = await store.read(runId, 0, 1);
  return definitionIn(store, runId, line === undefined ? undefined : decode(runId, line));
}

async function definitionIn(store: Store, runId: string, first: JournalRecord | undefined): Promise<Definition> {
  if (first?.body.type !== "created") throw damaged(runId, "does not start with its definition");
  if (first.body.format > journalFormat) {
    throw new ReinsError(
      "STORE_TOO_NEW",
      `Run ${runId} has journal format ${first.body.format}, and this Reins reads up to ${journalFormat}.`,
      { hint: "Upgrade Reins." },
    );
  }
  await hydrate(store, runId, first);
  return first.body.definition;
}
