// The runs of a conversation, and what was said in each.
import type { Store, StoredRun } from "@reins/core";
import {
  type Definition,
  findEarlierRun,
  followUpsOf,
  mailboxOf,
  openingOf,
  readDefinition,
  readTranscript,
} from "@reins/engine";
import type { Conversation, ConversationRun } from "../api/conversation.ts";
import { summaryOf } from "../runs/views.ts";

export interface Link {
  run: StoredRun;
  definition: Definition;
}

/** A run and all that it continues, newest first. */
export async function lineageOf(store: Store, run: StoredRun): Promise<Link[]> {
  const links = new Map<string, Link>();
  let link: Link | undefined = { run, definition: await readDefinition(store, run.id) };
  while (link && !links.has(link.run.id)) {
    links.set(link.run.id, link);
    const { continues, principal }: Definition = link.definition;
    link = continues && (await findEarlierRun(store, continues, principal));
  }
  return [...links.values()];
}

export async function conversationOf(store: Store, run: StoredRun): Promise<Conversation> {
  const runs: ConversationRun[] = [];
  for (const link of await lineageOf(store, run)) runs.push(await viewOf(store, link, link.run === run));
  return { id: runs.at(-1)?.id ?? run.id, latest: (await newestFrom(store, run)).id, runs: runs.reverse() };
}

/** A run can be continued more than once, so its follow-ups are a tree. A dry run is no part of it. */
export async function newestFrom(store: Store, first: StoredRun): Promise<StoredRun> {
  const runs = new Map([[first.id, first]]);
  let newest = first;
  for (const run of runs.values()) {
    const later = (await followUpsOf(store, run)).filter(({ definition }) => !definition.dryRun);
    for (const each of later) runs.set(each.run.id, each.run);
    const isLater = newest === first || run.createdAt >= newest.createdAt;
    if (later.length === 0 && isLater) newest = run;
  }
  return newest;
}

async function viewOf(store: Store, { run, definition }: Link, isLast: boolean): Promise<ConversationRun> {
  const hasEnded = run.state.status === "completed" || run.state.status === "cancelled";
  const { task, moved, turns, read } = await readTranscript(store, run.id, { length: run.length, hasEnded });
  const opening = openingOf(definition);
  const messages = [...(opening.length > 0 ? opening : (task?.messages ?? [])), ...turns];

  // Those of an earlier run are at the start of the next.
  const sent = isLast ? mailboxOf(await store.inbox(run.id)).messages : [];
  const unread = sent.filter((_, index) => !read.has(index)).map(({ message }) => message);
  return { ...summaryOf(run), ...(task && { runtime: (moved ?? task).runtime }), messages, unread };
}
