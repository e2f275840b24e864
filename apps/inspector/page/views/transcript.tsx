import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count } from "../data/format.ts";
import { descendants, type Item } from "../data/tree.ts";
import { Entry } from "../parts/entry.tsx";

const pageSize = 60;
const deepestIndent = 5;

interface Props {
  /** The run's root, or one item with all below it. */
  item: Item;
  now: number;
  live: boolean;
  linkTo(item: Item): string;
}

/** What was said and done, a page at a time. One that is opened while the work goes on keeps up with it. */
export function Transcript({ item, now, live, linkTo }: Props): JSX.Element {
  const entries = descendants(item, undefined, item.parent ? [item] : []);
  const [chosen, setChosen] = useState<number | "latest">(live ? "latest" : 0);
  const scroller = useRef<HTMLElement>(null);
  const pinned = useRef(live);
  const last = Math.max(0, Math.ceil(entries.length / pageSize) - 1);
  const page = chosen === "latest" ? last : chosen;
  const shown = entries.slice(page * pageSize, (page + 1) * pageSize);

  useLayoutEffect(() => {
    if (live && pinned.current && chosen === "latest") scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  });
  function scrolled({ currentTarget: area }: { currentTarget: HTMLElement }): void {
    pinned.current = area.scrollHeight - area.scrollTop - area.clientHeight < 40;
    setChosen(pinned.current && page === last ? "latest" : page);
  }
  const turn = (label: string, to: number): JSX.Element => (
    <button
      type="button"
      class="button"
      disabled={to === page || to < 0 || to > last}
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
      <section class="transcript" aria-label="Transcript" tabIndex={0} ref={scroller} onScroll={scrolled}>
        {shown.map((entry) => (
          <div key={entry.id} style={{ "--indent": Math.min(deepestIndent, entry.depth - Math.max(1, item.depth)) }}>
            <Entry item={entry} now={now} open={entry === item} link={linkTo(entry)} />
          </div>
        ))}
      </section>
      {last > 0 && (
        <nav class="pager" aria-label="Pages of the transcript">
          {turn("First", 0)}
          {turn("Earlier", page - 1)}
          <span>
            {count(page * pageSize + 1)}–{count(page * pageSize + shown.length)} of {count(entries.length)}
          </span>
          {turn("Later", page + 1)}
          {turn("Last", last)}
        </nav>
      )}
    </>
  );
}
