import type { Problem } from "../error.ts";

/** What an agent may touch on this machine. All paths are absolute, with symlinks resolved. */
export interface Confinement {
  workspace: string;
  /** Where `~` points in `protectedPaths`. */
  home: string;
  writable: boolean;
  network: boolean;
  /** The policy's patterns: neither read nor written. */
  protectedPaths: string[];
  /** The host's own files and folders: never written, whether or not they exist. */
  readOnlyPaths: string[];
  /** The store's files and folders: neither read nor written, whether or not they exist. */
  hiddenPaths: string[];
}

export interface SandboxFile {
  /** Relative, with forward slashes. */
  name: string;
  content: Uint8Array;
}

export interface ExecRequest {
  argv: string[];
  /** The whole environment. The sandbox adds only what it needs itself, such as `PATH` and `HOME` if absent. */
  env: Record<string, string>;
  confinement: Confinement;
  /**
   * Run in a fresh private folder instead of the workspace, which is then out of reach. The folder holds these files
   * and an empty `output/`, whose regular files come back in the result.
   */
  scratch?: { files: SandboxFile[]; maxFiles: number; maxBytes: number };
  /** That of a `code` step, for a sandbox that has an image for each. */
  language?: "python" | "node" | "bash";
  timeoutMs: number;
  /** For each of the two streams. */
  maxOutputBytes: number;
  memoryBytes?: number;
  /** Tells the operator, who may never see the result. */
  warn?(message: string): void;
  signal: AbortSignal;
}

export interface ExecResult {
  /** 128 plus the signal's number, if a signal ended it. */
  exitCode: number;
  stdout: string;
  stderr: string;
  /** Why the sandbox ended it. */
  stopped?: "timeout" | "aborted" | "memory";
  truncated?: boolean;
  /** Standard output is not UTF-8, so `stdout` has U+FFFD for the bytes that could not be read. */
  notUtf8?: boolean;
  files?: SandboxFile[];
  /** What the model must be told besides the output, in whole sentences. */
  notes?: string[];
}

/** Confines a process. Standard input is closed, and no descendant outlives the call or the host. */
export interface Sandbox {
  name: string;
  /** Why it cannot be used here, if it cannot. */
  check(): Promise<Problem[]>;
  /** Rejects with `SANDBOX_UNAVAILABLE` rather than run anything unconfined. */
  exec(request: ExecRequest): Promise<ExecResult>;
  /** A command line that starts a long-lived program confined, with its standard streams passed through. */
  wrap?(argv: string[], confinement: Confinement): Promise<{ argv: string[]; dispose(): Promise<void> }>;
  close?(): Promise<void>;
}
