import type { JSX } from "preact";
import type { Item } from "../data/tree.ts";
import { Icon } from "../parts/icon.tsx";

interface Props {
  item: Item;
  closable: boolean;
  onSelect(item: Item | undefined): void;
}

/** The way up from an item, such as from a call to the prompt that led to it. */
export function Trail({ item, closable, onSelect }: Props): JSX.Element {
  const above: Item[] = [];
  for (let at = item.parent; at?.parent; at = at.parent) above.unshift(at);
  return (
    <header class="crumb">
      <nav aria-label="Where this happened" title={item.path}>
        {above.flatMap((holder) => [
          <button key={holder.id} type="button" class="link label" onClick={() => onSelect(holder)}>
            {holder.label}
          </button>,
          <Icon key={-holder.id} name="chevron" />,
        ])}
        <span class="label">{item.label}</span>
      </nav>
      {closable && (
        <button type="button" class="plain" aria-label="Close" onClick={() => onSelect(undefined)}>
          <Icon name="close" />
        </button>
      )}
    </header>
  );
}
