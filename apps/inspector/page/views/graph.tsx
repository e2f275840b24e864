import type { PlannedStep } from "@reins/host";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { runPath } from "../data/api.ts";
import { count } from "../data/format.ts";
import { usePolled, useViewport } from "../data/hooks.ts";
import { type Box, boxHeight, columnsIn, curveOf, layOut } from "../data/layout.ts";
import { type Item, placeOf, type Status, timeTaken } from "../data/tree.ts";
import { Icon, iconOfStep, StatusIcon } from "../parts/icon.tsx";
import { Failure } from "../parts/small.tsx";
import type { ViewProps } from "./view.ts";

const margin = 400;
const mostEdges = 200;
const byUrgency: Status[] = ["waiting", "answered", "running", "failed", "denied", "stopped", "completed"];

/** Of a step's passes, the one that most needs a look. */
function foremost(items: Item[] = []): Item | undefined {
  for (const status of byUrgency) {
    const found = items.findLast((item) => item.status === status);
    if (found) return found;
  }
  return items.at(-1);
}

function Step({ box, record, now, selected, onSelect }: { box: Box } & ViewProps): JSX.Element {
  const { step, x, y, width, height } = box;
  const items = record.steps.get(box.place) ?? [];
  const item = foremost(items);
  const status = item?.status ?? "pending";
  const ended = items.filter((each) => each.status === "completed" || each.status === "skipped").length;
  const denied = items.filter((each) => each.status === "denied").length;
  const tally = `${count(ended)} of ${count(items.length)}${denied > 0 ? `, ${count(denied)} denied` : ""}`;
  const state = item && (status === "running" || status === "completed") ? timeTaken(item, now) : status;
  const uses = [`Reads ${step.reads.join(", ") || "nothing"}`, `Writes ${step.writes.join(", ") || "nothing"}`];
  return (
    <div
      class={`box is-${status} ${step.steps ? "holder" : ""}`}
      style={{ left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` }}
    >
      <button
        type="button"
        style={{ height: `${boxHeight - 2}px` }}
        title={[step.id, ...uses, step.barrier ? "Runs alone: it has side effects" : ""].join("\n").trim()}
        aria-pressed={selected !== undefined && items.includes(selected)}
        aria-disabled={!item}
        onClick={() => item && onSelect(item)}
      >
        <span class="badge">
          <Icon name={iconOfStep(step.type)} />
        </span>
        <span class="names">
          <b>{step.id}</b>
          <small>
            {denied === 0 || items.length === 1 ? `${step.type} · ` : ""}
            {items.length > 1 ? tally : state}
          </small>
        </span>
        <StatusIcon status={status} />
      </button>
    </div>
  );
}

/** Only what is near the viewport is drawn. */
export function Graph(props: ViewProps): JSX.Element {
  const { value, error } = usePolled<{ steps: PlannedStep[] }>(runPath(props.id, "graph"), props.id);
  const viewport = useViewport();
  const columns = columnsIn(viewport.width);
  const layout = useMemo(() => layOut(value?.steps ?? [], columns), [value, columns]);
  const [top, bottom] = [Math.max(0, viewport.top - margin), viewport.top + viewport.height + margin];
  const isNear = ({ y, height }: Box): boolean => y + height >= top && y <= bottom;
  const isSelected = ({ place }: Box): boolean =>
    props.selected?.kind === "step" && place === placeOf(props.selected.path);
  const selectedBox = layout.boxes.find(isSelected);
  useLayoutEffect(() => {
    const area = viewport.ref.current;
    if (!area || !selectedBox) return;
    const isInView = selectedBox.y >= area.scrollTop && selectedBox.y < area.scrollTop + area.clientHeight;
    if (!isInView) area.scrollTop = selectedBox.y - area.clientHeight / 2;
  }, [selectedBox]);
  const edges = layout.edges.filter(({ from, to }) => from.y <= bottom && to.y >= top);
  const drawn = edges.length > mostEdges ? edges.filter(({ from, to }) => isNear(from) && isNear(to)) : edges;
  return (
    <div class="graph" ref={viewport.ref}>
      <Failure message={error?.message} />
      <div class="canvas" style={{ width: `${layout.width}px`, height: `${layout.height}px` }}>
        <svg aria-hidden="true" style={{ top: `${top}px`, height: `${Math.min(bottom, layout.height) - top}px` }}>
          {drawn.slice(0, mostEdges).map((edge) => (
            <path
              key={`${edge.from.place} ${edge.to.place}`}
              class={`${props.record.steps.has(edge.to.place) ? "taken" : ""} ${isSelected(edge.from) || isSelected(edge.to) ? "lit" : ""}`}
              d={curveOf(edge, top)}
            />
          ))}
        </svg>
        {layout.boxes.filter(isNear).map((box) => (
          <Step key={box.place} box={box} {...props} />
        ))}
      </div>
    </div>
  );
}
