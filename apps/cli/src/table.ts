import type { Host } from "@reins/host";

export interface Flag {
  help: string;
  /** How help shows its value. A flag without one is a switch. */
  value?: string;
  multiple?: true;
  short?: string;
}

export const flags = {
  config: { value: "FILE", help: "The host configuration; by default reins.config.yaml or reins.config.ts" },
  json: { help: "Print JSON, and nothing else, on standard output" },
  help: { short: "h", help: "Show help" },
  version: { short: "v", help: "Show the version" },

  var: { value: "KEY=VALUE", multiple: true, help: "Set a variable, parsed by its type; repeatable" },
  vars: { value: "FILE", help: "Read variables from a YAML, JSON or TOML file" },
  "run-id": { value: "ID", help: "Name the run. An id in use is refused, except that mcp goes on with its own" },
  runtime: { value: "NAME", help: "native, claude-code, codex, gemini, cursor, or scope/name" },
  model: { value: "MODEL", help: "provider/model or a profile's name, for every task" },
  policy: { value: "FILE", help: "Use this policy in place of the host's" },
  compute: { value: "NAME", help: "Where the run executes: inline, process, temporal or modal" },
  experts: { value: "FILE", help: "Look for Experts in this file" },
  continue: { value: "RUN", help: "Go on from that run's conversation" },
  "dry-run": { help: "Let reads run, and report each write without making it" },
  detach: { help: "Print the run's id and return, while the run goes on" },
  concurrency: { value: "N", help: "Runs at once" },
  stdio: { help: "Do one run for the client on standard input and output" },
  "max-total-tokens": { value: "N", help: "Suspend the run at this many tokens" },
  "max-cost-usd": { value: "DOLLARS", help: "Suspend the run at this cost" },
  "max-duration": { value: "DURATION", help: "Suspend the run after this much working time, such as 10m" },
  "in-doubt": { value: "retry|skip|fail", help: "The answer for calls that a crash left in doubt" },
  manifest: { value: "FILE", help: "Use this manifest in place of the one that the run pinned" },
  from: { value: "STEP", help: "The first top-level step to run again" },
  all: { help: "Take up every run that was abandoned or has its answers" },

  note: { value: "TEXT", help: "Recorded with the answer" },
  by: { value: "NAME", help: "Who answers; by default your user name" },
  response: { value: "VALUE", help: "The answer to a question, as JSON or plain text" },
  resume: { help: "Go on with the run afterwards" },

  status: { value: "STATUS", multiple: true, help: "running, suspended, completed, failed or cancelled; repeatable" },
  limit: { value: "N", help: "List at most this many" },
  "older-than": { value: "DURATION", help: "How long ago they last changed, such as 30d" },
  after: { value: "SEQ", help: "Start after this event" },
  follow: { short: "f", help: "Go on until the run stops" },
  format: { value: "text|mermaid", help: "How to show the graph" },
  target: { value: "RUNTIME", help: "The harness to write settings for" },
  out: { value: "PATH", short: "o", help: "Where to write" },
  check: { help: "Write nothing, and exit 1 if a file would change" },
  port: { value: "N", help: "The port on 127.0.0.1; 0 takes any that is free" },
  http: { help: "Serve over HTTP on 127.0.0.1, with a token" },
  live: { help: "Also make one small real call with a tool to each configured model and harness" },
  timeout: { value: "DURATION", help: "How long a live check may take; 1m by default" },
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof flags;
type ValueOf<F> = F extends { multiple: true } ? string[] : F extends { value: string } ? string : boolean;
export type Flags = { [Name in FlagName]?: ValueOf<(typeof flags)[Name]> };

export interface Invocation {
  /** As many as the command's `args` allow. */
  args: string[];
  flags: Flags;
  /** Opens the host on first use. It is closed when the command returns. */
  host(): Promise<Host>;
}

export interface Command {
  /** `<required>`, `[optional]`, and `...` after one that repeats. The parser counts by this. */
  args?: string;
  help: string;
  flags?: FlagName[];
  /** The module's default export runs the command. It gives the exit code, or nothing for 0. */
  load(): Promise<{ default(invocation: Invocation): Promise<number> | Promise<void> }>;
}

export const commonFlags: FlagName[] = ["config", "json", "help"];
const attemptFlags: FlagName[] = ["policy", "compute", "max-total-tokens", "max-cost-usd", "max-duration"];

/** Every command, in the order of `--help`. A name may be two words. */
export const commands: Record<string, Command> = {
  init: {
    args: "[folder]",
    help: "Write a starter agent, policy and configuration",
    load: () => import("./commands/init.ts"),
  },
  run: {
    args: "<manifest|expert> [question]",
    help: "Run a manifest, or ask an Expert a question",
    flags: ["var", "vars", "run-id", "runtime", "model", "experts", "continue", "dry-run", "detach", ...attemptFlags],
    load: () => import("./commands/run.ts"),
  },
  resume: {
    args: "[run]",
    help: "Go on with a run that suspended, failed or lost its process",
    flags: ["in-doubt", "all", ...attemptFlags],
    load: () => import("./commands/resume.ts"),
  },
  approvals: {
    args: "[run]",
    help: "List pending approvals, oldest first",
    load: () => import("./commands/approvals.ts"),
  },
  approve: {
    args: "<id>...",
    help: "Approve, or answer a question",
    flags: ["note", "by", "response", "resume", ...attemptFlags],
    load: () => import("./commands/approve.ts"),
  },
  deny: {
    args: "<id>...",
    help: "Refuse an approval",
    flags: ["note", "by", "resume", ...attemptFlags],
    load: () => import("./commands/deny.ts"),
  },
  cancel: {
    args: "<run>",
    help: "Stop a run for good, from any process",
    flags: ["by"],
    load: () => import("./commands/cancel.ts"),
  },
  runs: { help: "List runs, newest first", flags: ["status", "limit"], load: () => import("./commands/runs.ts") },
  "runs prune": {
    help: "Remove old finished runs and their files",
    flags: ["older-than"],
    load: () => import("./commands/runs-prune.ts"),
  },
  show: { args: "<run>", help: "Show a run's status and output", load: () => import("./commands/show.ts") },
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
  import: { args: "<file>", help: "Add an exported run to this store", load: () => import("./commands/import.ts") },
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
    flags: ["format", "experts"],
    load: () => import("./commands/plan.ts"),
  },
  list: { help: "List Experts", flags: ["runtime", "experts"], load: () => import("./commands/list.ts") },
  "policy check": {
    args: "<tool> [json]",
    help: "Print the decision that a call would get, and run nothing",
    flags: ["policy"],
    load: () => import("./commands/policy-check.ts"),
  },
  "policy compile": {
    help: "Write a harness's own settings from the policy",
    flags: ["target", "out", "check", "policy"],
    load: () => import("./commands/policy-compile.ts"),
  },
  sdk: { help: "Print the types of the code-mode SDK", flags: ["policy"], load: () => import("./commands/sdk.ts") },
  serve: {
    help: "Serve the inspector and the HTTP API",
    flags: ["port", "by", "policy", "experts", "compute"],
    load: () => import("./commands/serve.ts"),
  },
  mcp: {
    help: "Serve the governed tools over MCP, as one run",
    flags: ["http", "port", "run-id", "in-doubt", "policy"],
    load: () => import("./commands/mcp.ts"),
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
