import type { JSX } from "preact";
import type { RunRecord } from "../data/record.ts";
import { graphKeyOf, type Item } from "../data/tree.ts";
import { StatusIcon } from "../parts/icon.tsx";
import type { ViewProps } from "./view.ts";

/** How many passes are listed on each side of the current one. The first and the last are always listed. */
const neighbours = 8;

/** The same step in every pass, or every pass of the same loop. */
function passesOf(item: Item, record: RunRecord): Item[] {
  if (item.kind === "pass") return item.parent?.children ?? [];
  if (item.kind !== "step") return [];
  const key = graphKeyOf(item.path);
  const isInsidePass = key !== item.path;
  if (!isInsidePass) return item.children.filter(({ kind }) => kind === "pass");
  return record.steps.get(key) ?? [];
}

/** The indexes in a path, such as `2.0` for a pass of a loop inside another. */
function numberOf({ path }: Item): string {
  return [...path.matchAll(/\[(\d+)\]/g)].map(([, index]) => index).join(".");
}

/** Links to the other passes of the selected item's loop. */
export function Passes({ item, record, linkTo }: { item: Item } & ViewProps): JSX.Element | null {
  const passes = passesOf(item, record);
  if (passes.length < 2) return null;
  const current = passes.indexOf(item);
  const isListed = (at: number): boolean =>
    at === 0 || at === passes.length - 1 || Math.abs(at - current) <= neighbours;
  return (
    <nav class="passes" aria-label="Passes">
      <span class="quiet">Pass</span>
      {passes.flatMap((pass, at) => {
        if (!isListed(at)) return isListed(at - 1) ? [<span key={pass.id}>…</span>] : [];
        return [
          <a key={pass.id} class="pass" href={linkTo(pass)} aria-current={pass === item}>
            {numberOf(pass)} <StatusIcon status={pass.status} />
          </a>,
        ];
      })}
    </nav>
  );
}
