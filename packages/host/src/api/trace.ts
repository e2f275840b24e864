import type { Answer, Approval, Decision, ErrorInfo, Json } from "@reins/core";

/** With its answer, once the run has taken one up. */
export interface TracedApproval extends Approval {
  answer?: Answer;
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
  /** `started` is in flight, or was when the process died. */
  status: "proposed" | "started" | "completed" | "failed";
  output?: Json;
  error?: ErrorInfo;
  logs?: string[];
  dryRun?: boolean;
  proposedAt: string;
  endedAt?: string;
  /** A program's SDK calls, or a delegate's own. */
  calls: TracedCall[];
}

export interface ToolTrace {
  runId: string;
  calls: TracedCall[];
  /** Those that belong to no call: approval steps and skills. */
  approvals: TracedApproval[];
}
