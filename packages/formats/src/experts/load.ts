import { basename } from "node:path";
import { type Expert, isJsonObject, nearestName } from "@reins/core";
import { prefixPaths } from "../problems.ts";
import type { Checked } from "../schema.ts";
import { type Loaded, readSource, type Source, toLoaded } from "../source.ts";
import { readDefaults } from "./defaults.ts";
import { readEntry } from "./entry.ts";
import { readSubagent } from "./subagent.ts";

/** Reads a Markdown subagent, a file with an `experts` map, or a file that is one Expert. */
export async function loadExperts(file: string): Promise<Loaded<Expert[]>> {
  return expertsIn(await readSource(file));
}

export function expertsIn(source: Source): Loaded<Expert[]> {
  const { file = "", content } = source;
  if (!content) return toLoaded<Expert[]>(source, undefined);
  const { data, body } = content;
  if (body !== undefined) return toLoaded(source, asList([readSubagent(data, body)]));

  const impliesBaseSkill = /\.toml$/i.test(file);
  const fields = isJsonObject(data) ? data : {};
  if (!Object.keys(fields).some((key) => nearestName(key, ["experts"]))) {
    const candidates = [fields.key, fields.name, basename(file).split(".")[0]];
    const key = candidates.find((name) => typeof name === "string") ?? "";
    return toLoaded(source, asList([readEntry(data, { key, defaults: {}, impliesBaseSkill })]));
  }

  const { value: defaults = {}, problems } = readDefaults(fields);
  const entries = Object.entries(isJsonObject(fields.experts) ? fields.experts : {}).map(([key, entry]) => {
    const expert = readEntry(entry, { key, defaults, impliesBaseSkill });
    return { ...expert, problems: prefixPaths(["experts", key], expert.problems) };
  });
  return toLoaded(source, asList([{ problems }, ...entries]));
}

function asList(experts: Checked<Expert>[]): Checked<Expert[]> {
  return { value: experts.flatMap(({ value }) => value ?? []), problems: experts.flatMap(({ problems }) => problems) };
}
