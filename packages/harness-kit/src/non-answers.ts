import { ReinsError, type Task, type TaskResult } from "@reins/core";

/** As in the native loop. Each is billed, so to the engine it looks like progress, and resets its count of tries. */
const mostNonAnswers = 3;

/** Gives a function that lets the engine ask again after only a few non-answers in one task. */
export function nonAnswerLimit(): (task: Task, outcome: Promise<TaskResult>) => Promise<TaskResult> {
  const counts = new Map<string, number>();
  return async ({ id }, outcome) => {
    try {
      const result = await outcome;
      counts.delete(id);
      return result;
    } catch (error) {
      if (!ReinsError.is(error) || error.code !== "MODEL_NO_ANSWER") throw error;
      const count = (counts.get(id) ?? 0) + 1;
      if (count < mostNonAnswers) {
        counts.set(id, count);
        throw error;
      }
      counts.delete(id);
      throw new ReinsError(error.code, error.message, { hint: error.hint });
    }
  };
}
