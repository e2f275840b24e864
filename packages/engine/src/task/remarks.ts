import { clip } from "../call/excerpt.ts";
import type { Frame } from "../context/frame.ts";
import type { keys } from "../journal/keys.ts";
import type { Scope } from "../journal/scope.ts";

/**
 * A remark is something that the engine chose to tell a model. It is recorded when it is made, so a resume or a replay
 * builds the same conversation, and adds none to a run that was recorded without it.
 */
type RemarkName = typeof keys.rejected | typeof keys.repeated;

/** Short enough never to be stored as a blob, which `peek` would not fetch. */
const longestRemark = 2000;

export function recordRemark(scope: Scope, name: RemarkName, text: string): void {
  scope.child(name).mark({ type: "value", value: clip(text, longestRemark) });
}

export function remarkAt({ run, scope }: Pick<Frame, "run" | "scope">, name: RemarkName): string | undefined {
  if (run.oracle) return run.oracle.supplied(scope.key, name) as string | undefined;
  const body = scope.peek(name)?.body;
  return body?.type === "value" ? String(body.value) : undefined;
}
