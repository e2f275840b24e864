import type { EventOf, RunEvent } from "@reins/core";
import { duration } from "./format.ts";
import { noSpend, type Spend } from "./spend.ts";

export type Status =
  "pending" | "running" | "waiting" | "answered" | "completed" | "failed" | "denied" | "skipped" | "stopped";

/** A stretch of work, in the run's working time. */
export interface Span {
  start: number;
  end?: number;
  failed?: boolean;
}

/** Something that happened in a run: a step, one pass of a loop, a model's turn or a tool call. */
export interface Item {
  id: number;
  kind: "run" | "step" | "pass" | "turn" | "call";
  path: string;
  /** Names it in a link. Unlike its path, it is not shared with an item of another try. */
  address: string;
  label: string;
  /** A step's type. */
  type?: string;
  depth: number;
  parent?: Item;
  children: Item[];
  status: Status;
  spans: Span[];
  /** Its own and its descendants'. */
  spend: Spend;
  task?: EventOf<"task.started">;
  /** The latest turn of its task. */
  turn?: Item;
  /** Text that has streamed in, until `reply` holds all of it. */
  draft?: string;
  reply?: EventOf<"model.completed">;
  proposal?: EventOf<"tool.proposed">;
  decision?: EventOf<"authority.decided">;
  outcome?: EventOf<"tool.completed" | "step.completed" | "step.failed">;
  /** Approvals, retries and whatever else is told in passing. */
  notes: RunEvent[];
}

export function newItem(id: number, kind: Item["kind"], path: string, label: string, parent?: Item): Item {
  const depth = (parent?.depth ?? -1) + 1;
  const empty = { children: [], spans: [], notes: [], spend: noSpend() };
  const item: Item = { id, kind, path, address: path, label, parent, depth, status: "pending", ...empty };
  parent?.children.push(item);
  return item;
}

/** Depth first, without what lies below a folded item. */
export function descendants(item: Item, folded?: ReadonlySet<Item>, found: Item[] = []): Item[] {
  for (const child of item.children) {
    found.push(child);
    if (!folded?.has(child)) descendants(child, folded, found);
  }
  return found;
}

function durationOf({ spans }: Item, now: number): number {
  return spans.reduce((sum, { start, end = now }) => sum + end - start, 0);
}

/** How long it took, or that a fork took its result over and did not run it. */
export function timeTaken(item: Item, now: number): string {
  return item.outcome && "kept" in item.outcome ? "kept" : duration(durationOf(item, now));
}

/** A step's id as it is written in a path. */
export function pathName(stepId: string): string {
  return stepId.replace(/[%/@[\]]/g, encodeURIComponent);
}

/** A step's place in the graph, which all passes of a loop share. */
export function placeOf(path: string): string {
  return path.replace(/\[\d+\]/g, "");
}
