/** A part of something, as shares of its whole length. */
export interface Range {
  from: number;
  to: number;
}

/** What is left of `ranges` without `removed`, in order. */
export function without(ranges: Range[], removed: Range): Range[] {
  if (removed.to <= removed.from) return ranges;
  return ranges
    .flatMap(({ from, to }) => [
      { from, to: Math.min(to, removed.from) },
      { from: Math.max(from, removed.to), to },
    ])
    .filter(({ from, to }) => to > from);
}
