import { didYouMean, type Manifest, messageOf, type Problem, ReinsError, refuseErrors, type Step } from "@reins/core";
import { createPlanner, type Definition, keepSteps, nameOf, type Recording, readHistory } from "@reins/engine";
import type { ForkOptions } from "../api/replay.ts";
import { examineEdit } from "../definitions/edit.ts";
import type { Examined } from "../definitions/examine.ts";
import { type Prepared, prepareExamined } from "../definitions/prepare.ts";
import { labelsOfFork } from "../labels/initial.ts";
import type { Parts } from "../setup/parts.ts";
import { withoutUndefined } from "../without-undefined.ts";
import { forkFiles } from "../workspace/inherit.ts";
import { moveRequestsOf } from "./move.ts";
import { differencesFrom, recordingOf, variablesStillDeclared } from "./recording.ts";

/** Prepares a new run that keeps an earlier run's results for the top-level steps before `from`. */
export async function prepareFork(parts: Parts, runId: string, forkOptions: ForkOptions): Promise<Prepared> {
  const { from, manifest: source, ...options } = forkOptions;
  const recording = await recordingOf(parts.services.store, runId, "forked");
  const earlier = recording.definition;
  const examined = source === undefined ? asExamined(parts, earlier) : await examineEdit(parts, earlier, source);
  refuseErrors(examined.problems);

  const manifest = examined.manifest as Manifest;
  const before = stepsBefore(manifest, from);
  const kept = keepSteps(recording, before, examined.planner);
  const isKept = (id: string): boolean => Object.hasOwn(kept, nameOf(id));

  const { worktree, files, warnings } = await forkFiles(parts.services.store, runId, options.worktree, (name) =>
    Object.hasOwn(kept, name),
  );

  // The caller's options override the run manifest's, which override the earlier run's.
  const runOptions = {
    principal: earlier.principal,
    runtime: earlier.runtime,
    model: earlier.model,
    execution: examined.run?.value.execution ?? earlier.execution,
    ...withoutUndefined(options),
    worktree,
    variables: {
      ...variablesStillDeclared(manifest, earlier.variables, warnings),
      ...examined.run?.variables,
      ...options.variables,
    },
    budget: { ...earlier.budget, ...examined.run?.value.budget, ...withoutUndefined(options.budget) },
  };
  const replaced = Object.keys({ ...examined.run?.variables, ...options.variables, ...options.textVariables });
  const labelled = await labelsOfFork(parts, recording, kept, replaced);
  const changesModel = runOptions.runtime !== earlier.runtime || runOptions.model !== earlier.model;
  const prepared = await prepareExamined(parts, examined, runOptions, {
    continues: earlier.continues && { ...earlier.continues, ...(changesModel && { changesModel }) },
    history: earlier.history,
    earlierPlace: earlier.earlierPlace,
    attachments: earlier.attachments,
    command: earlier.command,
    fork: { runId, stepId: from, kept: labelled.kept },
    labels: labelled.labels,
    files,
    moves: await movesToKeep(parts, runId, options),
  });

  for (const { id, type } of before.filter((step) => !isKept(step.id))) {
    const message =
      type === "approval"
        ? `The approval "${id}" does not carry over, and is asked again.`
        : `The step "${id}" has no result in run ${runId}, so it runs too.`;
    warnings.push({ severity: "warning", message });
  }
  warnings.push(...messagesLeftOut(recording, isKept));
  warnings.push(...(await checkKeptSteps(parts, recording, prepared.definition, before, isKept)));

  // A host made in code has no `--policy` of its own to record, so the earlier run's is carried over.
  const definition = { ...prepared.definition, policyFile: prepared.definition.policyFile ?? earlier.policyFile };
  return { ...prepared, definition, warnings: [...prepared.warnings, ...warnings] };
}

/** A message may have told a step what not to do, so it is not dropped in silence. */
function messagesLeftOut({ runId, entries }: Recording, isKept: (id: string) => boolean): Problem[] {
  const steered = entries.filter(({ body }) => body.type === "message.received").map(({ key }) => topLevelStepOf(key));
  return [...new Set(steered)]
    .filter((id) => !isKept(id))
    .map((id) => ({
      severity: "warning",
      message: `The step "${id}" read messages that were sent to run ${runId}. It runs again without them.`,
      hint: `\`reins events ${runId}\` shows them. Put them in its prompt, or send them to the new run.`,
    }));
}

/** A fork goes on where the earlier run was moved to, in all that its own options do not choose. */
async function movesToKeep(
  { services }: Parts,
  runId: string,
  { runtime, model }: Pick<ForkOptions, "runtime" | "model">,
): Promise<Definition["moves"]> {
  if (runtime !== undefined) return undefined;
  const moves = moveRequestsOf(await readHistory(services.store, runId));
  if (moves.length === 0) return undefined;
  return model === undefined ? moves : [...moves, { model }];
}

/** A stored definition was checked when its run started, so it needs only a planner. */
function asExamined({ services }: Parts, { name, manifest, experts }: Definition): Examined {
  const planner = createPlanner(services.conditions, experts);
  return { name, manifest, experts, planner, problems: [], locate: (problem) => problem };
}

function stepsBefore({ steps }: Manifest, from: string): Step[] {
  const ids = steps.map(({ id }) => id);
  if (ids.includes(from)) return steps.slice(0, ids.indexOf(from));
  throw new ReinsError("INVALID_INPUT", `The manifest has no top-level step ${JSON.stringify(from)} to fork from.`, {
    hint: didYouMean(String(from), ids) ?? `Its steps are: ${ids.slice(0, 40).join(", ")}.`,
  });
}

/**
 * Warns of each kept step that would run differently under the new definition, found by replaying the kept steps.
 * The replay uses the earlier runtime and model, since a change of those is meant only for the later steps.
 */
async function checkKeptSteps(
  parts: Parts,
  recording: Recording,
  { manifest, experts, variables }: Definition,
  before: Step[],
  isKept: (id: string) => boolean,
): Promise<Problem[]> {
  const earlier = recording.definition;
  const inputsOf = (definition: Pick<Definition, "manifest" | "experts" | "variables">): string =>
    JSON.stringify([definition.manifest, definition.experts, definition.variables]);
  // A step with no result would stop the replay short of the kept steps after it.
  const steps = before.filter(({ id }) => recording.at(nameOf(id))?.result);
  if (steps.length === 0 || inputsOf(earlier) === inputsOf({ manifest, experts, variables })) return [];

  try {
    const edited = { ...earlier, manifest: { ...manifest, steps }, experts, variables };
    const differences = await differencesFrom(parts, recording, edited, { everyStep: true });
    const byStep = Map.groupBy(differences, ({ path }) => topLevelStepOf(path));
    return [...byStep].flatMap(([id, [difference]]): Problem[] => {
      if (!difference || !isKept(id)) return [];
      const message = `The step "${id}" is kept, but would not run as it did. ${difference.message}\n${difference.diff}\n`;
      return [{ severity: "warning", message: `${message}To run it again, fork from "${id}".` }];
    });
  } catch (error) {
    return [{ severity: "warning", message: `The kept steps could not be checked for changes: ${messageOf(error)}` }];
  }
}

function topLevelStepOf(path: string): string {
  const [name = ""] = path.split(/[/[]/, 1);
  return decodeURIComponent(name);
}
