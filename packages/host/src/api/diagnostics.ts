import type { Problem, Usage } from "@reins/core";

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
  /** The command or setting that mends it. */
  fix?: string;
  /** Present on a live check. One that could not start has no usage. */
  live?: { durationMs: number; usage?: Usage };
}

export interface DoctorOptions {
  /** Also makes one small real run with a tool on each configured model and harness. That costs tokens. */
  live?: boolean;
  /** For each live check. They run at once. A minute by default. */
  timeoutMs?: number;
}
