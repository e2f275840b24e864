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

/** Links to an item's ancestors, such as from a call to the prompt that led to it. */
export function Breadcrumbs({ item, isSelected, onSelect }: Props): JSX.Element {
  const ancestors: Item[] = [];
  for (let ancestor = item.parent; ancestor?.parent; ancestor = ancestor.parent) ancestors.unshift(ancestor);
  const header = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // On a phone, the details are below the view.
    if (isSelected) header.current?.scrollIntoView({ block: "nearest" });
  }, [item, isSelected]);
  return (
    <header class="breadcrumbs" ref={header}>
      <nav aria-label="Where this happened" title={item.path}>
        {ancestors.flatMap((ancestor) => [
          <button key={ancestor.id} type="button" class="link label" onClick={() => onSelect(ancestor)}>
            {ancestor.label}
          </button>,
          <Icon key={-ancestor.id} name="chevron" />,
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
