import type { Problem } from "../error.ts";
import type { HostDecision } from "../schemas/authority.ts";

/** What an agent may touch on this machine. All paths are absolute, with symlinks resolved. */
export interface Confinement {
  workspace: string;
  /** Where `~` points in `protectedPaths`. */
  home: string;
  writable: boolean;
  network: boolean;
  /** Narrows `network` to these hosts. A sandbox is then given `network: false`, and a `proxy`. */
  allowedHosts?: string[];
  /** The policy's patterns: neither read nor written. */
  protectedPaths: string[];
  /** The host's own files and folders: never written, whether or not they exist. */
  readOnlyPaths: string[];
  /** The store's files and folders: neither read nor written, whether or not they exist. */
  hiddenPaths: string[];
  /** Set if the workspace is in a private copy of the user's files. Only a sandbox that `confinesWorktrees` gets it. */
  worktree?: WorktreeConfinement;
  /** Set if git keeps the workspace's data outside it. Only a sandbox that `confinesWorktrees` gets it. */
  repository?: OuterRepository;
}

/** A private copy of the user's files. `protectedPaths` close the same places in it as in the user's tree. */
export interface WorktreeConfinement {
  /** The top of the copy. The workspace is this folder or one below it, and the rest is read-only. */
  root: string;
  /** The user's folder that `root` is a copy of. A command sees nothing of it but what the members below name. */
  sourceRoot: string;
  /** Folders that hold other worktrees and this one's private files. Only `root` shows in them. */
  hiddenFolders: string[];
  /** Folders that commands can read, even in `sourceRoot`: the objects that the copy's repository shares. */
  readOnlyFolders: string[];
  borrowed: BorrowedFolder[];
}

/** An ignored folder, such as `node_modules`, that is not copied. Commands find it in the copy, and never change it. */
export interface BorrowedFolder {
  /** The user's folder. */
  source: string;
  /** The empty folder in the copy where it appears. */
  target: string;
  /** An overlay's upper layer, which keeps what commands write in `target`. */
  upper: string;
  /** The overlay's work folder. */
  work: string;
}

/**
 * The repository of a workspace that is a sub-folder, a linked worktree or a submodule. A command that may write the
 * workspace may also write git's objects, refs and index, but not its hooks or settings.
 */
export interface OuterRepository {
  /** The top of the working tree: the workspace, or a folder above it. */
  root: string;
  /** Holds this working tree's `HEAD` and index. */
  gitFolder: string;
  /** Holds the objects and refs. It differs from `gitFolder` only for a linked worktree. */
  commonFolder: string;
}

export interface SandboxFile {
  /** Relative, with forward slashes. */
  name: string;
  content: Uint8Array;
}

/** An HTTP proxy in the host, for one command that has no other way out. The sandbox points the command at it. */
export interface SandboxProxy {
  /** The path of its Unix socket. */
  socket: string;
  /** A PEM file of all the authorities that the command must trust. Present if the proxy opens any host's TLS. */
  certificates?: string;
  /** Added to the command's environment. It holds no secret. */
  env: Record<string, string>;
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
  /** Only a sandbox that `supportsProxy` gets it. */
  proxy?: SandboxProxy;
  /** For the host's proxy, which reports each host that it judges. A sandbox ignores it. */
  recordConnection?(decision: HostDecision): Promise<void>;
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
  /**
   * Whether it enforces a confinement's `worktree` and `repository`. With it, a command in a worktree that has no
   * network changes nothing outside the copy and its layers. Without it, such commands are refused.
   */
  confinesWorktrees?: boolean;
  /** Whether it can make a `proxy` a command's only way out. Without it, `network.allow` refuses commands. */
  supportsProxy?: boolean;
  /** Why it cannot be used here, if it cannot. */
  check(): Promise<Problem[]>;
  /** Rejects with `SANDBOX_UNAVAILABLE` rather than run anything unconfined. */
  exec(request: ExecRequest): Promise<ExecResult>;
  /** A command line that starts a long-lived program confined, with its standard streams passed through. */
  wrap?(
    argv: string[],
    confinement: Confinement,
    proxy?: SandboxProxy,
  ): Promise<{ argv: string[]; dispose(): Promise<void> }>;
  close?(): Promise<void>;
}
