// How the journal's records add up to the labels that work holds.

import { joinLabels, type Labels } from "../labels/sets.ts";
import { keys } from "./keys.ts";
import type { Slot } from "./tree.ts";

/**
 * What the work at a key has recorded that it holds: its task's start, its calls' results and its failed tries. A call
 * with no result has shown nothing yet, and the steps inside a step have labels of their own.
 */
export function labelsUnder(slot: Slot): Labels {
  const found: (Labels | undefined)[] = [];
  for (const child of slot.children?.values() ?? []) {
    const body = child.result?.body;
    const isStep = (child.intent ?? child.result)?.body.type.match(/^(step\.(started|completed|skipped)|iteration)/);
    if (isStep || (body?.type === "step.failed" && body.handled)) continue;
    if (body && "labels" in body) found.push(body.labels);
    const isCall = body?.type === "tool.completed" || child.children?.has(keys.held);
    if (!isCall) found.push(labelsUnder(child));
  }
  return joinLabels(...found);
}

/** Whether the attempt that recorded these settings followed labels. */
export function followedLabels(settings: Pick<Slot, "result">): boolean {
  const body = settings.result?.body;
  return body?.type === "value" && (body.value as { labels?: boolean }).labels === true;
}
