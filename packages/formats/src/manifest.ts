import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import {
  type Manifest,
  type ManifestInput,
  manifestSchema,
  type Problem,
  type Step,
  type SubRunStep,
} from "@reins/core";
import { textMemo } from "@reins/core/internal";
import { warnOfMistypedDeclarations } from "./declarations.ts";
import { limits } from "./limits.ts";
import { checkSize, type Size } from "./measure.ts";
import { isModule } from "./module.ts";
import { type WithStandardSchemas, withJsonSchemas } from "./output-schemas.ts";
import { realPathOf } from "./paths.ts";
import { error, type Path, quote, valueAt } from "./problems.ts";
import { salvage } from "./salvage.ts";
import { type Checked, check } from "./schema.ts";
import { type Loaded, readSource, type Source, sourceOf, toLoaded } from "./source.ts";

export interface LoadedManifest extends Loaded<Manifest> {
  /** When there are errors: what is left without the parts that failed. For further checks, never for running. */
  salvaged?: Manifest;
  /** Every file that was read, as an absolute path. */
  files: string[];
}

/** One manifest with its sub-runs inlined. */
interface Linked {
  manifest?: Manifest;
  size: Size;
  /** The length of the longest chain of sub-run files below it. */
  height: number;
  locate(problem: Problem): Problem;
}

/** What the files of one load share. A file is read, and its problems reported, once however often it is used. */
interface LinkState {
  byRealPath: Map<string, Linked>;
  files: Set<string>;
  problems: Problem[][];
}

/** Lets a loaded manifest be parsed again, though its sub-runs now have both `manifest` and `manifestRef`. */
const inlined = new WeakSet<object>();

/** Gives a manifest written in TypeScript its type. */
export function defineManifest(manifest: ManifestInput): ManifestInput;
export function defineManifest(manifest: WithStandardSchemas<ManifestInput>): ManifestInput;
export function defineManifest(manifest: unknown): unknown {
  return withJsonSchemas(manifest);
}

export async function loadManifest(file: string): Promise<LoadedManifest> {
  return load(await readSource(file), dirname(file), [await realPathOf(file)]);
}

/** Checks a manifest that was given in code. Each `manifestRef` is relative to `baseDir`. */
export function parseManifest(value: unknown, baseDir: string): Promise<LoadedManifest> {
  return load(sourceOf(withJsonSchemas(value)), baseDir, []);
}

async function load(source: Source, folder: string, chain: string[]): Promise<LoadedManifest> {
  const state: LinkState = { byRealPath: new Map(), files: new Set(), problems: [] };
  const { manifest, locate } = await link(source, folder, chain, state);
  const problems = state.problems.flat();
  const loaded = toLoaded({ file: source.file, locate, problems }, manifest && { value: manifest, problems: [] });
  return { ...loaded, ...(!loaded.value && manifest && { salvaged: manifest }), files: [...state.files] };
}

const checkedManifests = textMemo<Checked<Manifest>>();
/** Copying a larger one would slow the usual case, in which it is checked once. */
const mostValuesRemembered = 2000;

/** A server is given the same manifest for run after run. Each caller gets a copy, which it may change. */
function checkManifest(content: NonNullable<Source["content"]>, stopAtFirstError: boolean): Checked<Manifest> {
  const { data, size, isJson } = content;
  if (!isJson || size.values > mostValuesRemembered) return check(manifestSchema, data, { stopAtFirstError });
  const json = JSON.stringify(data);
  return structuredClone(checkedManifests(json, () => check(manifestSchema, JSON.parse(json))));
}

