import { ReinsError, type Store } from "@reins/core";
import { damaged, decode, hydrate, readLines } from "./codec.ts";
import { keepFold, recallFold } from "./fold-cache.ts";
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

/** The caller owns what it gets. Of a run that this process has just read, only the new records are read. */
export async function readHistory(store: Store, runId: string): Promise<History> {
  const [firstLine] = await store.read(runId, 0, 1);
  if (firstLine === undefined) throw damaged(runId, "is empty");
  const definition = await definitionIn(store, runId, decode(runId, firstLine));

  const fold = (await recallFold(store, runId, firstLine)) ?? {
    firstLine,
    lastLine: "",
    root: {},
    ledger: emptyLedger(),
  };
  for await (const { from, lines } of readLines(store, runId, fold.ledger.length)) {
    // Another reader may have added some of these meanwhile.
    for (const line of lines.slice(fold.ledger.length - from)) {
      const entry = Object.assign(decode(runId, line), { position: fold.ledger.length });
      tally(fold.ledger, entry);
      if (entry.role) place(slotAt(fold.root, entry.key), entry);
      fold.lastLine = line;
    }
  }

  const last = Object.assign(decode(runId, fold.lastLine), { position: fold.ledger.length - 1 });
  const { root, ledger } = keepFold(store, runId, fold, last);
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
