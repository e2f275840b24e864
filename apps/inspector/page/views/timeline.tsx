import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { duration, escapeInvisible, mainArgument } from "../data/format.ts";
import { descendants, type Item, timeTaken } from "../data/tree.ts";
import { Icon, iconOf, StatusIcon } from "../parts/icon.tsx";
import { Rows } from "../parts/rows.tsx";
import type { ViewProps } from "./view.ts";

const maxMarks = 50;

/** One row for each item, over working time: the waits between attempts are marked, and take no room. */
export function Timeline({ record, now, selected, onSelect }: ViewProps): JSX.Element {
  const [folded, setFolded] = useState<ReadonlySet<Item>>(new Set());
  const percentOfRun = (time: number): string => `${(100 * time) / Math.max(1, now)}%`;
  const resumes = record.attempts
    .map((attempt, index) => ({ ...attempt, number: index + 1 }))
    .slice(1)
    .slice(-maxMarks);

  function fold(item: Item, isFolded: boolean): void {
    const next = new Set(folded);
    if (isFolded) next.add(item);
    else next.delete(item);
    setFolded(next);
  }
  const foldAll = (): void => setFolded(new Set(folded.size > 0 ? [] : record.root.children));

  const row = (item: Item): JSX.Element => (
    <>
      <span class="name" style={{ paddingLeft: `${Math.min(8, item.depth - 1) * 14}px` }} title={item.path}>
        {/* biome-ignore lint/a11y: the left and right keys do the same from the list */}
        <span class={`twisty ${folded.has(item) ? "" : "unfolded"}`} onClick={() => fold(item, !folded.has(item))}>
          {item.children.length > 0 && <Icon name="chevron" />}
        </span>
        <span class={`kind-${item.kind}`}>
          <Icon name={iconOf(item)} />
        </span>
        <span class={`label of-${item.kind}`}>
          {escapeInvisible(item.label)}{" "}
          {item.proposal && <span class="quiet">{mainArgument(item.proposal.input)}</span>}
        </span>
      </span>
      <span class={`track kind-${item.kind}`}>
        {resumes.map(({ number, start }) => (
          <i key={number} class="mark" style={{ left: percentOfRun(start) }} />
        ))}
        {item.spans.slice(-maxMarks).map(({ start, end, failed }, at) => (
          <i
            key={at}
            class={`bar ${failed ? "failed" : ""}`}
            style={{ left: percentOfRun(start), width: percentOfRun((end ?? now) - start) }}
          />
        ))}
      </span>
      <span class="figure">{timeTaken(item, now)}</span>
      <StatusIcon status={item.status} />
    </>
  );

  return (
    <div class="table timeline">
      <div class="row heading">
        <button type="button" class="link" onClick={foldAll}>
          {folded.size > 0 ? "Unfold all" : "Fold all"}
        </button>
        <span class="track">
          {[0, 1, 2, 3].map((quarter) => (
            <span key={quarter} class="tick" style={{ left: `${quarter * 25}%` }}>
              {quarter === 0 ? "0" : duration((now * quarter) / 4)}
            </span>
          ))}
          {resumes.map(({ number, start, pause }) => (
            <span
              key={number}
              class="attempt"
              style={{ left: percentOfRun(start) }}
              title={`Attempt ${number}, after a wait of ${duration(pause)}`}
            >
              attempt {number}
            </span>
          ))}
        </span>
      </div>
      <Rows
        label="Timeline"
        rows={descendants(record.root, folded)}
        selected={selected}
        onSelect={onSelect}
        onFold={fold}
      >
        {row}
      </Rows>
    </div>
  );
}
