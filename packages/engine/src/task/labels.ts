// The labels of what a task is shown before its first call.
import type { Message } from "@reins/core";
import { artifactsSeenFrom, findArtifact, referenceOf } from "../context/artifacts.ts";
import type { Frame } from "../context/frame.ts";
import { hold, holdInstructionFiles, labelledFiles, labelsInReach, labelsOfArtifact } from "../context/labels.ts";
import { keys } from "../journal/keys.ts";
import type { PlaceFacts } from "../journal/record.ts";
import { ifAny, type Labels } from "../labels/sets.ts";

interface Shown {
  messages: Message[];
  /** The absolute paths of the files that its instructions came from. */
  instructionFiles: string[];
  place: PlaceFacts | undefined;
}

/** Gives the labels that a task starts with. A replay reads no file, and takes the record's. */
export async function labelsAtStart(frame: Frame, shown: Shown): Promise<Labels | undefined> {
  const recorded = frame.run.oracle?.resultAt(frame.scope.child(keys.task));
  if (recorded?.type === "task.started") hold(frame, recorded.labels);
  await holdInstructionFiles(frame, shown.instructionFiles);

  // The facts of the place name the branch, which a command can have chosen.
  if (shown.place) {
    hold(frame, labelsInReach(frame, "the instructions", { reads: [".git"], writes: [], privatePaths: [] }));
  }
  for (const part of shown.messages.flatMap(({ content }) => content)) {
    if ((part.type !== "image" && part.type !== "file") || part.artifact === undefined) continue;
    const artifact = findArtifact(artifactsSeenFrom(frame), referenceOf(part.artifact));
    if (artifact) hold(frame, labelsOfArtifact(frame, artifact));
  }
  return ifAny(frame.labels?.held);
}

/** The list of uncommitted changes could name a labelled file. It is left out, or every later task would be labelled. */
export function withoutLabelledNames(frame: Frame, place: PlaceFacts): PlaceFacts {
  if (!frame.labels) return place;
  const mayNameOne = frame.workspace.labels?.hasPrivatePaths || labelledFiles(frame).length > 0;
  return mayNameOne ? { ...place, changes: "" } : place;
}
