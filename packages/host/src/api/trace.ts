import type { Answer, Approval, Decision, ErrorInfo, EventOf, HostDecision, Json, LabelTrail, Wait } from "@reins/core";

/** An approval, with its answer once the run has read one. */
export interface TracedApproval extends Approval {
  answer?: Answer;
}

/** A timer or a wait for a signal, with its output once it has ended. */
export interface TracedWait extends Wait {
  path: string;
  endedAt?: string;
  output?: Json;
  timedOut?: boolean;
}

export interface TracedCall {
  path: string;
  stepId?: string;
  tool: string;
  /** For `run_code`, `{ code }`. */
  input: Json;
  /** More than one if the call was judged again, with another outcome, after a wait. */
  decisions: Decision[];
  approvals: TracedApproval[];
  /** The hosts that it was allowed and refused, under `network.allow`. */
  connections?: HostDecision[];
  /** The labels that it was last judged with, and how each arrived. */
  labels?: LabelTrail[];
  /** The labels that its result added to its task's. */
  resultLabels?: LabelTrail[];
  /** `started` means that the call is running, or was running when the process died. */
  status: "proposed" | "started" | "completed" | "failed";
  output?: Json;
  error?: ErrorInfo;
  logs?: string[];
  dryRun?: boolean;
  proposedAt: string;
  endedAt?: string;
  /** A program's SDK calls, or a delegate's own. */
  calls: TracedCall[];
  /** A program's `sleep` and `waitFor`. Absent if there are none. */
  waits?: TracedWait[];
}

export interface TracedMove extends Pick<EventOf<"task.moved">, "from" | "to" | "reason" | "time"> {
  path: string;
  /** How many of the trace's top-level calls came before it. */
  afterCalls: number;
}

export interface ToolTrace {
  runId: string;
  calls: TracedCall[];
  /** The approvals that belong to no call: those of approval steps and of skills. */
  approvals: TracedApproval[];
  /** Each time that a task went to another runtime or model. Absent if none did. */
  moves?: TracedMove[];
  /** Those of `wait` steps. Absent if there are none. */
  waits?: TracedWait[];
}
