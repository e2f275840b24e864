import type { Budget, Json } from "@reins/core";
import type { AttemptOptions, Earlier, Frame, RunContext } from "../context/frame.ts";
import type { MoveRequest } from "../journal/record.ts";
import type { Oracle } from "../journal/scope.ts";

export interface ResumeOptions extends AttemptOptions {
  budget?: Budget;
  /** `position` is the journal's length when it was asked for. A job that is taken twice records it once. */
  move?: { request: MoveRequest; position: number };
  /** A message under this key in the inbox interrupts the attempt. */
  interruptKey?: string;
  /** Makes the attempt a replay. */
  oracle?: Oracle;
  /** For a replay, whose own store is empty. */
  earlier?: Earlier;
  /** Does the run's work in place of its manifest's steps. */
  work?(frame: Frame): Promise<Json>;
}

/** What only an attempt that gets to work needs. */
type ForWork = "earlier" | "budget" | "envelopes" | "planner" | "slots" | "modelCalls" | "asking" | "skillQuestions";

/** What an attempt has from its first moment. */
export interface AttemptParts extends Omit<RunContext, ForWork> {
  options: ResumeOptions;
}
