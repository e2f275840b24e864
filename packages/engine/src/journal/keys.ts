import type { Artifact } from "@reins/core";

/** Names of the form `@name[id]`, of which one key can have many below it. */
export interface KeyFamily {
  (id: string | number): string;
  /** What every name of the family starts with. */
  prefix: string;
}

function family(name: string): KeyFamily {
  const prefix = `@${name}[`;
  return Object.assign((id: string | number) => `${prefix}${id}]`, { prefix });
}

/** The engine's own names in journal keys. They are part of the stored format: add names, and never change one. */
export const keys = {
  // Below the run's root.
  /** The limits and folders of an attempt. */
  settings: family("settings"),
  /** Something that the host supplied, such as a list of tools. Recorded again lower down where it differs. */
  host: family("host"),
  /** A notice that is given once for the run. */
  notice: family("notice"),
  /** The approval to start a skill's server. */
  skill: family("skill"),
  /** How the requests to one model have had to be changed. */
  requestRepairs: family("request-repairs"),
  /** The project's `deny` and `ask` rules, as the run first found them. */
  permissions: "@permissions",
  /** The run has redacted a secret. */
  hidden: "@hidden",
  /** A word that was seen beside a redacted secret. */
  hiddenBeside: family("hidden"),
  /** A word that was seen beside a user's own "[redacted]". */
  literalBeside: family("literal"),
  /** A file in which the `redactResult` hook masked text. */
  masked: family("masked"),
  /** An artifact in which a secret was redacted. */
  redacted: family("redacted"),
  /** Below it are the operator's requests to go on with another runtime or model. */
  moves: "@moves",

  // Below a step.
  /** How one try failed. */
  failure: family("failure"),
  /** Whether the try after that failure starts from nothing. */
  afresh: family("afresh"),
  /** A try that started from nothing. */
  try: family("try"),
  /** An approval step's prompt. Only a replay uses it, to compare. */
  question: "@question",
  /** A webhook's request. */
  send: "@send",
  /** A code step's process. */
  exec: "@exec",
  /** A loop read its source with long numbers kept as text. */
  exact: "@exact",

  // Below a task.
  /** The task's set-up: runtime, instructions and tools. */
  task: "@task",
  /** The calls of the command file that the task started from. */
  command: "@command",
  /** The task was given a folder's instruction files. */
  folder: family("folder"),
  /** Another round, after an answer that could not be used, or that a person's message followed. */
  repair: family("repair"),
  /** Why that answer could not be used. */
  rejected: "@rejected",
  /** The runtime and model that the task began on, if they are not the definition's. */
  placed: "@placed",
  /** The task went to another runtime or model. */
  moved: family("moved"),
  /** Its work there. */
  leg: family("leg"),
  /** What a harness had said and done when the task left it. */
  handover: "@handover",
  /** One start of a harness. */
  start: family("start"),
  /** A harness's final answer. */
  answer: "@answer",
  /** A person's message, where it was read: below a turn, a harness's task or `afterAnswer`. */
  message: family("message"),
  /** The messages that came as the model gave its answer. */
  afterAnswer: "@after-answer",
  /** A turn's model call. */
  model: "@model",
  /** A value that a runtime worked out once. */
  once: family("once"),
  /** A runtime shortened its conversation. */
  compacted: "@compacted",
  /** The conversation after that, for a follow-up to go on from. */
  shortened: "@shortened",
  /** The model was warned that a call keeps failing. */
  repeated: "@repeated",

  // Below a call, or another effect.
  /** The tool and arguments that were asked for. */
  proposed: "@proposed",
  /** The labels that the caller held when it asked. */
  held: "@held",
  /** The labels that the call's result will have. */
  brought: family("brought"),
  decision: family("decision"),
  /** A question to a person, and the answer. */
  approval: family("approval"),
  /** A question that an MCP server asked during its call. */
  asked: family("asked"),
  /** A timer or a wait for a signal, of a step or of a program. */
  wait: "@wait",
  /** What a tool saved just before its change, for the intent at that position. */
  note: family("note"),
  /** The warning that an approval could not be bound to its preview. */
  unbound: "@unbound",
  /** A resumed harness has proposed a write that had already finished. */
  repeats: "@repeats",
  /** A program's start: its seed, clock and tools. */
  program: "@program",
  artifact: family("artifact"),
  /** An entry in a dry run's report. */
  planned: { changes: "@planned-changes", approvals: "@planned-approvals" },
} as const;

/** What the names of the recorded lists of tools start with. */
export const toolListPrefix = `${keys.host.prefix}tools:`;

/** What the names of the artifacts that hold whole tool results start with. */
export const cutResultsFolder = "@results/";

export function artifactKey({ name, id }: Artifact): string {
  return keys.artifact(`${encodeURIComponent(name)}:${id}`);
}
