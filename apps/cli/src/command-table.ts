import type { Flag, FlagName } from "./flags.ts";
import type { Invocation } from "./invocation.ts";

export interface Command {
  /** `<required>`, `[optional]`, and `...` after one that repeats. The parser checks the count against this. */
  args?: string;
  help: string;
  flags?: FlagName[];
  /** Those of its flags that take another kind of value here. */
  redefines?: Partial<Record<FlagName, Flag>>;
  /** With no configuration, its project is the repository's root and not the working folder. */
  wholeRepository?: true;
  /** The module's default export runs the command. It returns the exit code, or nothing for 0. */
  load(): Promise<{ default(invocation: Invocation): Promise<number> | Promise<void> }>;
}

/** The flags of every command that can start or resume a run. */
const attemptFlags: FlagName[] = ["policy", "compute", "max-total-tokens", "max-cost-usd", "max-duration"];

/** The flags of every command that starts an Expert or a manifest. */
const startFlags: FlagName[] = [
  "run-id",
  "runtime",
  "model",
  "experts",
  "continue",
  "attach",
  "dry-run",
  "worktree",
  "detach",
];

/** Every command, in the order of `--help`. A name may be two words. */
export const commands: Record<string, Command> = {
  init: {
    args: "[folder]",
    help: "Write a starter agent, policy and configuration",
    flags: ["mcp"],
    load: () => import("./commands/init.ts"),
  },
  ask: {
    args: "[text]",
    help: "Give the coder a task in this repository. Piped input is added to the text",
    flags: [...startFlags, "stdin", ...attemptFlags],
    wholeRepository: true,
    load: () => import("./commands/ask.ts"),
  },
  chat: {
    args: "[expert]",
    help: "Hold a conversation with the coder, or with another Expert",
    flags: ["runtime", "model", "experts", "continue", "worktree", ...attemptFlags],
    wholeRepository: true,
    load: () => import("./commands/chat.ts"),
  },
  compare: {
    args: "[text]",
    help: "Give the coder one task on several runtimes at once, each in a worktree",
    flags: ["runtime", "check", "model", "experts", "stdin", ...attemptFlags],
    redefines: {
      runtime: { value: "A,B", help: "Two or more runtimes, such as claude-code,codex" },
      check: { value: "COMMAND", help: "Run this in each worktree afterwards, and show its exit code" },
    },
    wholeRepository: true,
    load: () => import("./commands/compare.ts"),
  },
  run: {
    args: "<manifest|expert> [question]",
    help: "Run a manifest, or ask an Expert a question",
    flags: ["var", "vars", ...startFlags, ...attemptFlags],
    load: () => import("./commands/run.ts"),
  },
  resume: {
    args: "[run]",
    help: "Go on with a run that suspended, failed or lost its process",
    flags: ["in-doubt", "all", "concurrency", "runtime", "model", ...attemptFlags],
    load: () => import("./commands/resume.ts"),
  },
  send: {
    args: "<run> <text>",
    help: "Give a running or suspended run a message, which its model reads at its next turn",
    flags: ["attach", "id", "by"],
    load: () => import("./commands/send.ts"),
  },
  approvals: {
    args: "[run]",
    help: "List pending approvals, oldest first",
    load: () => import("./commands/approvals.ts"),
  },
  approve: {
    args: "<id>...",
    help: "Approve, or answer a question",
    flags: ["note", "by", "response", "always", "prefix", "resume", ...attemptFlags],
    load: () => import("./commands/approve.ts"),
  },
  deny: {
    args: "<id>...",
    help: "Refuse an approval",
    flags: ["note", "by", "resume", ...attemptFlags],
    load: () => import("./commands/deny.ts"),
  },
  signal: {
    args: "<run> <name> [json]",
    help: "Give a run a signal, which is kept until the run waits for it",
    flags: ["id", "by", "resume", ...attemptFlags],
    load: () => import("./commands/signal.ts"),
  },
  grants: {
    help: "List what answers of --always have granted",
    load: () => import("./commands/grants.ts"),
  },
  "grants revoke": {
    args: "<id>",
    help: "Take a grant back",
    load: () => import("./commands/grants-revoke.ts"),
  },
  quotas: {
    help: "Show what is used of each quota",
    load: () => import("./commands/quotas.ts"),
  },
  login: {
    args: "<connection>",
    help: "Sign in to an MCP server, in a browser",
    flags: ["no-browser"],
    load: () => import("./commands/login.ts"),
  },
  logout: {
    args: "<connection>",
    help: "Forget the sign-in to an MCP server",
    load: () => import("./commands/logout.ts"),
  },
  cancel: {
    args: "<run>",
    help: "Stop a run for good, from any process",
    flags: ["by"],
    load: () => import("./commands/cancel.ts"),
  },
  runs: {
    help: "List runs, newest first",
    flags: ["status", "limit"],
    load: () => import("./commands/runs.ts"),
  },
  "runs prune": {
    help: "Remove old finished runs and their files",
    flags: ["older-than"],
    load: () => import("./commands/runs-prune.ts"),
  },
  erase: {
    args: "<tenant>",
    help: "Remove all that a tenant has, for good",
    flags: ["confirm"],
    load: () => import("./commands/erase.ts"),
  },
  show: {
    args: "<run>",
    help: "Show a run's status and output",
    load: () => import("./commands/show.ts"),
  },
  conversation: {
    args: "<run>",
    help: "Print what was said in a run, and in those that it continues",
    load: () => import("./commands/conversation.ts"),
  },
  events: {
    args: "<run>",
    help: "Print a run's recorded events",
    flags: ["after", "follow"],
    load: () => import("./commands/events.ts"),
  },
  trace: {
    args: "<run>",
    help: "Show every call with its decision, approval and result",
    load: () => import("./commands/trace.ts"),
  },
  changes: {
    args: "<run>",
    help: "List the files that each call changed, and what is undone or applied",
    load: () => import("./commands/changes.ts"),
  },
  diff: {
    args: "<run>",
    help: "Print what a run changed in files, as a patch",
    flags: ["stat", "call", "from"],
    load: () => import("./commands/diff.ts"),
  },
  undo: {
    args: "<run>",
    help: "Take back a run's changes to files, and keep later edits",
    flags: ["to", "redo", "yes", "dry-run"],
    load: () => import("./commands/undo.ts"),
  },
  apply: {
    args: "<run>",
    help: "Merge a run's worktree into your files, or make a branch of it",
    flags: ["branch", "from", "dry-run"],
    load: () => import("./commands/apply.ts"),
  },
  artifacts: {
    args: "<run> [name]",
    help: "List a run's files, print one, or save them in a folder",
    flags: ["out"],
    load: () => import("./commands/artifacts.ts"),
  },
  export: {
    args: "<run>",
    help: "Write a whole run as one file",
    flags: ["out"],
    load: () => import("./commands/export.ts"),
  },
  import: {
    args: "<file>",
    help: "Add an exported run to this store",
    load: () => import("./commands/import.ts"),
  },
  replay: {
    args: "<run|file>",
    help: "Run again from the record, with no live call, and show the first difference",
    flags: ["manifest", "policy", "experts"],
    load: () => import("./commands/replay.ts"),
  },
  fork: {
    args: "<run>",
    help: "Start a new run that keeps the results before a step",
    flags: ["from", "manifest", "var", "vars", "run-id", "runtime", "model", "experts", ...attemptFlags],
    load: () => import("./commands/fork.ts"),
  },
  validate: {
    args: "<file>...",
    help: "Check manifests, Experts, policies and configurations",
    flags: ["experts", "policy"],
    load: () => import("./commands/validate.ts"),
  },
  plan: {
    args: "<manifest>",
    help: "Show which steps wait for which",
    flags: ["format", "experts", "policy", "label"],
    load: () => import("./commands/plan.ts"),
  },
  list: {
    help: "List Experts",
    flags: ["runtime", "experts"],
    load: () => import("./commands/list.ts"),
  },
  copy: {
    args: "<expert>",
    help: "Write the built-in Expert coder into the project, to change it there",
    wholeRepository: true,
    load: () => import("./commands/copy.ts"),
  },
  "policy check": {
    args: "<tool> [json]",
    help: "Print the decision that a call would get, and run nothing",
    flags: ["policy", "label"],
    load: () => import("./commands/policy-check.ts"),
  },
  "policy suggest": {
    args: "[run]...",
    help: "Print rules that would have spared the asks that people approved",
    flags: ["policy"],
    load: () => import("./commands/policy-suggest.ts"),
  },
  "policy compile": {
    help: "Write a harness's own settings from the policy",
    flags: ["target", "out", "check", "policy"],
    load: () => import("./commands/policy-compile.ts"),
  },
  sdk: {
    help: "Print the types of the code-mode SDK",
    flags: ["policy"],
    load: () => import("./commands/sdk.ts"),
  },
  serve: {
    help: "Serve the inspector and the HTTP API",
    flags: ["port", "by", "policy", "experts", "compute"],
    load: () => import("./commands/serve.ts"),
  },
  daemon: {
    help: "Serve, and also wake due runs, fire triggers and send notifications",
    flags: ["port", "hooks-port", "hooks-address", "concurrency", "by", "policy", "experts", "compute"],
    load: () => import("./commands/daemon.ts"),
  },
  triggers: {
    help: "List the triggers, with their last and next firings",
    flags: [],
    load: () => import("./commands/triggers.ts"),
  },
  mcp: {
    help: "Serve the governed tools over MCP, as one run",
    flags: ["http", "port", "run-id", "in-doubt", "policy"],
    load: () => import("./commands/mcp.ts"),
  },
  acp: {
    args: "[expert]",
    help: "Serve the coder, or another Expert, to an editor over the Agent Client Protocol",
    flags: ["runtime", "model", "experts", "worktree", ...attemptFlags],
    load: () => import("./commands/acp.ts"),
  },
  worker: {
    help: "Take runs from Temporal until stopped",
    flags: ["concurrency", "stdio", "policy", "experts", "compute"],
    load: () => import("./commands/worker.ts"),
  },
  doctor: {
    help: "Show what is installed, usable and missing",
    flags: ["live", "timeout", "policy"],
    load: () => import("./commands/doctor.ts"),
  },
};
