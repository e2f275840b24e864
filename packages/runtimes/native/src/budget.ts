import { type ModelRequest, ReinsError, type Task, type Usage } from "@reins/core";
import { type History, messagesOf } from "./history.ts";
import { textTokens, tokensOf } from "./tokens.ts";

/**
 * How the context window is shared out. `window` and `output` are in the model's tokens, the rest in estimated ones.
 */
export interface ContextBudget {
  window: number;
  /** Kept free for the reply. */
  output: number;
  /** The instructions, the tools and the task's own request. */
  fixed: number;
  /** The model's tokens for each estimated one. */
  density: number;
  /** The most that the history may take. It is unlimited until the model refuses a request as too long. */
  ceiling: number;
}

/** A history smaller than this could hold neither a summary nor a turn. */
const minAllowance = 300;

export function newBudget(task: Task, history: History, window: number): ContextBudget {
  const preamble = task.instructions + JSON.stringify([task.tools, task.outputSchema]);
  return {
    window,
    output: Math.min(task.maxOutputTokens ?? Math.min(window / 4, 32_000), window / 2),
    fixed: textTokens(preamble) + tokensOf([...history.pinned]),
    density: 1,
    ceiling: Number.POSITIVE_INFINITY,
  };
}

/** How many tokens the history may take. When a long request leaves little room, history and reply get half each. */
export function allowanceOf({ window, output, fixed, density, ceiling }: ContextBudget): number {
  const free = window / density - fixed;
  const share = Math.max(free - output / density, free / 2);
  return Math.floor(Math.max(minAllowance, Math.min(ceiling, share)));
}

/**
 * Corrects the estimate by a reply's usage, but only upwards: a server that cuts its input, or omits cached tokens,
 * counts too few.
 */
export function afterReply(budget: ContextBudget, history: History, usage: Usage): ContextBudget {
  // A short request is mostly the provider's framing, and says little about the text.
  const estimated = Math.max(budget.fixed + history.tokens, 1000);
  return { ...budget, density: Math.min(Math.max(usage.inputTokens / estimated, 1), 3) };
}

/** Halves the history, unless it is already as short as it can be. */
export function afterOverflow(budget: ContextBudget, history: History): ContextBudget | undefined {
  const held = Math.min(history.tokens, allowanceOf(budget));
  return held > minAllowance ? { ...budget, ceiling: held / 2 } : undefined;
}

export function requestFor(task: Task, history: History, { window, fixed, density }: ContextBudget): ModelRequest {
  const estimated = fixed + history.tokens;
  // The estimate is high, so refuse only what would not fit even as plain prose. The provider decides closer cases.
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
