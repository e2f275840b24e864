import { isJsonObject, type Step, type Store } from "@reins/core";
import { readBlob } from "../journal/codec.ts";
import { contentBlobsOf } from "../journal/file-records.ts";
import { type Definition, type Fork, type KeptStep, nameOf, type StepEnd } from "../journal/record.ts";
import { joinLabels } from "../labels/sets.ts";
import type { Planner } from "../language/plan.ts";
import type { Recording } from "./recording.ts";

/** Those of `steps` that ended in the record. An approval is never kept. */
export function keepSteps({ at, entries, definition }: Recording, steps: Step[], planner: Planner): Fork["kept"] {
  const granted = steps.flatMap(({ id, type, outputVariable }) => {
    const end = at(nameOf(id))?.result?.body;
    const isApproved = end?.type === "step.completed" && isJsonObject(end.output) && end.output.approved === true;
    return type === "approval" && isApproved && outputVariable ? [outputVariable.toLowerCase()] : [];
  });
  const kept = new Map<string, KeptStep>();
  const wereApprovals = new Set(
    definition.manifest.steps.filter(({ type }) => type === "approval").map(({ id }) => id),
  );
  const keepable = steps.filter(({ id, type }) => type !== "approval" && !wereApprovals.has(id));
  for (const step of keepable) {
    const end = at(nameOf(step.id))?.result?.body as StepEnd | undefined;
    const { reads } = planner.block([step]);
    const restsOn = end?.type === "step.skipped" ? [] : granted.filter((name) => reads.has(name));
    if (end) kept.set(nameOf(step.id), { end, artifacts: [], approved: [], restsOn });
  }
  for (const { key, body } of entries) {
    const step = kept.get(key.split("/", 1)[0] ?? "");
    if (body.type === "artifact.created") step?.artifacts.push(body.artifact);
    if (body.type === "artifact.created" && body.labels && step) {
      const { id } = body.artifact;
      step.artifactLabels = { ...step.artifactLabels, [id]: joinLabels(step.artifactLabels?.[id], body.labels) };
    }
    if (body.type === "approval.resolved" && body.approved && body.approval.kind === "step") {
      step?.approved.push(body.approval.reason);
    }
  }
  return Object.fromEntries(kept);
}

/** The content of the artifacts and files that a run takes over from an earlier one, by hash, to hold as its own. */
export async function inheritedBlobs(store: Store, { fork, files }: Definition): Promise<Map<string, Uint8Array>> {
  const blobs = new Map<string, Uint8Array>();
  async function copy(runId: string, hashes: string[]): Promise<void> {
    for (const hash of hashes) {
      if (!blobs.has(hash)) blobs.set(hash, await readBlob(store, runId, hash));
    }
  }

  if (fork) {
    const hashes = Object.values(fork.kept).flatMap((step) => step.artifacts.map(({ id }) => id));
    await copy(fork.runId, hashes);
  }
  if (files) {
    const hashes = files.records.flatMap(({ body }) => contentBlobsOf(body));
    await copy(files.runId, hashes);
  }
  return blobs;
}
