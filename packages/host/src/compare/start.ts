// Starts the coder's task on several runtimes at once, each as an ordinary run in a worktree.

import { randomBytes } from "node:crypto";
import {
  type AgentPrincipal,
  type ErrorInfo,
  messageOf,
  type Problem,
  ReinsError,
  runtimeNameSchema,
  type Step,
} from "@reins/core";
import { coderKey, type Definition } from "@reins/engine";
import { z } from "zod";
import type { CompareOptions, StartedComparison } from "../api/comparison.ts";
import type { Run, RunOptions } from "../api/run.ts";
import { coderRequest } from "../coder/ask.ts";
import { type Prepared, prepareExpert } from "../definitions/prepare.ts";
import { refuseUnknownOptions } from "../method-options.ts";
import { parseInput } from "../parse-input.ts";
import type { Parts } from "../setup/parts.ts";
import { withoutUndefined } from "../without-undefined.ts";
import { checkStepId, comparedRuns, type Member, type Members } from "./view.ts";

const optionsSchema = z.object({
  runtimes: z
    .array(runtimeNameSchema)
    .min(2, "Name at least two runtimes. For one, use ask with a worktree.")
    .refine((names) => new Set(names).size === names.length, "Name each runtime once."),
  check: z.string().regex(/\S/, "Give a command.").optional(),
});

export interface Starter extends Members {
  start(prepared: Prepared, options: RunOptions): Promise<Run>;
}

export async function compare(
  parts: Parts,
  starter: Starter,
  text: string,
  given: CompareOptions & { principal: AgentPrincipal },
): Promise<StartedComparison> {
  refuseUnknownOptions("compare", given, ["runtimes", "check", "input", "model", "principal", "budget", "ask"]);
  const { runtimes: _runtimes, check: _check, ...options } = given;
  const { runtimes, check } = parseInput(
    optionsSchema,
    withoutUndefined({ runtimes: given.runtimes, check: given.check }),
  );

  const request = await coderRequest(parts, text, { ...options, runtime: runtimes[0] });
  const after = check === undefined ? undefined : { step: checkStep(parts), variables: { check } };
  function prepare(runtime: string): Promise<Prepared> {
    const runOptions = { ...request.options, runtime, worktree: true, execution: { mode: "sequential" as const } };
    return prepareExpert(parts, coderKey, request.query, runOptions, { command: request.command, after });
  }

  // A runtime that is not installed or logged out is a row of the result. If none can start, it is the command's error.
  const outcomes = await Promise.allSettled(runtimes.map(prepare));
  const [first] = outcomes;
  if (first?.status === "rejected" && outcomes.every(({ status }) => status === "rejected")) throw first.reason;

  const id = `comparison_${randomBytes(8).toString("hex")}`;
  const members = outcomes.map((outcome, index): Member => {
    const runtime = String(runtimes[index]);
    if (outcome.status === "fulfilled") return { runtime, runId: outcome.value.id };
    return { runtime, error: describe(outcome.reason) };
  });
  const comparison: Definition["comparison"] = { id, members };

  const runs: StartedComparison["runs"] = [];
  const warnings = new Map<string, Problem>(request.warnings?.map((warning) => [warning.message, warning]));
  try {
    for (const outcome of outcomes) {
      if (outcome.status === "rejected") continue;
      const { definition } = outcome.value;
      const run = await starter.start({ ...outcome.value, definition: { ...definition, comparison } }, options);
      runs.push({ ...run, runtime: String(definition.runtime) });
      for (const warning of run.warnings) warnings.set(warning.message, warning);
    }
  } catch (error) {
    // The caller gets no handle, so nothing may be left spending.
    await Promise.allSettled(runs.map((run) => run.cancel()));
    throw error;
  }

  return {
    id,
    runs,
    warnings: [...warnings.values()],
    async result() {
      await Promise.allSettled(runs.map((run) => run.result()));
      return comparedRuns(parts, starter, comparison);
    },
  };
}

/** The command is a variable, so it is never read as a template. A check that is denied leaves the work to be applied. */
function checkStep({ services }: Parts): Step {
  const input = { command: "{{ check }}", timeoutMs: services.limits.toolTimeoutMs };
  return { id: checkStepId, type: "tool", tool: "shell", input, onError: "continue" };
}

function describe(error: unknown): ErrorInfo {
  if (!ReinsError.is(error)) return { code: "RUN_FAILED", message: messageOf(error) };
  return withoutUndefined({ code: error.code, message: error.message, hint: error.hint }) as ErrorInfo;
}
