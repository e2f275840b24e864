import { basename, dirname, resolve } from "node:path";
import type { Expert, JsonObject, Manifest, ManifestInput, Problem, RunManifest } from "@reins/core";
import { checkManifest, createPlanner, type Planner, pace, stepsOf } from "@reins/engine";
import { detectKind, type LoadedManifest, loadManifest, loadRunManifest, parseManifest } from "@reins/formats";
import type { Parts } from "../setup/parts.ts";
import { createPinner, type ExpertPinner } from "./experts.ts";

/** A loaded manifest with its Experts, and the problems that can be found without asking what the host has. */
export interface Examined {
  name: string;
  /** Absent if it does not fit its schema. */
  manifest?: Manifest;
  experts: Record<string, Expert>;
  planner: Planner;
  problems: Problem[];
  /** Adds the file and line to a problem that has a path. */
  locate(problem: Problem): Problem;
  /** Present if it was reached through a run manifest. */
  run?: { file: string; value: RunManifest; variables: JsonObject; locate(problem: Problem): Problem };
}

export async function examine(parts: Parts, source: ManifestInput | string): Promise<Examined> {
  const { cwd } = parts.settings;
  if (typeof source !== "string") return examineLoaded(parts, await parseManifest(source, cwd));
  const file = resolve(cwd, source);
  const direct = await loadManifest(file);
  const kind = direct.value ? "manifest" : (await detectKind(file)).kind;
  if (kind === "experts") {
    const hint = `To run an Expert, add a question: reins run ${source} "…"`;
    const problems: Problem[] = [
      { severity: "error", file, message: "This file holds Experts, not a manifest.", hint },
    ];
    return examineLoaded(parts, { ...direct, salvaged: undefined, problems });
  }
  if (kind !== "run-manifest") return examineLoaded(parts, direct);

  const { value, agentFile, problems, locate } = await loadRunManifest(file);
  if (!value || !agentFile) return examineLoaded(parts, { ...direct, salvaged: undefined, problems });
  const examined = await examineLoaded(parts, await loadManifest(agentFile));
  const variables = Object.fromEntries((value.variables ?? []).map(({ key, value: given }) => [key, given]));
  return { ...examined, problems: [...problems, ...examined.problems], run: { file, value, variables, locate } };
}

export async function examineLoaded(
  { settings, services }: Parts,
  loaded: Pick<LoadedManifest, "file" | "value" | "salvaged" | "problems" | "locate">,
  pinner: ExpertPinner = createPinner(settings),
): Promise<Examined> {
  await pace();
  const { file, locate } = loaded;
  const readable = loaded.value ?? loaded.salvaged;
  const found: Problem[] = [];
  const pinnedSteps = new Set<unknown>();
  for (const { step, path } of readable ? stepsOf(readable) : []) {
    if (step.type !== "prompt" || step.expert === undefined || pinnedSteps.has(step)) continue;
    pinnedSteps.add(step);
    if (file === undefined && Object.hasOwn(pinner.pinned, step.expert)) continue;
    const place = { severity: "error" as const, path: [...path, "expert"] };
    const from = locate({ ...place, message: "" }).file;
    const outcome = await pinner.pin(step.expert, from === undefined ? settings.cwd : dirname(resolve(from)));
    if ("name" in outcome) step.expert = outcome.name;
    else found.push({ ...place, ...outcome });
  }
  const planner = createPlanner(services.conditions, pinner.pinned);
  if (readable) found.push(...checkManifest(readable, planner, services.limits.maxDepth));
  // Where a manifest failed its schema, it has "(unreadable)" in place of a value. That mistake is already reported.
  const own = found.filter(({ message }) => loaded.value || !message.includes("(unreadable)")).map(locate);
  const name =
    readable?.name ?? readable?.id ?? (file === undefined ? "agent" : basename(file).replace(/\.[^.]+$/, ""));
  return {
    name,
    manifest: loaded.value,
    experts: pinner.pinned,
    planner,
    locate,
    problems: [...loaded.problems, ...own, ...pinner.problems],
  };
}