/** Checks a manifest and inlines its sub-runs. `chain` holds the real paths of the files that led here, and its own. */
async function link(source: Source, folder: string, chain: string[], state: LinkState): Promise<Linked> {
  const { file, content } = source;
  if (file !== undefined) state.files.add(resolve(file));
  const stopAtFirstError = (content?.size.values ?? 0) > limits.valuesCheckedInFull;
  const checked = content && checkManifest(content, stopAtFirstError);
  const manifest = stopAtFirstError ? checked?.value : (checked?.value ?? salvage(content?.data));
  const size = { values: 0, characters: 0, ...content?.size };
  const children = new Map<unknown, Linked>();
  let height = 0;

  const subRuns = findSubRuns(manifest?.steps ?? [], []);
  const variablePaths = [["variables"], ...subRuns.map(([, path]) => [...path, "manifest", "variables"])];
  const mistyped = variablePaths.flatMap((path) => warnOfMistypedDeclarations(valueAt(content?.data, path), path));
  const problems = [...source.problems, ...(checked?.problems ?? []), ...mistyped];

  for (const [step, path] of subRuns) {
    if (step.manifestRef === undefined) continue;
    const at = [...path, "manifestRef"];
    if (step.manifest) {
      const original = valueAt(content?.data, [...path, "manifest"]);
      if (inlined.has(Object(original))) inlined.add(step.manifest);
      else problems.push(error(at, "A sub-run cannot have both manifest and manifestRef.", "Keep one of them."));
      continue;
    }

    const child = await linkRef(step.manifestRef, file, folder, chain, state);
    if ("severity" in child) {
      problems.push({ ...child, path: at });
      continue;
    }

    size.values += child.size.values;
    size.characters += child.size.characters;
    const tooLarge = checkSize(size, at);
    if (tooLarge) {
      // A child that is too large alone has reported that itself.
      if (!checkSize(child.size, at)) problems.push(tooLarge);
      state.problems.push(problems.map(source.locate));
      return { size, height, locate: source.locate };
    }
    if (!child.manifest) continue;
    height = Math.max(height, child.height + 1);
    step.manifest = child.manifest;
    inlined.add(child.manifest);
    children.set(step, child);
  }

  /** A problem inside an inlined sub-run is located in the sub-run's own file. */
  function locate(problem: Problem): Problem {
    const path = problem.file === undefined ? (problem.path ?? []) : [];
    for (const [index, key] of path.entries()) {
      const child = key === "manifest" && children.get(valueAt(manifest, path.slice(0, index)));
      if (child) return child.locate({ ...problem, path: path.slice(index + 1) });
    }
    return source.locate(withVariableName(problem, content?.data));
  }

  state.problems.push(problems.map(source.locate));
  return { manifest, size, height, locate };
}

async function linkRef(
  ref: string,
  referrer: string | undefined,
  folder: string,
  chain: string[],
  state: LinkState,
): Promise<Linked | Problem> {
  const file = isAbsolute(ref) ? ref : join(folder, ref);
  const real = await realpath(file).catch(() => undefined);
  if (real === undefined) {
    return error([], `There is no file ${quote(ref)}.`, `It is looked for in ${resolve(folder)}.`);
  }
  if (isModule(file) && referrer !== undefined && !isModule(referrer)) {
    return error([], "A data file cannot refer to a manifest that is code.", "Write both in TypeScript, or neither.");
  }
  if (chain.includes(real)) {
    const cycle = [...chain.slice(chain.indexOf(real)), real].map((path) => basename(path)).join(" → ");
    return error([], `Sub-runs form a cycle: ${cycle}.`, "Use a loop step to repeat work.");
  }
  const known = state.byRealPath.get(real);
  if (chain.length + (known?.height ?? 0) > limits.subRunDepth) {
    return error([], `Sub-run files nest more than ${limits.subRunDepth} deep.`, "Flatten them.");
  }
  const child = known ?? (await link(await readSource(file), dirname(file), [...chain, real], state));
  state.byRealPath.set(real, child);
  return child;
}

/** Returns a list and not an iterator, so that the search does not enter the manifests that the caller inlines. */
function findSubRuns(steps: Step[], base: Path): [SubRunStep, Path][] {
  return steps.flatMap((step, index): [SubRunStep, Path][] => {
    const path = [...base, "steps", index];
    if (step.type === "loop") return findSubRuns(step.steps, path);
    if (step.type !== "sub-run") return [];
    return [[step, path], ...findSubRuns(step.manifest?.steps ?? [], [...path, "manifest"])];
  });
}

/** A `variables` map is a list once parsed, so a later check names its entries by index. This restores the name. */
function withVariableName(problem: Problem, data: unknown): Problem {
  const path = problem.path ?? [];
  const at = path.indexOf("variables") + 1;
  const index = path[at];
  const written = valueAt(data, path.slice(0, at));
  if (at === 0 || typeof index !== "number" || !written || Array.isArray(written)) return problem;
  return { ...problem, path: path.with(at, Object.keys(written)[index] ?? index) };
}
