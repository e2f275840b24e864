import {
  type Expert,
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

export function runtimeOfStep(
  step: PromptStep,
  expert: Expert | undefined,
  forRun: RuntimeName | undefined,
): RuntimeName {
  return step.runtime ?? forRun ?? expert?.runtime[0] ?? "native";
}

export function runtimeOfDelegate(delegate: Expert, parent: RuntimeName): RuntimeName {
  return worksOn(delegate, parent) ? parent : (delegate.runtime[0] ?? "native");
}

export function lowerEffort(granted: Reasoning, asked: Reasoning = granted): Reasoning {
  return reasoningSchema.options.indexOf(asked) < reasoningSchema.options.indexOf(granted) ? asked : granted;
}

/** The key of the Expert that works by the team's set-up: its skills, commands, nested instructions and permissions. */
export const coderKey = "coder";
