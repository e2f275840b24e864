import { ReinsError, type Task, type TaskResult } from "@reins/core";

/**
 * The same limit as in the native loop. The engine's own limit on retries does not stop these: each non-answer is a
 * recorded reply, which looks like progress and resets that count.
 */
const maxNonAnswers = 3;

/** Gives a function that awaits a task's outcome, and makes a non-answer final once the task has had too many. */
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
      if (count < maxNonAnswers) {
        counts.set(id, count);
        throw error;
      }
      counts.delete(id);
      throw new ReinsError(error.code, error.message, { hint: error.hint });
    }
  };
}
