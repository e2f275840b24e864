import { clip } from "../call/excerpt.ts";
import type { Frame } from "../context/frame.ts";
import type { keys } from "../journal/keys.ts";
import type { Scope } from "../journal/scope.ts";

/**
 * Feedback is what the engine itself tells a model: that its answer was rejected, or that a call keeps failing. It is
 * recorded, so that a resume or a replay builds the same conversation, and adds none to a run recorded without it.
 */
type FeedbackName = typeof keys.rejected | typeof keys.repeated;

/** Short enough never to be stored as a blob, which `peek` would not fetch. */
const longestFeedback = 2000;

export function recordFeedback(scope: Scope, name: FeedbackName, text: string): void {
  scope.child(name).mark({ type: "value", value: clip(text, longestFeedback) });
}

export function feedbackAt({ run, scope }: Pick<Frame, "run" | "scope">, name: FeedbackName): string | undefined {
  if (run.oracle) return run.oracle.valueAt(scope.key, name) as string | undefined;
  const body = scope.peek(name)?.body;
  return body?.type === "value" ? String(body.value) : undefined;
}
