import { type ModelRequest, ReinsError, type Task, type Usage } from "@reins/core";
import { type History, messagesOf } from "./history.ts";
import { textTokens, tokensOf } from "./tokens.ts";

/** How the window is shared out. `window` and `output` are the model's tokens; the rest are estimated ones. */
export interface Budget {
  window: number;
  /** Kept free for the reply. */
  output: number;
  /** The instructions, the tools and the task's own request. */
  fixed: number;
  /** The model's tokens for each estimated one. */
  density: number;
  /** What the history is held to since the model refused a request. */
  ceiling: number;
}

/** A history smaller than this could hold neither a summary nor a turn. */
const leastAllowance = 300;

export function newBudget(task: Task, history: History, window: number): Budget {
  const preamble = task.instructions + JSON.stringify([task.tools, task.outputSchema]);
  return {
    window,
    output: Math.min(task.maxOutputTokens ?? Math.min(window / 4, 32_000), window / 2),
    fixed: textTokens(preamble) + tokensOf([...history.pinned]),
    density: 1,
    ceiling: Number.POSITIVE_INFINITY,
  };
}

/** What the history may take up. When a long request leaves little, history and reply get half of it each. */
export function allowanceOf({ window, output, fixed, density, ceiling }: Budget): number {
  const free = window / density - fixed;
  return Math.floor(Math.max(leastAllowance, Math.min(ceiling, Math.max(free - output / density, free / 2))));
}

/** Corrects only upwards: a server that truncates its input, or leaves out cached tokens, reports too few. */
export function afterReply(budget: Budget, history: History, usage: Usage): Budget {
  // A short request is mostly the provider's framing, and says little about the text.
  const estimated = Math.max(budget.fixed + history.tokens, 1000);
  return { ...budget, density: Math.min(Math.max(usage.inputTokens / estimated, 1), 3) };
}

/** Halves the history, unless it is already as short as it can be. */
export function afterOverflow(budget: Budget, history: History): Budget | undefined {
  const held = Math.min(history.tokens, allowanceOf(budget));
  return held > leastAllowance ? { ...budget, ceiling: held / 2 } : undefined;
}

export function requestFor(task: Task, history: History, { window, fixed, density }: Budget): ModelRequest {
  const estimated = fixed + history.tokens;
  // Refuse only what would not fit even as plain prose. The model is the judge of anything closer.
  const atLeast = Math.round(estimated * 0.75);
  if (atLeast > window) {
    throw new ReinsError(
      "CONTEXT_OVERFLOW",
      `The task's instructions, tools and request take about ${atLeast} tokens, and the model's window is ${window}.`,
      {
        hint: "Shorten them, or set the model's contextWindow if it is really larger.",
      },
    );
  }
  const { instructions, tools, outputSchema, reasoning } = task;
  // Some servers refuse a request whose input and output limit together pass the window.
  const room = Math.floor(Math.max(window - estimated * density, window / 8));
  const maxOutputTokens = task.maxOutputTokens && Math.min(task.maxOutputTokens, room);
  return {
    instructions,
    messages: messagesOf(history),
    tools,
    reasoning,
    ...(outputSchema && { outputSchema }),
    ...(maxOutputTokens && { maxOutputTokens }),
  };
}
