import type { PlannedStep } from "@reins/host";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { runPath } from "../data/api.ts";
import { count } from "../data/format.ts";
import { usePolled, useViewport } from "../data/hooks.ts";
import { type Box, boxHeight, columnsIn, curveOf, type Edge, layOut } from "../data/layout.ts";
import { stepKind } from "../data/step-kinds.ts";
import { graphKeyOf, type Item, type Status, timeTaken } from "../data/tree.ts";
import { ErrorMessage } from "../parts/common.tsx";
import { Icon, StatusIcon } from "../parts/icon.tsx";
import type { ViewProps } from "./view.ts";

/** How far above and below the viewport the graph is still drawn, in pixels. */
const margin = 400;
const maxEdges = 200;
const byUrgency: Status[] = ["waiting", "answered", "running", "failed", "denied", "stopped", "completed"];

/** Of a step's items, one for each pass, the one whose status its box shows. */
function mostUrgent(items: Item[] = []): Item | undefined {
  for (const status of byUrgency) {
    const found = items.findLast((item) => item.status === status);
    if (found) return found;
  }
  return items.at(-1);
}

function Step({ box, record, now, selected, onSelect }: { box: Box } & ViewProps): JSX.Element {
  const { step, x, y, width, height } = box;
  const items = record.steps.get(box.key) ?? [];
  const item = mostUrgent(items);
  const status = item?.status ?? "pending";
  const ended = items.filter((each) => each.status === "completed" || each.status === "skipped").length;
  const denied = items.filter((each) => each.status === "denied").length;
  const tally = `${count(ended)} of ${count(items.length)}${denied > 0 ? `, ${count(denied)} denied` : ""}`;
  const state = item && (status === "running" || status === "completed") ? timeTaken(item, now) : status;
  const tooltip = [
    step.id,
    `Reads ${step.reads.join(", ") || "nothing"}`,
    `Writes ${step.writes.join(", ") || "nothing"}`,
  ];
  if (step.barrier) tooltip.push("Runs alone: it has side effects");
  return (
    <div
      class={`box is-${status} ${step.steps ? "container" : ""}`}
      style={{ left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` }}
    >
      <button
        type="button"
        style={{ height: `${boxHeight - 2}px` }}
        title={tooltip.join("\n")}
        aria-pressed={selected !== undefined && items.includes(selected)}
        aria-disabled={!item}
        onClick={() => item && onSelect(item)}
      >
        <span class="badge">
          <Icon name={stepKind(step.type).icon} />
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
  const top = Math.max(0, viewport.top - margin);
  const bottom = viewport.top + viewport.height + margin;
  const isNear = ({ y, height }: Box): boolean => y + height >= top && y <= bottom;

  const isSelected = ({ key }: Box): boolean =>
    props.selected?.kind === "step" && key === graphKeyOf(props.selected.path);
  const selectedBox = layout.boxes.find(isSelected);
  useLayoutEffect(() => {
    const area = viewport.ref.current;
    if (!area || !selectedBox) return;
    const isInView = selectedBox.y >= area.scrollTop && selectedBox.y < area.scrollTop + area.clientHeight;
    if (!isInView) area.scrollTop = selectedBox.y - area.clientHeight / 2;
  }, [selectedBox]);

  function edgeClass({ from, to }: Edge): string {
    const taken = props.record.steps.has(to.key) ? "taken" : "";
    const highlighted = isSelected(from) || isSelected(to) ? "highlighted" : "";
    return `${taken} ${highlighted}`;
  }
  const edges = layout.edges.filter(({ from, to }) => from.y <= bottom && to.y >= top);
  const drawn = edges.length > maxEdges ? edges.filter(({ from, to }) => isNear(from) && isNear(to)) : edges;
  return (
    <div class="graph" ref={viewport.ref}>
      <ErrorMessage message={error?.message} />
      <div class="canvas" style={{ width: `${layout.width}px`, height: `${layout.height}px` }}>
        <svg aria-hidden="true" style={{ top: `${top}px`, height: `${Math.min(bottom, layout.height) - top}px` }}>
          {drawn.slice(0, maxEdges).map((edge) => (
            <path key={`${edge.from.key} ${edge.to.key}`} class={edgeClass(edge)} d={curveOf(edge, top)} />
          ))}
        </svg>
        {layout.boxes.filter(isNear).map((box) => (
          <Step key={box.key} box={box} {...props} />
        ))}
      </div>
    </div>
  );
}
