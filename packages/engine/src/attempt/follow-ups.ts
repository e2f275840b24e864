// A run points back at the one that it continues. The way forward is a note in the earlier run's inbox.
import type { Store, StoredRun } from "@reins/core";
import { readDefinition } from "../journal/history.ts";
import type { Definition } from "../journal/record.ts";

const prefix = "continued:";

/** Called before the new run is stored, so that no run points at one that does not know of it. */
export async function noteFollowUp(store: Store, runId: string, { continues }: Definition): Promise<void> {
  if (continues) await store.post(continues.runId, prefix + runId, String(Date.now()));
}

/** The runs that were about to continue this one, and when. One may have failed to start, or be gone. */
export async function notedFollowUps(store: Store, runId: string): Promise<{ id: string; time: number }[]> {
  const notes = [...(await store.inbox(runId))].filter(([key]) => key.startsWith(prefix));
  return notes.map(([key, text]) => ({ id: key.slice(prefix.length), time: Number(text) }));
}

/** The stored runs that point at this one. */
export async function followUpsOf(store: Store, run: StoredRun): Promise<{ run: StoredRun; definition: Definition }[]> {
  const found = [];
  for (const { id } of await notedFollowUps(store, run.id)) {
    const later = await store.get(id);
    if (!later || later.tenant !== run.tenant) continue;
    const definition = await readDefinition(store, id);
    const { runId, createdAt } = definition.continues ?? {};
    if (runId === run.id && createdAt === run.createdAt) found.push({ run: later, definition });
  }
  return found;
}
