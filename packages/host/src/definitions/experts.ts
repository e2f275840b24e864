import { existsSync, readFileSync } from "node:fs";
import { parse, resolve } from "node:path";
import { didYouMean, type Expert, isJsonObject, type Problem } from "@reins/core";
import { findExperts, loadExperts } from "@reins/formats";
import { parseExpert } from "../agents/registry.ts";
import { coder } from "../coder/expert.ts";
import { lazy } from "../setup/lazy.ts";
import type { Settings } from "../setup/settings.ts";
import { tryRead } from "../setup/try-read.ts";

export type FoundExpert = Expert & { file?: string };

export interface ExpertCatalog {
  experts: FoundExpert[];
  problems: Problem[];
}

/** Every Expert that a key can name: those given in code first, then those in files and installed packages. */
export async function expertCatalog({ config, options, baseDir, cwd }: Settings): Promise<ExpertCatalog> {
  const given = [options.experts ?? []].flat().filter(isJsonObject).map(parseExpert);
  const sources = [config.experts ?? []].flat().map((source) => resolve(baseDir, source));
  const catalog: ExpertCatalog = {
    experts: given.flatMap(({ value }) => value ?? []),
    problems: given.flatMap(({ problems }) => problems),
  };
  for (const folder of new Set([cwd, baseDir])) {
    const { experts, broken, warnings } = await findExperts({
      cwd: folder,
      sources: folder === cwd ? sources : [],
      discover: config.discoverExperts,
    });
    const taken = new Set(catalog.experts.map(({ key }) => key));
    catalog.experts.push(...experts.filter(({ key }) => !taken.has(key)));
    catalog.problems.push(...warnings, ...broken.flatMap(({ problems }) => problems));
  }
  return catalog;
}

/**
 * An error in a file that may define the project's own coder stays an error, since the built-in one may have more
 * tools. Any other becomes a warning, so that the coder can be asked to mend that file.
 */
function asDoubtAboutCoder(problem: Problem): Problem {
  const { file = "" } = problem;
  const mayDefineIt = parse(file).name === coder.key || tryRead(() => readFileSync(file))?.includes(coder.key);
  return mayDefineIt ? problem : { ...problem, severity: "warning" };
}

/** Collects the Experts that a run uses. To pin one is to copy it into the run's definition, which is recorded. */
export interface ExpertPinner {
  pinned: Record<string, Expert>;
  /** The problems in the files of the pinned Experts. */
  problems: Problem[];
  /** Pins an Expert, by key or file, and all its delegates. Gives the name under which it is pinned, or why not. */
  pin(reference: string, fromDir: string): Promise<{ name: string } | Pick<Problem, "message" | "hint">>;
  pinValue(expert: FoundExpert, siblings?: FoundExpert[]): Promise<string>;
}

export function createPinner(settings: Settings): ExpertPinner {
  const catalog = lazy(() => expertCatalog(settings));
  const pinned: Record<string, Expert> = {};
  const names = new Map<string, string>();
  const problems: Problem[] = [];
  function report(found: Problem[]): void {
    for (const problem of found) {
      if (!problems.includes(problem)) problems.push(problem);
    }
  }

  async function byKey(key: string): Promise<FoundExpert | Pick<Problem, "message" | "hint">> {
    const { experts, problems: all } = await catalog();
    const expert = experts.find((candidate) => candidate.key === key);
    if (!expert && key === coder.key) {
      report(all.filter(({ severity }) => severity === "error").map(asDoubtAboutCoder));
      return coder;
    }
    // With no such Expert, a file that failed to load is the likeliest reason.
    report(all.filter(({ file, severity }) => (expert ? file === expert.file : severity === "error")));
    if (expert) return expert;
    const usual = "Experts are looked up in reins.toml, perstack.toml and .claude/agents/; `reins list` shows them.";
    const keys = [...experts, coder].map((known) => known.key);
    return { message: `There is no Expert "${key}".`, hint: didYouMean(key, keys) ?? usual };
  }

  async function pinValue({ file, ...expert }: FoundExpert, siblings: FoundExpert[] = []): Promise<string> {
    const identity = `${file && resolve(file)}#${expert.key}`;
    const known = names.get(identity);
    if (known !== undefined) return known;
    const name = expert.key in pinned ? `${expert.key}#${names.size}` : expert.key;
    const delegates: string[] = [];
    names.set(identity, name);
    pinned[name] = { ...expert, delegates };
    for (const key of expert.delegates) {
      const delegate = siblings.find((sibling) => sibling.key === key) ?? (await byKey(key));
      if ("key" in delegate) {
        delegates.push(await pinValue(delegate, siblings));
      } else {
        const message = `"${expert.key}" cannot delegate. ${delegate.message}`;
        problems.push({ severity: "error", file, ...delegate, message });
      }
    }
    return name;
  }

  async function pin(reference: string, fromDir: string): ReturnType<ExpertPinner["pin"]> {
    const file = resolve(fromDir, reference);
    const namesFile = /\.(md|toml|ya?ml|json)$/i.test(reference) && (existsSync(file) || reference.includes("/"));
    if (!namesFile) {
      const expert = await byKey(reference);
      return "key" in expert ? { name: await pinValue(expert) } : expert;
    }
    const loaded = await loadExperts(file);
    report(loaded.problems);
    const experts = (loaded.value ?? []).map((expert) => ({ ...expert, file }));
    // A file stands for the one Expert in it that no other delegates to.
    const leads = experts.filter(
      ({ key }) => !experts.some((other) => other.key !== key && other.delegates.includes(key)),
    );
    if (leads[0] && leads.length === 1) return { name: await pinValue(leads[0], experts) };
    if (!loaded.value) return { message: `${reference} could not be loaded.` };
    const keys = experts.map(({ key }) => key).join(", ");
    return {
      message: `${reference} holds several Experts: ${keys}.`,
      hint: `Name one by its key, with --experts ${reference}.`,
    };
  }

  return { pinned, problems, pin, pinValue };
}
