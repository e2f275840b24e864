// Every flag of every command. `command-table.ts` says which command takes which.

export interface Flag {
  help: string;
  /** The placeholder for the flag's value in help. A flag without one is a boolean switch. */
  value?: string;
  /** Whether the flag may be repeated. */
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
  attach: { value: "FILE", multiple: true, help: "Add an image, a PDF or a text file to the message; repeatable" },
  id: { value: "ID", help: "Name the message or the signal, so that sending it again adds nothing" },
  "dry-run": { help: "Report each write without making it. Reads still run" },
  worktree: { help: "Work in a private copy of the workspace, which apply merges afterwards" },
  detach: { help: "Print the run's id and return, while the run goes on" },
  stdin: { help: "Wait for piped input, however long it takes to begin" },
  concurrency: { value: "N", help: "Runs at once" },
  stdio: { help: "Do one run for the client on standard input and output" },
  "max-total-tokens": { value: "N", help: "Suspend the run at this many tokens" },
  "max-cost-usd": { value: "DOLLARS", help: "Suspend the run at this cost" },
  "max-duration": { value: "DURATION", help: "Suspend the run after this much working time, such as 10m" },
  "in-doubt": { value: "retry|skip|fail", help: "The answer for calls that a crash left in doubt" },
  manifest: { value: "FILE", help: "Use this manifest in place of the one that the run pinned" },
  from: { value: "STEP", help: "For fork, the first top-level step to run again; otherwise the path of one worktree" },
  all: { help: "Take up every run that was abandoned, has its answers or is due" },

  stat: { help: "Print each file's count of lines in place of the patch" },
  call: { value: "CALL", help: "Only this call, by its id or path" },
  to: { value: "CALL", help: "Only what came after this call, by its id or path" },
  redo: { help: "Take back the latest undo" },
  confirm: { help: "Go ahead, though it cannot be undone" },
  yes: { short: "y", help: "Do not ask about files that changed during a command" },
  branch: { value: "NAME", help: "Make this git branch, and change no file" },

  note: { value: "TEXT", help: "Recorded with the answer" },
  by: { value: "NAME", help: "Who answers; by default your user name" },
  response: { value: "VALUE", help: "The answer to a question, as JSON or plain text" },
  always: { help: "Also grant such calls from now on, in this project" },
  prefix: { value: "WORDS", help: "With --always, grant every command that starts with these words" },
  resume: { help: "Go on with the run afterwards" },

  status: { value: "STATUS", multiple: true, help: "running, suspended, completed, failed or cancelled; repeatable" },
  limit: { value: "N", help: "List at most this many" },
  "older-than": { value: "DURATION", help: "How long ago they last changed, such as 30d" },
  after: { value: "SEQ", help: "Start after this event" },
  follow: { short: "f", help: "Go on until the run stops" },
  format: { value: "text|mermaid", help: "How to show the graph" },
  label: { value: "LABEL", multiple: true, help: "untrusted or private; for plan, VARIABLE=LABEL; repeatable" },
  target: { value: "RUNTIME", help: "The harness to write settings for" },
  out: { value: "PATH", short: "o", help: "Where to write" },
  check: { help: "Write nothing, and exit 1 if a file would change" },
  port: { value: "N", help: "The port on 127.0.0.1; 0 takes any that is free" },
  "hooks-port": { value: "N", help: "Also receive webhooks on this port, which serves nothing else" },
  "hooks-address": { value: "IP", help: "Where that port listens; 127.0.0.1 by default" },
  mcp: { value: "NAME", multiple: true, help: "Enable this server of .mcp.json; repeatable" },
  "no-browser": { help: "Only print the address of the sign-in page" },
  http: { help: "Serve over HTTP on 127.0.0.1, with a token" },
  live: { help: "Also make one small real call with a tool to each configured model and harness" },
  timeout: { value: "DURATION", help: "How long a live check may take; 1m by default" },
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof flags;
type SingleValueOf<Definition> = Definition extends { value: string } ? string : boolean;
type ValueOf<Definition> = Definition extends { multiple: true } ? string[] : SingleValueOf<Definition>;

/** The flags given on a command line, by name. */
export type Flags = { [Name in Exclude<FlagName, "check">]?: ValueOf<(typeof flags)[Name]> } & {
  /** A switch for `policy compile`, and a command for `compare`. */
  check?: boolean | string;
};

/** The flags that every command takes. */
export const commonFlags: FlagName[] = ["config", "json", "help"];
