import { ReinsError, type Step } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { artifactKey } from "../journal/keys.ts";
import type { KeptStep, StepEnd } from "../journal/record.ts";
import { Variables } from "../language/variables.ts";
import { runApproval } from "./approval.ts";

/** The result that a fork takes over for the step at this key, if it does. */
export function keptAt({ run, scope }: Frame): KeptStep | undefined {
  const kept = run.definition.fork?.kept;
  return kept && Object.hasOwn(kept, scope.key) ? kept[scope.key] : undefined;
}

/**
 * Returns a kept step's result. Later steps may depend on the approvals inside it, so one question asks for them all
 * again.
 */
export async function runKept(frame: Frame, step: Step, kept: KeptStep, variables: Variables): Promise<StepEnd> {
  const { run, scope } = frame;
  run.oracle?.input(scope, {
    step,
    variables: Object.fromEntries([...run.planner.block([step]).reads].map((name) => [name, variables.lookup(name)])),
  });
  if (kept.restsOn.some((name) => variables.lookup(`${name}.approved`) === false)) {
    const message = `The kept step "${step.id}" rests on an approval that has now been denied.`;
    const error = new ReinsError("APPROVAL_DENIED", message, {
      hint: `Fork from "${step.id}", so that it runs again.`,
    });
    throw new Halt({ type: "fatal", error });
  }
  if (kept.approved.length > 0) {
    const questions = [...new Set(kept.approved)].map((question) => `\n- ${question}`).join("");
    const text = `"${step.id}" is kept from run ${run.definition.fork?.runId}, where these were approved. Go on from its result?`;
    const asked = new Variables({ question: text + questions });
    await runApproval(frame, { id: step.id, type: "approval", prompt: "{{ question }}" }, asked);
  }
  for (const artifact of kept.artifacts) {
    scope
      .child(artifactKey(artifact))
      .mark({ type: "artifact.created", artifact, labels: kept.artifactLabels?.[artifact.id] });
  }
  return { ...kept.end, kept: true };
}
