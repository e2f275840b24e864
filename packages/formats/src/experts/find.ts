import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Expert, Problem } from "@reins/core";
import { kindOf } from "../kind.ts";
import { realPathOf } from "../paths.ts";
import { quote, warning } from "../problems.ts";
import { isMarkdown, readSource, type Source } from "../source.ts";
import { hasFrontMatter } from "../syntax/markdown.ts";
import { readText } from "../text.ts";
import { expertsIn } from "./load.ts";
import { packagedExperts } from "./packages.ts";

export interface FoundExperts {
  experts: (Expert & { file: string })[];
  broken: { file: string; problems: Problem[] }[];
  warnings: Problem[];
}

export const usualPlaces = ["reins.toml", "perstack.toml", ".claude/agents"];
const dataFile = /\.(md|markdown|toml|ya?ml|jsonc?)$/i;

/** Searches `sources`, the usual places in `cwd`, then installed packages. The first Expert with a key wins. */
export async function findExperts(options: {
  cwd: string;
  sources?: string[];
  /** `false` searches only `sources`. */
  discover?: boolean;
}): Promise<FoundExperts> {
  const cwd = resolve(options.cwd);
  const { discover = true } = options;
  const { paths, warnings } = discover ? await packagedExperts(cwd) : { paths: [], warnings: [] };
  const places = [
    ...(options.sources ?? []).map((source) => resolve(cwd, source)),
    ...(discover ? usualPlaces : []).map((place) => join(cwd, place)).filter(existsSync),
    ...paths,
  ];

  const experts = new Map<string, Expert & { file: string }>();
  const broken: FoundExperts["broken"] = [];
  const visited = new Set<string>();
  for (const place of places) {
    for await (const [file, source] of sourcesAt(place, visited, true)) {
      const { value, problems } = expertsIn(source);
      if (value) warnings.push(...problems);
      else broken.push({ file, problems });
      for (const expert of value ?? []) {
        const first = experts.get(expert.key);
        if (first) warnings.push(source.locate(hiddenBy(first)));
        else experts.set(expert.key, { ...expert, file });
      }
    }
  }
  return { experts: [...experts.values()], broken, warnings };
}

function hiddenBy({ key, file }: Expert & { file: string }): Problem {
  const message = `The Expert ${quote(key)} is hidden by the one in ${file}.`;
  return warning([], message, "Give one of them another key. A Markdown agent's key is its `name`.");
}

/** A file that was named is always read. Inside a folder, files that clearly hold no Experts are skipped. */
async function* sourcesAt(path: string, visited: Set<string>, isNamed: boolean): AsyncGenerator<[string, Source]> {
  const real = await realPathOf(path);
  if (visited.has(real)) return;
  const names = await readdir(path).catch(() => undefined);
  if (names) {
    visited.add(real);
    for (const name of names.sort()) {
      if (!name.startsWith(".") && name !== "node_modules") yield* sourcesAt(join(path, name), visited, false);
    }
    return;
  }
  if (!isNamed && (!dataFile.test(path) || (await isProse(path)))) return;
  const source = await readSource(path);
  if (!isNamed && source.content && kindOf(path, source.content.data) !== "experts") return;
  visited.add(real);
  yield [path, source];
}

/** Markdown without front matter, such as a README. An unreadable file is not prose, so that its error is reported. */
async function isProse(file: string): Promise<boolean> {
  return isMarkdown(file) && !(await readText(file).then(hasFrontMatter, () => true));
}
