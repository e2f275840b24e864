import type { Json, Problem, Rule, Usage } from "@reins/core";

export interface Validation {
  file: string;
  /** Absent if the file could not be read far enough to tell. */
  kind?: "manifest" | "run-manifest" | "experts" | "policy" | "config" | "mcp";
  problems: Problem[];
}

export interface Diagnosis {
  /** `model`, `store`, `sandbox`, `runtime codex`… */
  name: string;
  /** Only a live check is ever `failed`. */
  status: "ok" | "warning" | "missing" | "failed";
  detail: string;
  /** The command or setting that fixes the problem. */
  fix?: string;
  /** Present on a live check. `usage` is absent if the check could not start. */
  live?: { durationMs: number; usage?: Usage };
}

export interface DoctorOptions {
  /** Also makes one small real run with a tool on each configured model and harness. That costs tokens. */
  live?: boolean;
  /** The time limit of each live check, a minute by default. The checks run concurrently. */
  timeoutMs?: number;
}

export interface PolicySuggestion {
  /** For the configuration's `rules`. The one that spares the most asks is first. */
  rules: Rule[];
  /** The approved calls that would still ask, each with the reason why it gets no rule. */
  leftOut: { runId: string; tool: string; input: Json; reason: string }[];
  /** Hosts that calls were refused, if `network.allow` is set. Nobody approved them: a model or a command chose each. */
  refusedHosts?: { host: string; calls: number }[];
  /** How many runs' refusals the rules were checked against. */
  runsChecked: number;
  warnings: Problem[];
}
