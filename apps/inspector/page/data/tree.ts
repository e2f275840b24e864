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
  /** The item's name in a link. A retried step uses the same paths again, but no two items share an address. */
  address: string;
  label: string;
  /** A step's type. */
  type?: string;
  depth: number;
  parent?: Item;
  children: Item[];
  status: Status;
  spans: Span[];
  /** Includes what its descendants spent. */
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
  /** Its other events: approvals, retries, notices, and any that the page does not know. */
  notes: RunEvent[];
}

export function newItem(id: number, kind: Item["kind"], path: string, label: string, parent?: Item): Item {
  const item: Item = {
    id,
    kind,
    path,
    address: path,
    label,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    status: "pending",
    children: [],
    spans: [],
    notes: [],
    spend: noSpend(),
  };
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

/** How long an item took, or "kept" if the run is a fork that reused its result. */
export function timeTaken(item: Item, now: number): string {
  return item.outcome && "kept" in item.outcome ? "kept" : duration(durationOf(item, now));
}

/** A step's id as it is written in a path. */
export function pathName(stepId: string): string {
  return stepId.replace(/[%/@[\]]/g, encodeURIComponent);
}

/** Names a step's box in the graph: its path without loop indexes, so that all passes share the box. */
export function graphKeyOf(path: string): string {
  return path.replace(/\[\d+\]/g, "");
}
