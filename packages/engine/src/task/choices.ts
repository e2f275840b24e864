import {
  type Expert,
  type Manifest,
  type ModelChoice,
  type PromptStep,
  type Reasoning,
  ReinsError,
  type RuntimeName,
  reasoningSchema,
} from "@reins/core";
import type { Definition } from "../journal/record.ts";

export function expertOf({ experts }: Pick<Definition, "experts">, reference: string): Expert {
  const expert = Object.hasOwn(experts, reference) ? experts[reference] : undefined;
  if (!expert) throw new ReinsError("INVALID_INPUT", `No Expert "${reference}" was pinned with this run.`);
  return expert;
}

export function worksOn(expert: Expert, runtime: string): boolean {
  return expert.anyRuntime === true || expert.runtime.some((name) => name === runtime);
}

/** Where a definition puts a task, before any move. */
interface Choice {
  runtime: RuntimeName;
  model: ModelChoice | undefined;
}

export function choiceOfStep(
  run: Pick<Definition, "runtime" | "model">,
  manifest: Manifest,
  step: PromptStep,
  expert: Expert | undefined,
): Choice {
  return {
    runtime: step.runtime ?? run.runtime ?? expert?.runtime[0] ?? "native",
    model: run.model ?? step.model ?? expert?.model ?? manifest.model,
  };
}

export function choiceOfDelegate(run: Pick<Definition, "model">, parent: Choice, delegate: Expert): Choice {
  return {
    runtime: worksOn(delegate, parent.runtime) ? parent.runtime : (delegate.runtime[0] ?? "native"),
    model: run.model ?? delegate.model ?? parent.model,
  };
}

export function lowerEffort(granted: Reasoning, asked: Reasoning = granted): Reasoning {
  return reasoningSchema.options.indexOf(asked) < reasoningSchema.options.indexOf(granted) ? asked : granted;
}

/** The key of the Expert that works by the team's set-up: its skills, commands, nested instructions and permissions. */
export const coderKey = "coder";
