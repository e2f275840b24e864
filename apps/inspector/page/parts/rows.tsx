import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useViewport } from "../data/hooks.ts";

const rowHeight = 32;
const spareRows = 8;

interface Props<Row> {
  label: string;
  rows: Row[];
  selected: Row | undefined;
  onSelect(row: Row): void;
  /** Left and right on the selected row. */
  onFold?(row: Row, folded: boolean): void;
  children(row: Row): ComponentChildren;
}

/** A list of any length, of which only the rows in view are in the document. */
export function Rows<Row>({ label, rows, selected, onSelect, onFold, children }: Props<Row>): JSX.Element {
  const { ref, top, height } = useViewport();
  const inView = Math.ceil(height / rowHeight);
  // Keys repeat with this period, so a row that scrolls out lends its elements to the one that scrolls in.
  const drawn = inView + 2 * spareRows;
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight), rows.length - inView) - spareRows);
  const current = selected === undefined ? -1 : rows.indexOf(selected);

  useLayoutEffect(() => {
    const list = ref.current;
    if (!list || current < 0) return;
    const lowest = (current + 1) * rowHeight - list.clientHeight;
    list.scrollTop = Math.min(current * rowHeight, Math.max(list.scrollTop, lowest));
  }, [selected]);

  function pressed(event: KeyboardEvent): void {
    if (selected !== undefined && onFold && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
      onFold(selected, event.key === "ArrowLeft");
      return;
    }
    const all = rows.length;
    const moves = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: inView, PageUp: -inView, End: all, Home: -all };
    const move = Object.hasOwn(moves, event.key) && moves[event.key as keyof typeof moves];
    const index = Math.max(0, Math.min(all - 1, current + Number(move)));
    const row = rows[index];
    if (move === false || row === undefined || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    onSelect(row);
  }

  return (
    <div
      class="rows"
      ref={ref}
      role="listbox"
      aria-label={label}
      aria-activedescendant={current < 0 ? undefined : `row-${current}`}
      tabIndex={0}
      onKeyDown={pressed}
    >
      <div style={{ height: `${rows.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {rows.slice(first, first + drawn).map((row, offset) => (
          // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list holds the focus and takes the keys
          <div
            key={(first + offset) % drawn}
            id={`row-${first + offset}`}
            class="row"
            role="option"
            aria-selected={row === selected}
            aria-posinset={first + offset + 1}
            aria-setsize={rows.length}
            onClick={() => onSelect(row)}
          >
            {children(row)}
          </div>
        ))}
      </div>
    </div>
  );
}
