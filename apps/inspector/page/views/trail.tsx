import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Item } from "../data/tree.ts";
import { Icon } from "../parts/icon.tsx";

interface Props {
  item: Item;
  /** The user chose it. Otherwise it is shown because it is running. */
  isSelected: boolean;
  onSelect(item: Item | undefined): void;
}

/** The way up from an item, such as from a call to the prompt that led to it. */
export function Trail({ item, isSelected, onSelect }: Props): JSX.Element {
  const above: Item[] = [];
  for (let at = item.parent; at?.parent; at = at.parent) above.unshift(at);
  const header = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // On a phone, the details are below the view.
    if (isSelected) header.current?.scrollIntoView({ block: "nearest" });
  }, [item, isSelected]);
  return (
    <header class="crumb" ref={header}>
      <nav aria-label="Where this happened" title={item.path}>
        {above.flatMap((holder) => [
          <button key={holder.id} type="button" class="link label" onClick={() => onSelect(holder)}>
            {holder.label}
          </button>,
          <Icon key={-holder.id} name="chevron" />,
        ])}
        <span class="label">{item.label}</span>
      </nav>
      {isSelected && (
        <button type="button" class="plain" aria-label="Close" onClick={() => onSelect(undefined)}>
          <Icon name="close" />
        </button>
      )}
    </header>
  );
}
