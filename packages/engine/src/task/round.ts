import {
  type Message,
  type ModelChoice,
  type PromptStep,
  ReinsError,
  type RuntimeName,
  type Task,
  type TaskResult,
} from "@reins/core";
import type { Toolset } from "../call/toolset.ts";
import type { Frame } from "../context/frame.ts";
import { needsNewRun } from "../context/hints.ts";
import type { Scope } from "../journal/scope.ts";
import type { Steering } from "./steering.ts";

/** One run of a task by a runtime. Repairing its answer is another round, which continues the same counts. */
export interface Round {
  task: Task;
  runtime: RuntimeName;
  toolset: Toolset;
  model: ModelChoice | undefined;
  completionPolicy: PromptStep["completionPolicy"];
  /** Absent for a delegate. */
  steering?: Steering;
  used: { turns: number; calls: number };
  /** Where the round's work on other runtimes or models is recorded, if it has moved. */
  earlierLegs: Scope[];
}

/** With the conversation up to and including the answer. */
export type RoundResult = TaskResult & { messages: Message[] };

/** The conversation as far as it got, with a result for each call. */
export interface Unfinished {
  messages: Message[];
}

/** Counts calls against the manifest's limit for one prompt step. */
export function countCalls({ manifest }: Frame, { used }: Round, more: number): void {
  const most = manifest.limits?.maxToolCallsPerIteration ?? Infinity;
  used.calls += more;
  if (used.calls <= most) return;
  throw new ReinsError("LIMIT_EXCEEDED", `The model made more than ${most} tool calls in one step.`, {
    hint: needsNewRun("Raise limits.maxToolCallsPerIteration in the manifest."),
  });
}

/** `runTask` adds the hint, since only it knows which setting the number came from. */
export function turnLimit(maxTurns: number): ReinsError {
  return new ReinsError("TURN_LIMIT", `The task did not finish in ${maxTurns} turns.`);
}
