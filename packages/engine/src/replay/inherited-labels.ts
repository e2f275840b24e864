// What a fork or a follow-up takes over of an earlier run's labels.
import type { Store } from "@reins/core";
import { readPages } from "../journal/codec.ts";
import { readDefinition } from "../journal/history.ts";
import { keys } from "../journal/keys.ts";
import { followedLabels } from "../journal/recorded-labels.ts";
import { type InitialLabels, ifAny, joinLabels, type Labels, through, unknownLabels } from "../labels/sets.ts";

export interface LabelsLeft extends Pick<InitialLabels, "conversation" | "files"> {
  /** Both labels, if the run did some of its work without following any. */
  unknown?: Labels;
}

/** The labels of a run's last conversation, and of the files that it wrote. */
export async function labelsLeftBy(store: Store, runId: string): Promise<LabelsLeft> {
  const initial = (await readDefinition(store, runId)).labels;
  // Its worktrees may have been applied since, so each file counts as one of the workspace's.
  const files = new Map(initial?.files?.map(({ path, labels }) => [path, labels]));
  // If no task began, the question is continued as it was asked.
  let conversation: Labels | undefined = joinLabels(initial?.conversation, initial?.variables?.query);
  let taskStep: string | undefined;
  let unknown: Labels | undefined;
  for await (const page of readPages(store, runId)) {
    for (const record of page) {
      const { key, body } = record;
      if (key.startsWith(keys.settings.prefix) && !followedLabels({ result: { ...record, position: 0 } })) {
        unknown = unknownLabels(`run ${runId}, which followed no labels`);
      } else if (body.type === "labels" && body.file) {
        files.set(body.file.path, joinLabels(files.get(body.file.path), body.labels));
      } else if (body.type === "task.started" && body.childId === undefined) {
        conversation = body.labels;
        taskStep = body.stepId;
      } else if (body.type === "tool.completed" && body.stepId === taskStep) {
        conversation = joinLabels(conversation, body.labels);
      }
    }
  }

  if (unknown) files.set("", unknown);
  const inherited = (labels: Labels | undefined): Labels => joinLabels(through(labels, `run ${runId}`));
  return {
    conversation: ifAny(unknown ?? inherited(conversation)),
    files: [...files].map(([path, labels]) => ({ worktree: "", path, labels: unknown ? labels : inherited(labels) })),
    unknown,
  };
}
