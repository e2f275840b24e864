import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count } from "../data/format.ts";
import { descendants, type Item } from "../data/tree.ts";
import { Entry } from "../parts/entry.tsx";

const pageSize = 60;
const maxIndent = 5;

interface Props {
  /** The run's root, or one item with all below it. */
  item: Item;
  now: number;
  live: boolean;
  linkTo(item: Item): string;
}

/** An item's messages and calls, a page at a time. If it is opened while the item runs, it scrolls to follow. */
export function Transcript({ item, now, live, linkTo }: Props): JSX.Element {
  const entries = descendants(item, undefined, item.parent ? [item] : []);
  const [chosen, setChosen] = useState<number | "latest">(live ? "latest" : 0);
  const scroller = useRef<HTMLElement>(null);
  const isAtBottom = useRef(live);
  const lastPage = Math.max(0, Math.ceil(entries.length / pageSize) - 1);
  const page = chosen === "latest" ? lastPage : chosen;
  const shown = entries.slice(page * pageSize, (page + 1) * pageSize);

  useLayoutEffect(() => {
    if (live && isAtBottom.current && chosen === "latest") scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  });
  function onScroll({ currentTarget: area }: { currentTarget: HTMLElement }): void {
    isAtBottom.current = area.scrollHeight - area.scrollTop - area.clientHeight < 40;
    setChosen(isAtBottom.current && page === lastPage ? "latest" : page);
  }
  const pageButton = (label: string, to: number): JSX.Element => (
    <button
      type="button"
      class="button"
      disabled={to === page || to < 0 || to > lastPage}
      onClick={() => {
        setChosen(to);
        scroller.current?.scrollTo(0, 0);
      }}
    >
      {label}
    </button>
  );

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <section class="transcript" aria-label="Transcript" tabIndex={0} ref={scroller} onScroll={onScroll}>
        {shown.map((entry) => (
          <div key={entry.id} style={{ "--indent": Math.min(maxIndent, entry.depth - Math.max(1, item.depth)) }}>
            <Entry item={entry} now={now} open={entry === item} link={linkTo(entry)} />
          </div>
        ))}
      </section>
      {lastPage > 0 && (
        <nav class="pager" aria-label="Pages of the transcript">
          {pageButton("First", 0)}
          {pageButton("Earlier", page - 1)}
          <span>
            {count(page * pageSize + 1)}–{count(page * pageSize + shown.length)} of {count(entries.length)}
          </span>
          {pageButton("Later", page + 1)}
          {pageButton("Last", lastPage)}
        </nav>
      )}
    </>
  );
}
