import type { RunSummary } from "@reins/host";
import { runLink } from "./links.ts";

/** The runs that match, with one row for a conversation, or for each of its branches: that of its newest run. */
export function rowsOf(runs: RunSummary[], search: string): RunSummary[] {
  const wanted = search.trim().toLowerCase();
  const matching = runs.filter(({ name, id, tenant, origin }) =>
    [name, id, tenant, origin?.question, origin?.conversation.title].join(" ").toLowerCase().includes(wanted),
  );
  const continued = new Set(matching.map(({ origin }) => origin?.continues));
  // A dry run continues a run without ending it.
  return matching.filter(({ id, status }) => !continued.has(id) || status === "running" || status === "suspended");
}

/** The row that stands for this run. */
export function rowFor(id: string | undefined, rows: RunSummary[], runs: RunSummary[]): RunSummary | undefined {
  const conversationId = runs.find((run) => run.id === id)?.origin?.conversation.id;
  const ofConversation = rows.find(({ origin }) => origin && origin.conversation.id === conversationId);
  return rows.find((row) => row.id === id) ?? ofConversation;
}

/** Keeps the view that the user chose. Otherwise a question opens as its conversation, and a manifest as its graph. */
export function linkToRow({ id, origin }: RunSummary, tab?: string): string {
  if (tab !== undefined && tab !== "conversation") return runLink(id, tab);
  return runLink(id, origin?.question === undefined ? undefined : "conversation");
}
