import type { Frame, RunContext } from "../context/frame.ts";
import { labelFile } from "../context/labels.ts";
import { keys } from "../journal/keys.ts";
import { followedLabels, labelsUnder } from "../journal/recorded-labels.ts";
import { joinLabels, unknownLabels } from "../labels/sets.ts";

/** The labels of an attempt's outermost frame. In an open run they are its client's, which is one task. */
export function rootLabels(run: RunContext): Pick<Frame, "labels" | "steeredBy"> {
  const { services, definition, root } = run;
  if (!services.labels) return {};
  for (const file of definition.labels?.files ?? []) labelFile({ run }, file);

  const isWhole = root.children(keys.settings.prefix).every(({ slot }) => followedLabels(slot));
  const steeredBy = isWhole ? [] : unknownLabels("an earlier attempt, which followed no labels");
  return { steeredBy, labels: { held: joinLabels(steeredBy, definition.open ? labelsUnder(root.slot) : []) } };
}
