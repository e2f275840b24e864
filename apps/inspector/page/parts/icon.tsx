import type { JSX } from "preact";
import { stepKind } from "../data/step-kinds.ts";
import type { Item, Status } from "../data/tree.ts";

const ring = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";

const svgPaths = {
  pending: ring,
  running: "M8 2a6 6 0 1 1-6 6",
  waiting: `${ring}M6.4 6v4M9.6 6v4`,
  answered: `${ring}M6.8 5.8v4.4L10.4 8z`,
  completed: `${ring}M5.4 8.2l1.8 1.8 3.4-3.8`,
  failed: `${ring}M6 6l4 4M10 6l-4 4`,
  denied: `${ring}M3.8 12.2l8.4-8.4`,
  skipped: `${ring}M5.5 8h5`,
  stopped: `${ring}M6.5 6.5h3v3h-3z`,
  step: "M3.5 3.5h9v9h-9z",
  prompt: "M2.5 3.5h11v7.5H8l-3 2.5V11H2.5z",
  model: "M8 2l1.5 4.5L14 8l-4.5 1.5L8 14 6.5 9.5 2 8l4.5-1.5z",
  tool: "M3 4.5L6.5 8 3 11.5M8.5 11.5H13",
  code: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  loop: "M3 7.5V7a2.5 2.5 0 0 1 2.5-2.5H13l-2-2M13 8.5V9a2.5 2.5 0 0 1-2.5 2.5H3l2 2",
  child: "M4 2.5v5A2.5 2.5 0 0 0 6.5 10H13l-3-3M13 10l-3 3",
  approval: "M8 2l5 1.8V8c0 3-2.2 5-5 6-2.8-1-5-3-5-6V3.8zM6 8l1.5 1.5L10.2 6.5",
  webhook: "M14 2L2 7l4.5 2.5L9 14zM14 2L6.5 9.5",
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  inbox: "M2 9l2-5.5h8L14 9v3.5H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5L14 14",
  theme: `${ring}M8 2v12M8 5.5l2.5-2.5M8 9l4.7-4.7M8 12.5l5.8-5.8`,
  clock: `${ring}M8 4.8V8l2.2 1.4`,
  signal: "M9 2L3.5 9h4L7 14l5.5-7h-4z",
  attach: "M13 7.5l-4.8 4.8a3 3 0 0 1-4.3-4.3l5-5a2 2 0 0 1 2.9 2.9l-5 5a1 1 0 0 1-1.5-1.5L9.8 5",
  gauge: "M3.2 12.5a6 6 0 1 1 9.6 0M8 9l2.5-3",
  chevron: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
};

export type IconName = keyof typeof svgPaths;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={svgPaths[name]} />
    </svg>
  );
}

export function StatusIcon({ status, label = status }: { status: Status; label?: string }): JSX.Element {
  return (
    <span class={`status is-${status}`} role="img" aria-label={label} title={label}>
      <Icon name={status} />
    </span>
  );
}

/** The icon for an item's kind. A `pass` is one iteration of a loop, and `child` stands for a delegate or a sub-run. */
export function iconOf({ kind, type, label, status }: Item): IconName {
  if (status === "skipped") return "skipped";
  if (kind === "turn") return "model";
  if (kind === "pass") return "loop";
  if (kind !== "call") return stepKind(type).icon;
  if (label === "run_code") return "code";
  return label.startsWith("delegate__") ? "child" : "tool";
}
