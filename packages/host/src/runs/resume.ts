import { budgetSchema, messageOf, type Problem, ReinsError, type StoredRun } from "@reins/core";
import { type Attempt, isOver, readDefinition, refuseIfContinued, resumeRun } from "@reins/engine";
import { checkAgents } from "../agents/runs.ts";
import type { ResumeOptions } from "../api/run.ts";
import { parseInput } from "../parse-input.ts";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { chosenPolicy } from "../setup/settings.ts";
import { withoutUndefined } from "../without-undefined.ts";
import { resumeOnCompute } from "./jobs.ts";
import { checkMove } from "./move.ts";

/**
 * The host's parts under the policy that a run was started with, unless this host has a `--policy` of its own. A run
 * that was started under `--policy` must not fall back to the configured policy, which may allow more.
 */
export async function underPolicyOf(parts: Parts, id: string): Promise<Parts> {
  if (chosenPolicy(parts.settings)) return parts;
  const { policyFile } = await readDefinition(parts.services.store, id);
  if (policyFile === undefined) return parts;

  return parts.underPolicy(policyFile).catch((error) => {
    const message = `Run ${id} was started under a policy that cannot be used now. ${messageOf(error)}`;
    throw new ReinsError("INVALID_INPUT", message, { hint: "Mend that file, or name another with --policy." });
  });
}

/** The parts to resume a run with. A completed or cancelled run makes no more calls, so its policy file may be gone. */
export async function partsFor(parts: Parts, run: StoredRun): Promise<Parts> {
  return isOver(run) ? parts : underPolicyOf(parts, run.id);
}

/** Starts a new attempt at a stored run, in this process or on the host's compute. */
export async function resumeAttempt(
  hostParts: Parts,
  run: StoredRun,
  { budget, inDoubt, ask, runtime, model }: ResumeOptions,
): Promise<Attempt & { warnings?: Problem[] }> {
  const parsedBudget = parseInput(budgetSchema, withoutUndefined(budget));
  if (inDoubt !== undefined && !["retry", "skip", "fail"].includes(inDoubt)) {
    throw new ReinsError("INVALID_INPUT", "inDoubt must be retry, skip or fail.");
  }

  await refuseIfContinued(hostParts.services.store, run);
  const parts = await partsFor(hostParts, run);
  if (isInline(parts.settings) && !isOver(run)) {
    // Found out now, the run stays as it is for a host that has the agent.
    await checkAgents(parts, (await readDefinition(parts.services.store, run.id)).experts);
  }
  const isMoved = runtime !== undefined || model !== undefined;
  const { move, warnings } = isMoved ? await checkMove(parts, run, { runtime, model }) : {};
  const options = { budget: parsedBudget, inDoubt, ask, move };
  const attempt = isInline(parts.settings)
    ? resumeRun(parts.services, run, options)
    : resumeOnCompute(parts, run, options);
  return Object.assign(await attempt, { warnings });
}
