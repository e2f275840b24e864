import type { Approval, ErrorInfo, Json, MediaPart, PrincipalInput, ToolInfo } from "@reins/core";
import type { ResumeOptions, Run, RunResult } from "./run.ts";

export interface OpenRunOptions extends Pick<ResumeOptions, "inDoubt"> {
  /**
   * Creates the run with this id, or reopens it. A run with a chosen id outlives `close`, with its caps and approvals.
   */
  runId?: string;
  /** The name under which `runs` lists the run. */
  name?: string;
  principal?: PrincipalInput;
}

/** Has an `output` or an `error`. */
export interface CallReply {
  output?: Json;
  /** What to show a model in place of `output`, if the tool gave that too. */
  shown?: Json;
  error?: ErrorInfo;
  /** With the error `APPROVAL_REQUIRED`: what must be answered before the call is repeated. */
  approvals?: Approval[];
  media?: MediaPart[];
  /** What a program wrote to its console. */
  logs?: string[];
}

/** A run with no steps of its own. Its governed calls come from the application, or from an MCP client. */
export interface OpenRun extends Run {
  /**
   * Every tool that the principal may see and whose input is an object, and `run_code`, which can call the others too.
   */
  tools: Pick<ToolInfo, "name" | "description" | "inputSchema" | "kind" | "irreversible">[];
  /**
   * Never waits for a person: a call that needs an approval replies with an error, and repeating the call after the
   * answer continues it. Rejects with `RUN_CLOSED` once the run is closed.
   */
  call(tool: string, input?: Json): Promise<CallReply>;
  /** Completes the run, or suspends it if its id was chosen or a call is waiting or in doubt. */
  close(): Promise<RunResult>;
}
