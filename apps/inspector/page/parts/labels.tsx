import type { LabelTrail } from "@reins/core";
import type { JSX } from "preact";
import { escapeInvisible } from "../data/format.ts";

/** Labels, each with the way by which it arrived. A trail may be cut short, like any field of a long event. */
export function Labels({ title, labels }: { title: string; labels: LabelTrail[] | undefined }): JSX.Element | null {
  if (!labels?.length) return null;
  return (
    <div class="labels">
      <h4>{title}</h4>
      <ul>
        {labels.map(({ label, source, path, via = [] }) => (
          <li key={`${label} ${source}`}>
            <strong>{label}</strong> {escapeInvisible([path ? `${source} at ${path}` : source, ...via].join(" → "))}
          </li>
        ))}
      </ul>
    </div>
  );
}
