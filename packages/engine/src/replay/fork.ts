import type { Artifact, Step } from "@reins/core";
import { type BodyOf, nameOf } from "../journal/record.ts";
import { Variables } from "../language/variables.ts";
import type { Frame } from "../run/frame.ts";
import { runApproval } from "../steps/approval.ts";
import type { Recording } from "./recording.ts";

type StepEnd = BodyOf<"step.completed" | "step.skipped" | "step.failed">;

/** A top-level step whose result a fork takes over. */
export interface KeptStep {
  end: StepEnd;
  artifacts: Artifact[];
  /** The questions of the approval steps inside it that were approved. */
  approved: string[];
}

export interface Fork {
  runId: string;
  /** The first step that is not kept. */
  stepId: string;
  kept: Record<string, KeptStep>;
}

/** Those of `steps` that ended in the record. An approval is never kept. */
export function keepSteps({ at, entries, definition }: Recording, steps: Step[]): Fork["kept"] {
  const kept = new Map<string, KeptStep>();
  const wereApprovals = new Set(
    definition.manifest.steps.filter(({ type }) => type === "approval").map(({ id }) => id),
  );
  const keepable = steps.filter(({ id, type }) => type !== "approval" && !wereApprovals.has(id));
  for (const { id } of keepable) {
    const end = at(nameOf(id))?.result?.body as StepEnd | undefined;
    if (end) kept.set(nameOf(id), { end, artifacts: [], approved: [] });
  }
  for (const { key, body } of entries) {
    const step = kept.get(key.split("/", 1)[0] ?? "");
    if (body.type === "artifact.created") step?.artifacts.push(body.artifact);
    if (body.type === "approval.resolved" && body.approved && body.approval.kind === "step") {
      step?.approved.push(body.approval.reason);
    }
  }
  return Object.fromEntries(kept);
}

export function keptAt({ run, scope }: Frame): KeptStep | undefined {
  const kept = run.definition.fork?.kept;
  return kept && Object.hasOwn(kept, scope.key) ? kept[scope.key] : undefined;
}

/** Gives a kept step its result. Later steps may rest on approvals inside it, so those are asked for again, as one. */
export async function runKept(frame: Frame, step: Step, kept: KeptStep, variables: Variables): Promise<StepEnd> {
  const { run, scope } = frame;
  run.oracle?.input(scope, {
    step,
    variables: Object.fromEntries([...run.planner.block([step]).reads].map((name) => [name, variables.lookup(name)])),
  });
  if (kept.approved.length > 0) {
    const questions = [...new Set(kept.approved)].map((question) => `\n- ${question}`).join("");
    const text = `"${step.id}" is kept from run ${run.definition.fork?.runId}, where these were approved. Go on from its result?`;
    const asked = new Variables({ question: text + questions });
    await runApproval(frame, { id: step.id, type: "approval", prompt: "{{ question }}" }, asked);
  }
  for (const artifact of kept.artifacts) {
    scope
      .child(`@artifact[${encodeURIComponent(artifact.name)}:${artifact.id}]`)
      .mark({ type: "artifact.created", artifact });
  }
  return { ...kept.end, kept: true };
}
