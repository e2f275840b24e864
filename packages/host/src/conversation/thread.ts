// The runs of a conversation, and what was said in each.
import { type Message, ReinsError, type Store, type StoredRun } from "@reins/core";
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
import type { RunSummary } from "../api/summary.ts";
import { summaryOf } from "../runs/views.ts";
import { originOf } from "./origins.ts";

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

/** A run that is pruned meanwhile, or whose earlier runs are missing, is listed without an origin. */
export async function withOrigins(store: Store, runs: StoredRun[]): Promise<RunSummary[]> {
  const summaries: RunSummary[] = [];
  for (const run of runs) {
    const origin = await originOf(store, run).catch((error) => {
      if (!ReinsError.is(error) || error.code === "STORE_UNAVAILABLE") throw error;
      return undefined;
    });
    summaries.push({ ...summaryOf(run), ...(origin && { origin }) });
  }
  return summaries;
}

/** Cheap enough to poll: it reads no transcript but the last run's, and that only if a message was sent to it. */
export async function outlineOf(store: Store, checked: Store, last: StoredRun): Promise<Conversation> {
  const runs = new Map<string, ConversationRun>();
  let run: StoredRun | undefined = last;
  while (run && run.tenant === last.tenant && !runs.has(run.id)) {
    const origin = await originOf(store, run);
    const unread = run === last ? await unreadOf(checked, run) : [];
    runs.set(run.id, { ...summaryOf(run), origin, messages: [], unread });
    run = origin.continues === undefined ? undefined : await store.get(origin.continues);
  }
  const oldestFirst = [...runs.values()].reverse();
  return { id: oldestFirst[0]?.id ?? last.id, latest: (await newestFrom(checked, last)).id, runs: oldestFirst };
}

async function unreadOf(store: Store, run: StoredRun): Promise<Message[]> {
  const sent = mailboxOf(await store.inbox(run.id)).messages;
  if (sent.length === 0) return [];
  const { read } = await readTranscript(store, run.id, { length: run.length, hasEnded: false });
  return sent.filter((_, index) => !read.has(index)).map(({ message }) => message);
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
