import type {
  AgentPrincipal,
  Artifact,
  Budget,
  ErrorInfo,
  Execution,
  Expert,
  Json,
  JsonObject,
  Manifest,
  Message,
  Part,
  Permission,
  Recovery,
  RunEvent,
  RuntimeName,
} from "@reins/core";
import type { InitialLabels, LabelledFile, Labels } from "../labels/sets.ts";
import type { FileBody, InheritedFiles } from "./file-records.ts";

/** Raised only with a migration for the runs already stored. */
export const journalFormat = 1;

/** All that a run is made from. It is pinned in the first record. */
export interface Definition {
  name: string;
  /** With every sub-run's manifest inline. */
  manifest: Manifest;
  /** By the name under which steps and other Experts refer to them. */
  experts: Record<string, Expert>;
  variables: JsonObject;
  principal: AgentPrincipal;
  /** The application's own notes on the run. */
  metadata?: JsonObject;
  /** Stands for the run's id in idempotency keys. */
  idempotencyPrefix?: string;
  runtime?: RuntimeName;
  model?: string;
  /** What the operator had asked for in the run that this one was forked from. */
  moves?: MoveRequest[];
  execution?: Execution;
  budget?: Budget;
  dryRun?: boolean;
  /** The whole run works in a private copy of the workspace. */
  worktree?: boolean;
  /** The file that `--policy` named. Its content is not pinned: each attempt reads it again. */
  policyFile?: string;
  /** It has no steps: a client makes its calls. */
  open?: boolean;
  /** The run whose conversation this one goes on with. `unread` was sent to that run, and never read there. */
  continues?: RunPointer & { unread?: Message[] };
  /** The whole earlier conversation, as Reins 0.1.0 stored it in place of `continues`. */
  history?: Message[];
  /** What follows the question's text, from its first image or file on. */
  attachments?: Part[];
  /** What that conversation was told of its workspace. */
  earlierPlace?: PlaceFacts;
  /** The command file that the question names. Its prompt takes the question's place. */
  command?: ExpandedCommand;
  /** The runs that were given this same task on other runtimes, and this one. One that could not start has no id. */
  comparison?: { id: string; members: { runtime: string; runId?: string; error?: ErrorInfo }[] };
  fork?: Fork;
  files?: InheritedFiles;
  labels?: InitialLabels;
}

/** The operator's request that a run go on with another runtime or model. */
export type MoveRequest = {
  runtime?: RuntimeName;
  model?: string;
  /** The runtimes that the run's tasks were on when it was moved, this time or before. */
  leaves?: string[];
};

/** A stored run, up to `length` records. `createdAt` tells it from a later run with the same id. */
export interface RunPointer {
  runId: string;
  createdAt: number;
  length: number;
  /** What came before was written by another model, so its reasoning, signatures and call ids do not carry over. */
  changesModel?: boolean;
}

export type PlaceFacts = NonNullable<Extract<RunEvent, { type: "task.started" }>["place"]>;

/** A file of `.claude/commands` with its arguments filled in. */
export interface ExpandedCommand {
  /** The question, as it was asked. */
  question: string;
  /** The prompt: text, and calls whose results become text. `origin` is a call's file and line. */
  parts: (string | { tool: "shell" | "read"; input: JsonObject; origin: string })[];
  /** What the file forbids. */
  permissions: Permission[];
}

export type StepEnd = Extract<EventBody, { type: "step.completed" | "step.skipped" | "step.failed" }>;

/** A top-level step whose result a fork takes over. */
export interface KeptStep {
  end: StepEnd;
  artifacts: Artifact[];
  /** By the artifact's id. */
  artifactLabels?: Record<string, Labels>;
  /** The questions of the approval steps inside it that were approved. */
  approved: string[];
  /** The variables that it read from top-level approval steps that were approved. */
  restsOn: string[];
}

export interface Fork {
  runId: string;
  /** The first step that is not kept. */
  stepId: string;
  kept: Record<string, KeptStep>;
}

type WithoutEnvelope<Event> = Event extends unknown ? Omit<Event, "runId" | "seq" | "time" | "path"> : never;

export type EventBody = WithoutEnvelope<RunEvent>;

/** What a record says. Only the first kind is an event. */
export type Body =
  | EventBody
  /** `artifacts` are the hashes of the blobs that it brings from an earlier run. */
  | { type: "created"; format: number; definition: Definition; artifacts?: string[] }
  | { type: "budget"; budget: Budget }
  | { type: "planned"; list: "changes" | "approvals"; item: JsonObject }
  | { type: "value"; value: Json }
  /** Those of a call or, with `file`, those that a call gives to what it writes. */
  | { type: "labels"; labels: Labels; file?: Omit<LabelledFile, "labels"> }
  | FileBody;

export type BodyOf<Type extends Body["type"]> = Extract<Body, { type: Type }>;

export type Ids = Pick<RunEvent, "stepId" | "turn" | "callId" | "childId" | "parentId">;

/** `check` asks the tool what happened, through its `recover`. */
export type IntentRecovery = Recovery | "check";

export interface JournalRecord<Content extends Body = Body> {
  /** The effect's place in the run: names joined by `/`. A name that starts with `@` is the engine's own. */
  key: string;
  /** An intent says that the effect began, and a result that it ended. Without a role, the record only informs. */
  role?: "intent" | "result";
  /** Of what a later attempt must find the same, such as a call's tool and arguments. */
  digest?: string;
  /** On an intent: what to do if no result follows. */
  recovery?: IntentRecovery;
  seq?: number;
  time: number;
  body: Content;
  /** Fields of the body that are kept as blobs, with their hashes. */
  blobs?: Record<string, string>;
}

const notEvents = new Set<Body["type"]>(["created", "budget", "planned", "value", "labels", "files"]);

export function isEvent(body: Body): body is EventBody {
  return !notEvents.has(body.type);
}

/** A key as users see it: `loop/[3]/draft/@try[1]/turn[2]` is `loop[3]/draft/turn[2]`. */
export function pathOf(key: string): string {
  return key.replace(/(^|\/)@[^/]*/g, "").replaceAll("/[", "[");
}

/** The key directly above this one. */
export function parentKey(key: string): string {
  return key.slice(0, Math.max(0, key.lastIndexOf("/")));
}

/** A step's id as one name in a key. */
export function nameOf(stepId: string): string {
  return stepId.replace(/[%/@[\]]/g, encodeURIComponent);
}

export function toEvent(runId: string, { key, seq, time, body }: JournalRecord): RunEvent | undefined {
  if (!isEvent(body)) return undefined;
  const path = pathOf(key);
  const envelope = { type: body.type, runId, ...(seq && { seq }), time: new Date(time).toISOString() };
  return Object.assign(envelope, body, path ? { path } : undefined) as RunEvent;
}
