import type { Artifact } from "@reins/core";
import { readBlob } from "../journal/codec.ts";
import type { Frame } from "./frame.ts";

/** Records a named blob at a key below this frame's. */
export function saveArtifact({ run, scope }: Frame, name: string, mediaType: string, content: Uint8Array): Artifact {
  const artifact = { id: run.journal.addBlob(content), name, mediaType, size: content.length };
  scope.child(`@artifact[${encodeURIComponent(name)}:${artifact.id}]`).mark({ type: "artifact.created", artifact });
  return artifact;
}

/** By id, or the latest with that name. */
export function findArtifact(artifacts: Artifact[], reference: string): Artifact | undefined {
  return artifacts.findLast(({ id, name }) => id === reference || name === reference);
}

export async function readArtifact(
  { run, scope }: Frame,
  reference: string,
): Promise<(Artifact & { content: Uint8Array }) | undefined> {
  const artifact = findArtifact(run.journal.ledger.artifacts, reference);
  if (!artifact) return undefined;
  await scope.flush();
  return { ...artifact, content: await readBlob(run.services.store, run.id, artifact.id) };
}
