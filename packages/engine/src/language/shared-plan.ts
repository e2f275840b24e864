// A server runs the same few definitions again and again. Their runs share one copy of each, and one graph.
import type { ConditionLanguage, Expert, Manifest } from "@reins/core";
import { type Memo, textMemo } from "@reins/core/internal";
import { createPlanner } from "./graph.ts";
import type { Planner } from "./plan.ts";

/** A planner knows steps by their identity, so it serves only the manifest beside it. None of these may be changed. */
export interface SharedPlan {
  manifest: Manifest;
  experts: Record<string, Expert>;
  planner: Planner;
}

/** A schema is handed to models and runtimes as it is. What one does to it must not reach another tenant's run. */
const hasSchema = /"(input|output)Schema":/;

const plansByLanguage = new WeakMap<ConditionLanguage, Memo<SharedPlan>>();

export function sharedPlan(
  language: ConditionLanguage,
  { manifest, experts }: Omit<SharedPlan, "planner">,
  sequential: boolean,
): SharedPlan {
  const create = (): SharedPlan => ({ manifest, experts, planner: createPlanner(language, experts, sequential) });
  const json = JSON.stringify([manifest, experts, sequential]);
  if (hasSchema.test(json)) return create();
  const plans = plansByLanguage.get(language) ?? textMemo<SharedPlan>();
  plansByLanguage.set(language, plans);
  return plans(json, create);
}
