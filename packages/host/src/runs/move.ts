// Checks a request to go on with a run on another runtime or model, before anything is recorded.
import { type Expert, type Problem, ReinsError, runtimeNameSchema, type StoredRun } from "@reins/core";
import {
  type History,
  keys,
  type MoveRequest,
  nameOf,
  readHistory,
  recordedMoveRequests,
  type Slot,
  stepsOf,
  worksOn,
} from "@reins/engine";
import { z } from "zod";
import type { ResumeOptions } from "../api/run.ts";
import { taskOfStep } from "../definitions/task-of-step.ts";
import { parseInput } from "../parse-input.ts";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { withoutUndefined } from "../without-undefined.ts";

const optionsSchema = z.strictObject({
  runtime: runtimeNameSchema.optional(),
  model: z.string().min(1).max(200).optional(),
});

export interface CheckedMove {
  move?: { request: MoveRequest; position: number };
  warnings: Problem[];
}

/** What the operator has asked for so far, in this run and in those that it was forked from. */
export function moveRequestsOf({ definition, root }: History): MoveRequest[] {
  return [...(definition.moves ?? []), ...recordedMoveRequests(root).map(({ request }) => request)];
}

export async function checkMove(parts: Parts, run: StoredRun, options: ResumeOptions): Promise<CheckedMove> {
  const given = withoutUndefined({ runtime: options.runtime, model: options.model });
  const { runtime, model } = parseInput(optionsSchema, given);
  const warning = (message: string): Problem => ({ severity: "warning", message });

  const { status } = run.state;
  if (status === "completed" || status === "cancelled") {
    return { warnings: [warning(`Run ${run.id} is ${status}, so nothing is moved.`)] };
  }

  const history = await readHistory(parts.services.store, run.id);
  const { definition, root } = history;
  const open = openTasks(root);
  const earlier = moveRequestsOf(history);
  const leaves = new Set([...earlier.flatMap((each) => each.leaves ?? []), ...open.map((task) => task.runtime)]);
  const request: MoveRequest = { ...withoutUndefined({ runtime, model }), leaves: [...leaves] };

  const moves = [...earlier, request];
  const tasks = [...stepsOf(definition.manifest)].flatMap(({ step, path, manifest }) => {
    const topLevel = definition.manifest.steps[Number(path[1])];
    const hasEnded = root.children?.get(nameOf(topLevel?.id ?? ""))?.result !== undefined;
    return step.type === "prompt" && !hasEnded ? [taskOfStep({ ...definition, moves }, manifest, step)] : [];
  });
  if (tasks.length === 0) return { warnings: [warning(`Run ${run.id} has no task left, so nothing is moved.`)] };

  const experts = Object.values(definition.experts);
  const openExperts = open.map((task) => experts.find(({ key }) => key === task.expert));
  if (runtime) refuseIfNoneMoves(open.length > 0 ? openExperts : tasks.map(({ expert }) => expert), runtime);

  // Workers with settings of their own check the target themselves.
  if (isInline(parts.settings) || (await parts.compute()).sharesSettings) {
    const moving = tasks.filter((task) => runtime === undefined || task.runtime === runtime);
    for (const task of moving) await parts.services.moves.check(task.runtime, task.model);
  }
  return { move: { request, position: run.length }, warnings: [] };
}

/** If only some cannot, the others move, and the engine warns of each that stays. */
function refuseIfNoneMoves(experts: (Expert | undefined)[], runtime: string): void {
  const [first] = experts;
  if (!first || experts.some((expert) => !expert || worksOn(expert, runtime))) return;
  throw new ReinsError(
    "INVALID_INPUT",
    `The Expert "${first.key}" does not work on ${runtime}. It declares: ${first.runtime.join(", ")}.`,
    { hint: "Use one of those. A run keeps the Expert that it began with, so a change to its file needs a new run." },
  );
}

/** The tasks that have begun and not ended, without their delegates. Nothing is kept below a step that has ended. */
function openTasks(slot: Slot): { runtime: string; expert?: string }[] {
  const started = slot.children?.get(keys.task)?.result?.body;
  if (started?.type === "task.started") return [started];
  return [...(slot.children?.values() ?? [])].flatMap(openTasks);
}
