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
  /** Called for the left and right arrow keys, on the selected row. */
  onFold?(row: Row, folded: boolean): void;
  children(row: Row): ComponentChildren;
}

/** A list of any length, of which only the rows in view are in the document. */
export function Rows<Row>({ label, rows, selected, onSelect, onFold, children }: Props<Row>): JSX.Element {
  const { ref, top, height } = useViewport();
  const inView = Math.ceil(height / rowHeight);
  // The rows' `key`s repeat with this period, so that a row that scrolls in reuses the elements of one that scrolled
  // out.
  const drawnCount = inView + 2 * spareRows;
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight), rows.length - inView) - spareRows);
  const selectedIndex = selected === undefined ? -1 : rows.indexOf(selected);

  useLayoutEffect(() => {
    const list = ref.current;
    if (!list || selectedIndex < 0) return;
    const lowest = (selectedIndex + 1) * rowHeight - list.clientHeight;
    list.scrollTop = Math.min(selectedIndex * rowHeight, Math.max(list.scrollTop, lowest));
  }, [selected]);

  function onKeyDown(event: KeyboardEvent): void {
    if (selected !== undefined && onFold && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
      onFold(selected, event.key === "ArrowLeft");
      return;
    }
    const moves: Record<string, number> = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: inView,
      PageUp: -inView,
      End: rows.length,
      Home: -rows.length,
    };
    const move = moves[event.key];
    if (move === undefined || event.ctrlKey || event.metaKey) return;
    const index = Math.max(0, Math.min(rows.length - 1, selectedIndex + move));
    const row = rows[index];
    if (row === undefined) return;
    event.preventDefault();
    onSelect(row);
  }

  return (
    <div
      class="rows"
      ref={ref}
      role="listbox"
      aria-label={label}
      aria-activedescendant={selectedIndex < 0 ? undefined : `row-${selectedIndex}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${rows.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {rows.slice(first, first + drawnCount).map((row, offset) => (
          // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list holds the focus and takes the keys
          <div
            key={(first + offset) % drawnCount}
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
