import type { Artifact, JsonObject } from "@reins/core";
import { readBlob } from "../journal/codec.ts";
import { artifactKey } from "../journal/keys.ts";
import { ifAny } from "../labels/sets.ts";
import type { Frame } from "./frame.ts";
import { hold, labelsOfArtifact } from "./labels.ts";

/** Records a named blob at a key below this frame's. */
export function saveArtifact(
  { run, scope, labels }: Frame,
  name: string,
  mediaType: string,
  content: Uint8Array,
): Artifact {
  const artifact = { id: run.journal.addBlob(content), name, mediaType, size: content.length };
  scope.child(artifactKey(artifact)).mark({ type: "artifact.created", artifact, labels: ifAny(labels?.held) });
  return artifact;
}

/** The id or name by which a message's part refers to an artifact. */
export function referenceOf(named: string | JsonObject): string {
  return String(typeof named === "string" ? named : (named.id ?? named.name));
}

/** By id, or the latest with that name. */
export function findArtifact(artifacts: Artifact[], reference: string): Artifact | undefined {
  return artifacts.findLast(({ id, name }) => id === reference || name === reference);
}

/**
 * The run's artifacts, ending with those recorded nearest to this frame. Of two with one name, a loop's pass thus gets
 * its own, whatever the passes beside it have written since. Where nothing overlaps, the nearest is the latest.
 */
export function artifactsSeenFrom({ run, scope }: Frame): Artifact[] {
  const { artifacts, artifactKeys } = run.journal.ledger;
  const own = scope.key.split("/");
  const sharedDepth = (key = ""): number => key.split("/").findIndex((part, depth) => part !== own[depth]);
  return artifacts
    .map((artifact, index) => ({ artifact, nearness: sharedDepth(artifactKeys[index]) }))
    .sort((a, b) => a.nearness - b.nearness)
    .map(({ artifact }) => artifact);
}

export async function readArtifact(
  frame: Frame,
  reference: string,
): Promise<(Artifact & { content: Uint8Array }) | undefined> {
  const { run, scope } = frame;
  const artifact = findArtifact(artifactsSeenFrom(frame), reference);
  if (!artifact) return undefined;
  hold(frame, labelsOfArtifact(frame, artifact));
  await scope.flush();
  return { ...artifact, content: await readBlob(run.services.store, run.id, artifact.id) };
}
