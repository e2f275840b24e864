import type {
  AgentPrincipal,
  ConnectionBinding,
  Decision,
  Label,
  Permission,
  ProposedCall,
  Store,
  Tool,
} from "@reins/core";
import type { FileBody, FileCall } from "../journal/file-records.ts";
import type { Definition, EventBody, PlaceFacts } from "../journal/record.ts";
import type { Secrets } from "../journal/secrets.ts";
import type { Entry } from "../journal/tree.ts";

/** Whose MCP sessions the tools are to use. */
export interface Caller {
  principal: AgentPrincipal;
  /** The sessions stay open until this resolves. Without it, the tools are only to be looked at. */
  ended?: Promise<void>;
}

export interface ToolRequest {
  caller: Caller;
  /** Names and patterns. A plain name that no tool has is an error. */
  names: string[];
  /** The bindings of the manifest, then of each manifest above it. All of them narrow. */
  connections: ConnectionBinding[][];
  /** What the task takes away afterwards, so that a name which no server has can be reported. */
  disallowed?: string[];
  /** Searches and commands are kept from the paths that these deny. */
  permissions?: Permission[];
  warn(message: string): void;
}

export interface InstructionsRequest {
  principal: AgentPrincipal;
  stepId?: string;
  expert?: string;
  /** Whether the task gets the workspace's instruction file. */
  project: boolean;
  permissions?: Permission[];
  /** Is told the absolute path of each file that the instructions may come from. */
  reading?(path: string): void;
  warn(message: string): void;
}

export interface PlaceRequest extends Pick<InstructionsRequest, "principal" | "permissions"> {
  /** The task's built-in tools. */
  tools: string[];
}

export interface FolderRequest extends Pick<InstructionsRequest, "principal" | "permissions" | "reading" | "warn"> {
  /** Absolute. */
  paths: string[];
  /** `folder` is relative to the workspace. */
  wants(folder: string): boolean;
}

/** The files and folders that something can read and write, from the top of the workspace, which is "". */
export interface Reach {
  reads: string[];
  writes: string[];
  /** No sandbox holds it to a rule's `readOnly`. */
  isUnconfined?: boolean;
  /** What it can read of the policy's `privatePaths`, in words for a person. */
  privatePaths: string[];
}

/** What the policy's `labels` mean in one folder. */
export interface FolderLabels {
  hasPrivatePaths: boolean;
  reachOf(call: ProposedCall): Promise<Reach>;
  /** For files that are put before a model without a call. The paths are absolute. */
  reachOfFiles(paths: string[]): Promise<Reach>;
  /** The labels that the tool puts on its result, whatever it reads. */
  resultOf(call: ProposedCall, decision: Decision): Promise<Label[]>;
}

/** A folder that work happens in, with everything that depends on which folder it is. Each frame has one. */
export interface Workspace {
  /** The folders against which paths are judged. A replay has none. */
  place?: { workspace: string; home: string };
  tools(request: ToolRequest): Promise<Tool[]>;
  /** Never rejects. */
  authorize(call: ProposedCall): Promise<Decision>;
  /** The host's instructions, and then the workspace's. */
  instructions(request: InstructionsRequest): Promise<string[]>;
  /** What a task is told of this folder. A replay has none. Never rejects over git. */
  describe?(request: PlaceRequest): Promise<PlaceFacts>;
  /** The instructions of the folders on the way to some paths. Never rejects. */
  folderInstructions(request: FolderRequest): Promise<{ folder: string; text: string }[]>;
  /** Present if the policy has `labels`. A replay has none. */
  labels?: FolderLabels;
  /** True if this is a private copy, whose place on disk differs from one machine to the next. */
  isWorktree?: boolean;
  /** Present if the changes of calls are recorded here. */
  tracker?: ChangeTracker;
  /** Makes, or finds again, the private copy that belongs to the sub-run or pass at `key`. */
  worktree(key: string): Promise<Workspace>;
}

export interface TrackedCall {
  key: string;
  ids: FileCall;
  call: ProposedCall;
  decision: Decision;
  signal: AbortSignal;
  /** The time by which the call will have been ended. */
  until: number;
  /** Whether the call was cut short by something that a resume will take up. */
  isInterrupted(): boolean;
}

/** Records what the calls in one workspace do to its files. */
export interface ChangeTracker {
  /** Runs a call that can write. `work` records the call's intent before its first `await`. */
  track<Value>(call: TrackedCall, work: () => Promise<Value>): Promise<Value>;
  /** Whether the latest try at the call with this key was cut short and taken back whole, so that it can run again. */
  wasRolledBack(key: string): boolean;
}

/** What the host needs of an attempt's journal to record its files. */
export interface FileLog {
  runId: string;
  definition: Definition;
  store: Store;
  secrets: Secrets;
  /** Those of earlier attempts and of this one, oldest first. */
  records: Entry<FileBody>[];
  append(key: string, body: FileBody | EventBody): void;
  /** Stores the content with the next record, and gives its hash. */
  addBlob(content: Uint8Array): string;
  /** Says something once for the whole run. */
  notice(level: "info" | "warning", message: string): void;
  flush(): Promise<void>;
  /** Stops the run with an error that no step handles. A resume takes it up again. */
  fatal(error: unknown): never;
}
