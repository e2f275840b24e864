import { resolve } from "node:path";
import { isJsonObject, type Manifest, type ManifestInput, refuseErrors, type Step } from "@reins/core";
import {
  childrenOf,
  createPlanner,
  fallbacksFrom,
  type Planner,
  readDefinition,
  type StepNode,
  stepsOf,
} from "@reins/engine";
import { z } from "zod";
import type { Host } from "../api/host.ts";
import type { PlannedStep } from "../api/summary.ts";
import { checkLabelledNames, variableLabelsSchema } from "../labels/initial.ts";
import { parseInput } from "../parse-input.ts";
import type { Parts } from "../setup/parts.ts";
import { examine } from "./examine.ts";
import { taskOfStep } from "./task-of-step.ts";

function planSteps(
  steps: Step[],
  planner: Planner,
  spell: (name: string) => string,
  fallbacks?: Map<Step, string[]>,
): PlannedStep[] {
  // The last steps of the previous segment. A step that waits for nothing in its own segment waits for these.
  let previousEnds: StepNode[] = [];
  return planner.block(steps).segments.flatMap((segment) => {
    const waits = new Map(segment.map((node) => [node, dependenciesOf(node)]));
    const planned = segment.map((node): PlannedStep => {
      const { step, reads, writes, barrier } = node;
      const inner = childrenOf(step)?.steps;
      const own = waits.get(node) ?? [];
      return {
        id: step.id,
        type: step.type,
        reads: [...reads].map(spell),
        writes: [...writes].map(spell),
        barrier,
        ...(fallbacks?.has(step) && { fallback: fallbacks.get(step) }),
        after: (own.length > 0 ? own : previousEnds).map((earlier) => earlier.step.id),
        ...(inner && { steps: planSteps(inner, planner, spell, fallbacks) }),
      };
    });
    const awaited = new Set([...waits.values()].flat());
    previousEnds = segment.filter((node) => !awaited.has(node));
    return planned;
  });
}

function dependenciesOf(node: StepNode): StepNode[] {
  const writers = [...node.reads].flatMap((name) => writersOf(node, name));
  return [...new Set([...writers, ...node.after])];
}

/** The steps whose value of a variable `node` may read: the last writer and, if that may be skipped, those before. */
function writersOf(node: StepNode, name: string): StepNode[] {
  const writers: StepNode[] = [];
  let writer = node.writers.get(name);
  while (writer) {
    writers.push(writer);
    writer = writer.step.when ? writer.writers.get(name) : undefined;
  }
  return writers;
}

/** The graph of steps of a manifest that has passed its checks. */
function planOf(manifest: Manifest, planner: Planner, fallbacks?: Map<Step, string[]>): PlannedStep[] {
  // The planner has variables' names in lower case. The plan shows them as the author wrote them.
  const spellings = new Map<string, string>();
  for (const { step, manifest: holder } of stepsOf(manifest)) {
    const declared = step === holder.steps[0] ? (holder.variables ?? []).map(({ key }) => key) : [];
    const own = step.type === "loop" ? [step.loop.itemVariable, step.loop.indexVariable, step.loop.resultVariable] : [];
    for (const name of [...declared, ...own, step.outputVariable]) if (name) spellings.set(name.toLowerCase(), name);
  }
  return planSteps(manifest.steps, planner, (name) => spellings.get(name) ?? name, fallbacks);
}

function isRunByWebhook({ settings }: Parts, source: ManifestInput | string): boolean {
  if (typeof source !== "string") return false;
  const file = resolve(settings.cwd, source);
  const triggers = Object.values(settings.config.triggers ?? {});
  return triggers.some(({ webhook, run }) => webhook !== undefined && resolve(settings.baseDir, run) === file);
}

const planOptionsSchema = z.object({ labels: variableLabelsSchema.optional() });

export async function plan(parts: Parts, source: ManifestInput | string, options?: unknown): ReturnType<Host["plan"]> {
  // A program may pass a run's options, or an index from `map`.
  const { labels } = parseInput(planOptionsSchema, isJsonObject(options) ? options : {});
  const examined = await examine(parts, source);
  const { name, manifest, experts, planner, problems } = examined;
  if (manifest) problems.push(...checkLabelledNames({ manifest }, labels));
  refuseErrors(problems);

  const fallbacks = new Map<Step, string[]>();
  for (const { step, manifest: holder } of stepsOf(manifest as Manifest)) {
    if (step.type !== "prompt") continue;
    const { runtime, model, expert } = taskOfStep({ experts }, holder, step);
    const targets = await fallbacksFrom(parts.services.moves, { runtime, model, expert }, { runtime });
    const names = targets.slice(1).map((target) => target.model ?? target.runtime);
    if (names.length > 0) fallbacks.set(step, names);
  }
  if (manifest && parts.settings.policy.labels) {
    const { forecastFlows } = await import("../labels/forecast.ts");
    const given = { ...labels };
    if (isRunByWebhook(parts, source)) given.event = [...(given.event ?? []), "untrusted"];
    problems.push(...(await forecastFlows(parts, { ...examined, manifest }, given)));
  } else if (labels) {
    problems.push({ severity: "warning", message: "The policy has no `labels`, so no variable holds any." });
  }
  return { name, steps: planOf(manifest as Manifest, planner, fallbacks), warnings: problems };
}

export async function graphOf({ services }: Parts, runId: string): ReturnType<Host["graph"]> {
  const { name, manifest, experts, execution } = await readDefinition(services.store, runId);
  return {
    name,
    steps: planOf(manifest, createPlanner(services.conditions, experts, execution?.mode === "sequential")),
  };
}
