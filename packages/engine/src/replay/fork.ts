import { type Artifact, isJsonObject, ReinsError, type Step, type Store } from "@reins/core";
import { readBlob } from "../journal/codec.ts";
import { type BodyOf, nameOf } from "../journal/record.ts";
import type { Planner } from "../language/graph.ts";
import { Variables } from "../language/variables.ts";
import type { Frame } from "../run/frame.ts";
import { Halt } from "../run/halt.ts";
import { runApproval } from "../steps/approval.ts";
import type { Recording } from "./recording.ts";

type StepEnd = BodyOf<"step.completed" | "step.skipped" | "step.failed">;

/** A top-level step whose result a fork takes over. */
export interface KeptStep {
  end: StepEnd;
  artifacts: Artifact[];
  /** The questions of the approval steps inside it that were approved. */
  approved: string[];
  /** The variables that it read from top-level approval steps that were approved. */
  restsOn: string[];
}

export interface Fork {
  runId: string;
  /** The first step that is not kept. */
  stepId: string;
  kept: Record<string, KeptStep>;
}

/** Those of `steps` that ended in the record. An approval is never kept. */
export function keepSteps({ at, entries, definition }: Recording, steps: Step[], planner: Planner): Fork["kept"] {
  const granted = steps.flatMap(({ id, type, outputVariable }) => {
    const end = at(nameOf(id))?.result?.body;
    const isApproved = end?.type === "step.completed" && isJsonObject(end.output) && end.output.approved === true;
    return type === "approval" && isApproved && outputVariable ? [outputVariable.toLowerCase()] : [];
  });
  const kept = new Map<string, KeptStep>();
  const wereApprovals = new Set(
    definition.manifest.steps.filter(({ type }) => type === "approval").map(({ id }) => id),
  );
  const keepable = steps.filter(({ id, type }) => type !== "approval" && !wereApprovals.has(id));
  for (const step of keepable) {
    const end = at(nameOf(step.id))?.result?.body as StepEnd | undefined;
    const { reads } = planner.block([step]);
    const restsOn = end?.type === "step.skipped" ? [] : granted.filter((name) => reads.has(name));
    if (end) kept.set(nameOf(step.id), { end, artifacts: [], approved: [], restsOn });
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

/** The content of the kept steps' artifacts, by hash, for the fork to hold as its own. */
export async function keptFiles(store: Store, { runId, kept }: Fork): Promise<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>();
  for (const { id } of Object.values(kept).flatMap(({ artifacts }) => artifacts)) {
    if (!files.has(id)) files.set(id, await readBlob(store, runId, id));
  }
  return files;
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
      .child(`@artifact[${encodeURIComponent(artifact.name)}:${artifact.id}]`)
      .mark({ type: "artifact.created", artifact });
  }
  return { ...kept.end, kept: true };
}
