import { keys } from "./keys.ts";
import type { MoveRequest } from "./record.ts";
import type { Slot } from "./tree.ts";

/** The requests that a run has recorded, oldest first, each with its place in the journal. */
export function recordedMoveRequests(root: Slot): { request: MoveRequest; position: number }[] {
  const slots = root.children?.get(keys.moves)?.children?.values() ?? [];
  return [...slots].flatMap(({ result }) =>
    result?.body.type === "value" ? [{ request: result.body.value as MoveRequest, position: result.position }] : [],
  );
}
