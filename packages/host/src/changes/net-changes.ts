import type { FileChange } from "@reins/workspace";
import type { LeftOutFile } from "../api/changes.ts";
import { noteUser } from "../workspace/clean-up.ts";
import { restoreContent } from "../workspace/content.ts";
import { type ChangeCheck, sift } from "./closed-paths.ts";
import type { Part } from "./folders.ts";
import { changesIn, leftOutOf, type RunFiles } from "./run-files.ts";

export interface NetChanges {
  changes: FileChange[];
  leftOut: LeftOutFile[];
}

/** The net effect of these parts of one folder, with as much of its content in the object store as the journal has. */
export async function netChanges(files: RunFiles, parts: Part[], check: ChangeCheck): Promise<NetChanges> {
  const { workspace, blobs, run } = files;
  const { kept, leftOut } = sift(changesIn(parts), check);
  const { objects } = await workspace.snapshots();
  await noteUser(workspace, run.id);
  await restoreContent(objects, blobs, kept);
  return { changes: await objects.squash(kept), leftOut: leftOutOf(parts, leftOut) };
}
