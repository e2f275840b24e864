// A conversation's outline says which runs it has. What was said in each comes from that run's events.
import type { EventOf, RunEvent } from "@reins/core";
import type { Conversation, RunSummary } from "@reins/host";
import { eventBatches, get, runPath } from "./api.ts";
import { RunRecord } from "./record.ts";
import type { Item } from "./tree.ts";

export const turnsPerPage = 10;
const maxKeptRecords = 60;
const notesInThread = ["message.received", "task.moved", "context.compacted", "notice"];

export type Line = { key: string; seq: number } & (
  | { kind: "task"; task: EventOf<"task.started">; step: Item }
  | { kind: "note"; event: RunEvent }
  | { kind: "reply" | "call"; item: Item }
);

/** What was said and done in a run's own tasks, in order. A delegate's or a program's work stays inside its call. */
export function linesOf(item: Item, lines: Line[] = []): Line[] {
  const start = lines.length;
  const { task } = item;
  if (task) lines.push({ kind: "task", key: `task ${item.id}`, seq: task.seq ?? 0, task, step: item });
  for (const event of item.notes) {
    if (notesInThread.includes(event.type))
      lines.push({ kind: "note", key: `note ${event.seq}`, seq: event.seq ?? 0, event });
  }
  for (const child of item.children) {
    const key = String(child.id);
    if (child.kind === "call") {
      lines.push({ kind: "call", key, seq: child.proposal?.seq ?? 0, item: child });
    } else if (child.kind !== "turn") {
      linesOf(child, lines);
    } else if (child.reply || child.status === "running") {
      lines.push({ kind: "reply", key, seq: child.reply?.seq ?? Number.MAX_SAFE_INTEGER, item: child });
    }
  }
  return start === 0 ? lines.sort((a, b) => a.seq - b.seq) : lines;
}

export function outlinePath(runId: string): string {
  return `${runPath(runId, "conversation")}?outline=true`;
}

const records = new Map<string, RunRecord>();

function keyOf({ id, updatedAt }: RunSummary): string {
  return `${id} ${updatedAt}`;
}

/** The records of these runs, as far as they are at hand. */
export function keptRecords(runs: RunSummary[]): Map<string, RunRecord> {
  return new Map(
    runs.flatMap((run) => {
      const record = records.get(keyOf(run));
      return record ? [[run.id, record] as const] : [];
    }),
  );
}

export async function loadRecords(runs: RunSummary[]): Promise<Map<string, RunRecord>> {
  return new Map(await Promise.all(runs.map(async (run) => [run.id, await loadRecord(run)] as const)));
}

async function loadRecord(run: RunSummary): Promise<RunRecord> {
  const kept = records.get(keyOf(run));
  if (kept) return kept;
  const record = new RunRecord();
  for await (const batch of eventBatches(run.id, 0, { follow: false })) {
    for (const event of batch) record.add(event);
  }
  records.set(keyOf(run), record);
  const [oldest = ""] = records.keys();
  if (records.size > maxKeptRecords) records.delete(oldest);
  return record;
}

/** What the view of the next run starts with, so that it is whole at once and no key that is pressed meanwhile is lost. */
export const handOver: { outline?: Conversation; hadFocus?: boolean } = {};

export async function loadThread(runId: string): Promise<Conversation> {
  const outline = await get<Conversation>(outlinePath(runId));
  await loadRecords(outline.runs.slice(-turnsPerPage, -1));
  return outline;
}
