import type { ErrorInfo, PromptStep, Step } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { keys } from "../journal/keys.ts";
import type { Scope } from "../journal/scope.ts";
import { expertOf } from "../task/choices.ts";
import { recordFeedback } from "../task/feedback.ts";

/** Failures that follow from what a task has recorded, so that the same conversation would end in the same way. */
const needsNewConversation = /^(OUTPUT_|CONTENT_FILTERED|TURN_LIMIT|REPEATED_FAILURE|LIMIT_EXCEEDED|CONTEXT_OVERFLOW)/;

interface Failure {
  /** Where the try ran. */
  scope: Scope;
  error: ErrorInfo;
  /** Whether it ended the run, so that a person may since have raised a limit or mended the cause. */
  endedRun: boolean;
}

/**
 * Says whether the next try starts from nothing. Otherwise it enters the same keys and keeps all that was finished
 * there, so it repeats no write and pays for no reply twice.
 */
export function planNextTry(frame: Frame, step: Step, failure: Failure): boolean {
  const fromScratch = startsFromScratch(frame, step, failure);
  if (!fromScratch && step.type === "prompt" && isBadAnswer(failure.error)) {
    const feedback = `That answer could not be used. ${failure.error.message}\nGive your final answer again.`;
    recordFeedback(lastRound(failure.scope), keys.rejected, feedback);
  }
  return fromScratch;
}

function startsFromScratch(frame: Frame, step: Step, failure: Failure): boolean {
  const { scope, error, endedRun } = failure;
  if (step.type === "tool") return scope.peek("call") !== undefined;
  const wrote = [...(scope.slot.children ?? [])].some(
    ([name, slot]) => slot.wrote && !name.startsWith(keys.try.prefix),
  );
  if (wrote) return false;
  if (step.type !== "prompt") return step.type === "script";
  return needsNewConversation.test(error.code) && !(endedRun && canContinue(frame, step, failure));
}

/** Whether a resume can get further in the conversation that failed. */
function canContinue({ run }: Frame, step: PromptStep, { scope, error }: Failure): boolean {
  const round = lastRound(scope);
  // With only the bad answer recorded, there is nothing to keep.
  if (isBadAnswer(error)) return round !== scope || turnsIn(round) > 1;
  if (error.code !== "TURN_LIMIT") return error.code === "REPEATED_FAILURE";
  // An Expert's own limit is pinned with the run, so nobody can have raised it.
  const expert = step.expert === undefined ? undefined : expertOf(run.definition, step.expert);
  return turnsIn(round) < (expert?.maxTurns ?? Infinity);
}

function isBadAnswer({ code }: ErrorInfo): boolean {
  return code.startsWith("OUTPUT_");
}

function lastRound(task: Scope): Scope {
  return task.children(keys.repair.prefix).at(-1) ?? task;
}

/** A harness's turns are under each of its starts, and those after a move under its leg. */
function turnsIn(round: Scope): number {
  const below = [...round.children(keys.start.prefix), ...round.children(keys.leg.prefix)];
  return below.reduce((sum, scope) => sum + turnsIn(scope), round.children("turn[").length);
}
