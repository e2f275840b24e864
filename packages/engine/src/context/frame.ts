import type {
  Answer,
  Approval,
  CallFacts,
  ConnectionBinding,
  Envelope,
  Manifest,
  Message,
  Permission,
} from "@reins/core";
import type { Journal } from "../journal/journal.ts";
import type { Definition } from "../journal/record.ts";
import type { Oracle, Scope } from "../journal/scope.ts";
import type { Labels } from "../labels/sets.ts";
import type { Planner } from "../language/plan.ts";
import type { Alarm } from "./alarm.ts";
import type { BudgetGuard } from "./budget.ts";
import type { Inbox } from "./inbox.ts";
import type { Limiter } from "./limiter.ts";
import type { QuotaGuard } from "./quota.ts";
import type { Services } from "./services.ts";
import type { Pause } from "./timing.ts";
import type { Caller, Workspace } from "./workspace.ts";

export interface AttemptOptions {
  inDoubt?: "retry" | "skip" | "fail";
  ask?(approval: Approval, signal: AbortSignal): Promise<Omit<Answer, "respondedAt"> | undefined>;
}

/** The conversation of the runs that a run continues. */
export interface Earlier {
  messages: Message[];
  /** Those of them in which a person has typed a redaction mark. */
  typed: Message[];
  /** Those in which a mark may stand for a secret. */
  marked: Message[];
}

/** What all parts of one attempt share. */
export interface RunContext {
  id: string;
  definition: Definition;
  earlier?: Earlier;
  services: Services;
  caller: Caller;
  options: AttemptOptions;
  /** Present in a replay. */
  oracle?: Oracle;
  journal: Journal;
  root: Scope;
  /** The journal's length when this attempt began. */
  initialLength: number;
  inbox: Inbox;
  alarm: Alarm;
  budget: BudgetGuard;
  quotas?: QuotaGuard;
  envelopes: Envelope[];
  planner: Planner;
  /** Bounds the steps that work at once. */
  slots: Limiter;
  /** Bounds the model calls in flight, however widely delegates fan out. */
  modelCalls: Limiter;
  /** Lets only one prompt be open at a time. */
  asking: Limiter;
  /** Asks about skills one at a time, so that tasks which want the same skill share one question. */
  skillQuestions: Limiter;
  /** Publishes a piece of a model's reply as it streams. It is not recorded. */
  delta(scope: Scope, text: string): void;
}

/** Hands a task the instruction files of the folders that it comes to. */
export interface FolderInstructions {
  /** Those on the way to the call's paths that the task does not have yet. */
  take(call: Frame, facts: CallFacts): Promise<string | undefined>;
  /** The conversation was shortened, so the model may no longer have those that it was given. */
  forget(): void;
}

/** Where in a run some work happens, and under what limits. */
export interface Frame {
  run: RunContext;
  scope: Scope;
  signal: AbortSignal;
  workspace: Workspace;
  manifest: Manifest;
  connections: ConnectionBinding[][];
  /** The project's own `deny` and `ask` rules, within the coder's task. */
  permissions?: Permission[];
  /** Present in the coder's own task, and not in its delegates'. */
  folderInstructions?: FolderInstructions;
  /** What the step, task or call here has come to hold. Present if the policy has `labels`. */
  labels?: { held: Labels };
  /** The labels of the conditions that let the steps here run. */
  steeredBy?: Labels;
  /** The key of the sub-run or pass whose worktree this is. */
  worktreeKey?: string;
  /** How many delegates and sub-runs enclose it. */
  depth: number;
  /** Whether a loop of `manifest` encloses it. */
  inLoop?: boolean;
  /** A step failure recorded before this position has been dealt with, so that step is tried again. */
  failuresBefore: number;
  /** Keeps a wait for a person or a timer from counting against the `timeoutMs` of the steps around it. */
  pauseTimeouts?: Pause;
  /** Whether something earlier in manifest order has failed, so that no new step should start here. */
  earlierStepFailed(): boolean;
}

export function within(frame: Frame, scope: Scope): Frame {
  return { ...frame, scope };
}

/** The frame of a delegate or a sub-run that starts at this frame's key. */
export function childFrame(frame: Frame): Frame {
  const { scope, run } = frame;
  const ids = { childId: `${run.id}/${scope.path}`, parentId: scope.ids.childId ?? run.id };
  return { ...frame, scope: scope.with({ ...ids, turn: undefined, callId: undefined }), depth: frame.depth + 1 };
}

/** The frame of a sub-run or a loop's pass that has its own copy of the workspace. */
export async function inOwnWorktree(frame: Frame): Promise<Frame> {
  const { key } = frame.scope;
  return { ...frame, workspace: await frame.workspace.worktree(key), worktreeKey: key };
}
