import { budgetSchema, messageOf, ReinsError, refuseErrors, type StoredRun } from "@reins/core";
import { type Attempt, readDefinition, resumeRun } from "@reins/engine";
import { parseValue } from "@reins/formats";
import type { ResumeOptions } from "../api/run.ts";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { chosenPolicy } from "../setup/settings.ts";
import { withoutUndefined } from "../without-undefined.ts";
import { resumeElsewhere } from "./jobs.ts";

/** A run that was started under `--policy` must not fall back to the host's own, which may allow more. */
export async function underPolicyOf(parts: Parts, id: string): Promise<Parts> {
  if (chosenPolicy(parts.settings)) return parts;
  const { policyFile } = await readDefinition(parts.services.store, id);
  if (policyFile === undefined) return parts;
  return parts.under(policyFile).catch((error) => {
    const message = `Run ${id} was started under a policy that cannot be used now. ${messageOf(error)}`;
    throw new ReinsError("INVALID_INPUT", message, { hint: "Mend that file, or name another with --policy." });
  });
}

/** A run that has ended for good makes no more calls, so its policy need not be there still. */
export async function partsFor(parts: Parts, { id, state }: StoredRun): Promise<Parts> {
  return state.status === "completed" || state.status === "cancelled" ? parts : underPolicyOf(parts, id);
}

export async function resumeAttempt(
  host: Parts,
  run: StoredRun,
  { budget, inDoubt, ask }: ResumeOptions,
): Promise<Attempt> {
  const raised = parseValue(budgetSchema, withoutUndefined(budget));
  refuseErrors(raised.problems);
  if (inDoubt !== undefined && !["retry", "skip", "fail"].includes(inDoubt)) {
    throw new ReinsError("INVALID_INPUT", "inDoubt must be retry, skip or fail.");
  }
  const parts = await partsFor(host, run);
  const options = { budget: raised.value, inDoubt, ask };
  return isInline(parts.settings) ? resumeRun(parts.services, run, options) : resumeElsewhere(parts, run, options);
}
