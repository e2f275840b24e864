import {
  callsOf,
  hasCode,
  type ModelReply,
  ReinsError,
  type ReplayContext,
  resultsMessage,
  type Task,
  type TaskResult,
  textOf,
} from "@reins/core";
import { afterOverflow, afterReply, newBudget, requestFor } from "./budget.ts";
import { fitHistory } from "./compaction.ts";
import { newHistory, withMessages } from "./history.ts";

/** The agent loop: call the model, run the tools that it asks for, and repeat until it answers. */
export async function runTask(task: Task, context: ReplayContext): Promise<TaskResult> {
  let history = newHistory(task.messages, context.contextWindow);
  let budget = newBudget(task, history, context.contextWindow);

  for (let turn = 1; turn <= task.maxTurns; turn++) {
    const received = await context.received?.(turn);
    if (received?.length) history = withMessages(history, received);
    history = await fitHistory(history, budget, turn, context);
    const request = requestFor(task, history, budget);
    let reply: ModelReply;
    try {
      reply = await context.callModel(turn, request);
    } catch (error) {
      const smaller = hasCode(error, "CONTEXT_OVERFLOW") && afterOverflow(budget, history);
      if (!smaller) throw error;
      // The refusal is this turn's recorded result, so the shorter request is the next turn.
      budget = smaller;
      continue;
    }

    const { message, finishReason, usage } = reply;
    const calls = callsOf(message);
    if (calls.length === 0 || finishReason === "length" || finishReason === "content-filter") {
      return { text: textOf(message), finishReason };
    }
    // No model would see the results, so the calls do not run.
    if (turn === task.maxTurns) break;
    budget = afterReply(budget, history, usage);
    history = withMessages(history, [message, resultsMessage(await context.callTools(turn, calls))]);
  }

  throw new ReinsError("TURN_LIMIT", `The task was not finished after ${task.maxTurns} model calls.`, {
    hint: "Raise maxTurns, or split the task.",
  });
}
