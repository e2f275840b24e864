// The labels of a governed call: those that it is judged with, and those that its result and its files get.
import type { Decision, ProposedCall } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { hold, labelFile, labelsInReach } from "../context/labels.ts";
import type { Reach } from "../context/workspace.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { BodyOf } from "../journal/record.ts";
import { labelsUnder } from "../journal/recorded-labels.ts";
import type { Entry } from "../journal/tree.ts";
import { ifAny, joinLabels, type Labels, labelNames, labelsBeyond } from "../labels/sets.ts";

export interface CallLabels {
  /** Those of the task when it asked for the call, and those of the files that the call can read. */
  judged: Labels;
  reach: Reach;
  /** What the tool itself puts on its result. */
  own: Labels;
}

/**
 * What the caller held when it asked for the call at this frame. The first use records it, so neither a wait nor a crash
 * lets in the results that came later, and that the arguments cannot hold.
 */
export function heldWhenAsked({ scope, labels }: Frame): Labels {
  scope.child(keys.held).mark({ type: "labels", labels: labels?.held ?? [] });
  return (scope.peek(keys.held) as Entry<BodyOf<"labels">>).body.labels;
}

/** Gives a call a set of its own, to which a delegate's or a program's calls add. */
export function withCallLabels(frame: Frame): Frame {
  if (!frame.labels) return frame;
  return { ...frame, labels: { held: joinLabels(heldWhenAsked(frame), labelsUnder(frame.scope.slot)) } };
}

/** What the result of the call at this frame adds to its caller's labels. */
export function labelsOfResult(frame: Frame): Labels | undefined {
  if (!frame.labels) return undefined;
  // A replay enters a delegate's call, but has no policy that could label the delegate itself.
  const recorded = frame.run.oracle?.resultAt(frame.scope);
  if (recorded?.type === "tool.completed") hold(frame, recorded.labels);
  return ifAny(labelsBeyond(frame.labels.held, heldWhenAsked(frame)));
}

export async function labelsToJudge(frame: Frame, call: ProposedCall): Promise<Omit<CallLabels, "own">> {
  const reach = (await frame.workspace.labels?.reachOf(call)) ?? { reads: [], writes: [], privatePaths: [] };
  return { reach, judged: joinLabels(heldWhenAsked(frame), labelsInReach(frame, call.tool.id, reach)) };
}

/** Adds the tool's own labels. If one of them is why the call asks, it counts among those that it was judged with. */
export async function withOwnLabels(
  { scope, workspace }: Frame,
  call: ProposedCall,
  decision: Decision,
  { reach, judged }: Omit<CallLabels, "own">,
): Promise<CallLabels> {
  const names = (await workspace.labels?.resultOf(call, decision)) ?? [];
  const own = names.map((label) => ({ label, source: call.tool.id, path: scope.path, via: [] }));
  if (decision.rule !== "labels.flow") return { reach, judged, own };
  const held = labelNames(judged);
  const completing = own.filter(({ label }) => !held.includes(label));
  return { reach, judged: joinLabels(judged, completing), own };
}

/** The labels that an approval is given for, if it is about them. Other labels are another question. */
export function flowOf({ rule }: Decision, labels: CallLabels | undefined): Labels | undefined {
  return rule === "labels.flow" ? labels?.judged : undefined;
}

/**
 * Records what a call brings and which files it labels. It is done before the intent, since a call that a crash cuts
 * short may have written, and again at the end, since other work may have labelled a file meanwhile.
 */
export function recordCallLabels(frame: Frame, { tool }: ProposedCall, decision: Decision, labels: CallLabels): void {
  const { scope, worktreeKey = "" } = frame;
  const brought = joinLabels(labels.own, labelsInReach(frame, tool.id, labels.reach));
  if (brought.length > 0) scope.child(keys.brought(digestOf(brought))).mark({ type: "labels", labels: brought });
  hold(frame, brought);

  if (decision.constraints?.sandbox?.readOnly && !labels.reach.isUnconfined) return;
  const held = frame.labels?.held ?? [];
  for (const path of labels.reach.writes) labelFile(frame, { worktree: worktreeKey, path, labels: held });
}
