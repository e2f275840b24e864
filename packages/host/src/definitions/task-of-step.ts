import type { Expert, Manifest, ModelChoice, PromptStep, RuntimeName } from "@reins/core";
import { appliesTo, choiceOfStep, type Definition, modelAt, targetAfter } from "@reins/engine";

/** Where a prompt step of `manifest` would begin, after the moves that the operator has asked for. */
export function taskOfStep(
  definition: Pick<Definition, "experts" | "runtime" | "model" | "moves">,
  manifest: Manifest,
  step: PromptStep,
): { runtime: RuntimeName; model: ModelChoice | undefined; expert?: Expert } {
  const expert = step.expert === undefined ? undefined : definition.experts[step.expert];
  const written = { ...choiceOfStep(definition, manifest, step, expert), expert };
  const requests = (definition.moves ?? []).filter((request) => appliesTo(request, step.runtime));
  const target = targetAfter(written, { runtime: written.runtime }, requests);
  return { runtime: target.runtime, model: modelAt(written, target), expert };
}
