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
import { limits } from "./limits.ts";
import { checkSize, type Size } from "./measure.ts";
import { isModule } from "./module.ts";
import { realPathOf } from "./paths.ts";
import { error, type Path, quote, valueAt } from "./problems.ts";
import { salvage } from "./salvage.ts";
import { check } from "./schema.ts";
import { conclude, type Loaded, readSource, type Source, sourceOf } from "./source.ts";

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
  /** The longest chain of files below it. */
  height: number;
  locate(problem: Problem): Problem;
}

/** What the files of one load share. A file is read, and its problems reported, once however often it is used. */
interface Linking {
  byRealPath: Map<string, Linked>;
  files: Set<string>;
  problems: Problem[][];
}

/** Lets a loaded manifest be parsed again, though its sub-runs now have both `manifest` and `manifestRef`. */
const inlined = new WeakSet<object>();

/** Gives a manifest written in TypeScript its type. */
export function defineManifest(manifest: ManifestInput): ManifestInput {
  return manifest;
}

export async function loadManifest(file: string): Promise<LoadedManifest> {
  return load(await readSource(file), dirname(file), [await realPathOf(file)]);
}

/** Checks a manifest that was given in code. Each `manifestRef` is relative to `baseDir`. */
export function parseManifest(value: unknown, baseDir: string): Promise<LoadedManifest> {
  return load(sourceOf(value), baseDir, []);
}

async function load(source: Source, folder: string, chain: string[]): Promise<LoadedManifest> {
  const linking: Linking = { byRealPath: new Map(), files: new Set(), problems: [] };
  const { manifest, locate } = await link(source, folder, chain, linking);
  const problems = linking.problems.flat();
  const loaded = conclude({ file: source.file, locate, problems }, manifest && { value: manifest, problems: [] });
  return { ...loaded, ...(!loaded.value && manifest && { salvaged: manifest }), files: [...linking.files] };
}

async function link(source: Source, folder: string, chain: string[], linking: Linking): Promise<Linked> {
  const { file, content } = source;
  if (file !== undefined) linking.files.add(resolve(file));
  const checked = content && check(manifestSchema, content.data);
  const manifest = checked?.value ?? salvage(content?.data);
  const problems = [...source.problems, ...(checked?.problems ?? [])];
  const size = { values: 0, characters: 0, ...content?.size };
  const children = new Map<unknown, Linked>();
  let height = 0;

  for (const [step, path] of subRunsOf(manifest?.steps ?? [], [])) {
    if (step.manifestRef === undefined) continue;
    const at = [...path, "manifestRef"];
    if (step.manifest) {
      if (inlined.has(Object(valueAt(content?.data, [...path, "manifest"])))) inlined.add(step.manifest);
      else problems.push(error(at, "A sub-run cannot have both manifest and manifestRef.", "Keep one of them."));
      continue;
    }
    const child = await follow(step.manifestRef, file, folder, chain, linking);
    if ("severity" in child) {
      problems.push({ ...child, path: at });
      continue;
    }
    size.values += child.size.values;
    size.characters += child.size.characters;
    const tooLarge = checkSize(size, at);
    if (tooLarge) {
      if (!checkSize(child.size, at)) problems.push(tooLarge);
      linking.problems.push(problems.map(source.locate));
      return { size, height, locate: source.locate };
    }
    if (!child.manifest) continue;
    height = Math.max(height, child.height + 1);
    step.manifest = child.manifest;
    inlined.add(child.manifest);
    children.set(step, child);
  }

  function locate(problem: Problem): Problem {
    const path = problem.file === undefined ? (problem.path ?? []) : [];
    for (const [index, key] of path.entries()) {
      const child = key === "manifest" && children.get(valueAt(manifest, path.slice(0, index)));
      if (child) return child.locate({ ...problem, path: path.slice(index + 1) });
    }
    return source.locate(asWritten(problem, content?.data));
  }

  linking.problems.push(problems.map(source.locate));
  return { manifest, size, height, locate };
}

async function follow(
  ref: string,
  referrer: string | undefined,
  folder: string,
  chain: string[],
  linking: Linking,
): Promise<Linked | Problem> {
  const file = isAbsolute(ref) ? ref : join(folder, ref);
  const real = await realpath(file).catch(() => undefined);
  if (real === undefined)
    return error([], `There is no file ${quote(ref)}.`, `It is looked for in ${resolve(folder)}.`);
  if (isModule(file) && referrer !== undefined && !isModule(referrer)) {
    return error([], "A data file cannot refer to a manifest that is code.", "Write both in TypeScript, or neither.");
  }
  if (chain.includes(real)) {
    const cycle = [...chain.slice(chain.indexOf(real)), real].map((link) => basename(link)).join(" → ");
    return error([], `Sub-runs form a cycle: ${cycle}.`, "Use a loop step to repeat work.");
  }
  const known = linking.byRealPath.get(real);
  if (chain.length + (known?.height ?? 0) > limits.subRunDepth) {
    return error([], `Sub-run files nest more than ${limits.subRunDepth} deep.`, "Flatten them.");
  }
  const child = known ?? (await link(await readSource(file), dirname(file), [...chain, real], linking));
  linking.byRealPath.set(real, child);
  return child;
}

/** Collected first, so that a manifest inlined meanwhile is not entered. */
function subRunsOf(steps: Step[], base: Path): [SubRunStep, Path][] {
  return steps.flatMap((step, index): [SubRunStep, Path][] => {
    const path = [...base, "steps", index];
    if (step.type === "loop") return subRunsOf(step.steps, path);
    if (step.type !== "sub-run") return [];
    return [[step, path], ...subRunsOf(step.manifest?.steps ?? [], [...path, "manifest"])];
  });
}

/** A `variables` map is a list once parsed, so a later check names its entries by index. */
function asWritten(problem: Problem, data: unknown): Problem {
  const path = problem.path ?? [];
  const at = path.indexOf("variables") + 1;
  const index = path[at];
  const written = valueAt(data, path.slice(0, at));
  if (at === 0 || typeof index !== "number" || !written || Array.isArray(written)) return problem;
  return { ...problem, path: path.with(at, Object.keys(written)[index] ?? index) };
}
