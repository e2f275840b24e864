// Sets of labels.
import type { Label, LabelTrail } from "@reins/core";

/** Never changed in place. `joinLabels` keeps one trail for each source of each label, in a fixed order. */
export type Labels = LabelTrail[];

/** The labels that a file has been given by the calls that wrote it. */
export interface LabelledFile {
  /** The key of the sub-run or pass whose worktree holds it, or "" for the run's own workspace. */
  worktree: string;
  /** From the top of the workspace. "" stands for every file, since a command may write any. */
  path: string;
  labels: Labels;
}

/** What a run holds from its start. */
export interface InitialLabels {
  variables?: Record<string, Labels>;
  /** Those of the conversation that it continues. */
  conversation?: Labels;
  files?: LabelledFile[];
}

// These bound a record's size. They limit what is told of a label, never whether it is held.
const maxSources = 5;
const maxHops = 8;

const originOf = ({ label, source }: LabelTrail): string => `${label} ${source}`;

function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** Shorter trails come first. Comparing lengths first puts `turn[9]` before `turn[10]`. */
function compareTrails(a: LabelTrail, b: LabelTrail): number {
  return (
    compareText(b.label, a.label) ||
    a.via.length - b.via.length ||
    (a.path ?? "").length - (b.path ?? "").length ||
    compareText([a.path, a.source, ...a.via].join("\n"), [b.path, b.source, ...b.via].join("\n"))
  );
}

/** The union. It is the same in whatever order or grouping the sets come, so the timing of parallel work is not in it. */
export function joinLabels(...sets: (Labels | undefined)[]): Labels {
  const kept = new Map<string, LabelTrail>();
  const counts = { untrusted: 0, private: 0 };
  for (const trail of sets.flatMap((set) => set ?? []).sort(compareTrails)) {
    if (kept.has(originOf(trail)) || counts[trail.label] === maxSources) continue;
    kept.set(originOf(trail), trail);
    counts[trail.label]++;
  }
  return [...kept.values()];
}

/** The same labels, after they have passed through one more thing, such as `variable draft`. */
export function through(labels: Labels | undefined, hop: string): Labels {
  return (labels ?? []).map((trail) => {
    if (trail.via.includes(hop)) return trail;
    const via = [...trail.via, hop];
    return { ...trail, via: via.length > maxHops ? via.toSpliced(maxHops / 2 - 1, 2, "…") : via };
  });
}

/** Those of `labels` whose source `held` does not have. */
export function labelsBeyond(labels: Labels, held: Labels): Labels {
  const known = new Set(held.map(originOf));
  return labels.filter((trail) => !known.has(originOf(trail)));
}

export function labelNames(labels: Labels | undefined): Label[] {
  return [...new Set(labels?.map(({ label }) => label))];
}

/** For a record's field, which is left out if there are none. */
export function ifAny(labels: Labels | undefined): Labels | undefined {
  return labels?.length ? labels : undefined;
}

/** Nobody knows what was read while the policy had no `labels`, so it counts as both. */
export function unknownLabels(source: string): Labels {
  return [
    { label: "untrusted", source, via: [] },
    { label: "private", source, via: [] },
  ];
}
