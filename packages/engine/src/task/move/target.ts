// Works out where a task runs, from what its definition says and what the operator has asked for since.
import { type Expert, type ModelChoice, type RuntimeName, tierSchema } from "@reins/core";
import type { Target } from "../../context/services.ts";
import type { MoveRequest } from "../../journal/record.ts";
import { worksOn } from "../choices.ts";

/** Where the definition puts a task. */
export interface AsWritten {
  runtime: RuntimeName;
  model: ModelChoice | undefined;
  expert?: Expert;
}

export function mayRunOn({ expert }: AsWritten, runtime: RuntimeName): boolean {
  return expert === undefined || worksOn(expert, runtime);
}

/** A tier means something on every runtime. A model's name may not, so it stays with the runtime that it was for. */
export function modelAt(written: AsWritten, { runtime, model }: Target): ModelChoice | undefined {
  if (model !== undefined) return model;
  if (runtime === written.runtime) return written.model;
  const name = typeof written.model === "object" && "ref" in written.model ? written.model.ref : written.model;
  return tierSchema.options.find((tier) => tier === name);
}

/** Where a task is after these requests. It passes over one for a runtime that its Expert does not declare. */
export function targetAfter(written: AsWritten, from: Target, requests: MoveRequest[]): Target {
  let target = from;
  for (const { runtime = target.runtime, model } of requests) {
    if (runtime === target.runtime) target = { runtime, model: model ?? target.model };
    else if (mayRunOn(written, runtime)) target = { runtime, model };
  }
  return target;
}

/** A step that names its own runtime keeps it, unless that is one which the run was moved away from. */
export function appliesTo(request: MoveRequest, ownRuntime: RuntimeName | undefined): boolean {
  if (ownRuntime === undefined || request.runtime === undefined || request.runtime === ownRuntime) return true;
  return request.leaves?.includes(ownRuntime) ?? false;
}
