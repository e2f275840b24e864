import { type Expert, expertSchema, isJsonObject, type JsonObject, type Problem, type Skill } from "@reins/core";
import { z } from "zod";
import { error, prefixPaths, quote, warning } from "../problems.ts";
import type { Checked } from "../schema.ts";
import { checkLoosely, warnUnused } from "../unknown-keys.ts";
import { baseSkillName, readBaseSkill } from "./base-skill.ts";
import { type Defaults, dockerAsNative, ignoredFields } from "./defaults.ts";
import { readSkill } from "./skill.ts";

const vendorHosted = "Tools that a vendor hosts would bypass the host's decisions.";
const unused = {
  minRuntimeVersion: "It names a version of perstack.",
  providerTools: vendorHosted,
  providerSkills: vendorHosted,
  providerToolOptions: vendorHosted,
};
const tiers = { low: "fast", middle: "balanced", high: "powerful" } as const;

const entrySchema = z.object({
  ...expertSchema.shape,
  ...ignoredFields(unused),
  skills: z.record(z.string(), z.unknown()).optional(),
  runtime: z.preprocess(dockerAsNative, expertSchema.shape.runtime),
  defaultModelTier: z.enum(["low", "middle", "high"]).optional(),
});

export interface EntryContext {
  key: string;
  defaults: Defaults;
  /** Whether an Expert with neither tools nor skills gets the base skill, as it does in perstack. */
  impliesBaseSkill: boolean;
}

/** Reads one Expert of a data file, with the file's defaults applied. */
export function readEntry(data: unknown, { key, defaults, impliesBaseSkill }: EntryContext): Checked<Expert> {
  if (!isJsonObject(data)) return { problems: checkLoosely(entrySchema, data).problems };
  const { value: entry, problems } = checkLoosely(entrySchema, { key, ...data });

  const implied: JsonObject = impliesBaseSkill && data.tools === undefined ? { [baseSkillName]: {} } : {};
  const { [baseSkillName]: baseData, ...others } = isJsonObject(data.skills) ? data.skills : implied;
  const base = baseData === undefined ? undefined : readBaseSkill(baseData);
  problems.push(...prefixPaths(["skills", baseSkillName], base?.problems ?? []), ...warnUnused(data, unused));
  const skills = readSkills(others, problems);
  if (!entry) return { problems };
  if (entry.key !== key) {
    problems.push(error(["key"], `This differs from the entry's key, ${quote(key)}.`, "Remove it."));
  }

  const { runtime, anyRuntime, ...inherited } = defaults;
  const expert = {
    ...(entry.defaultModelTier && { model: tiers[entry.defaultModelTier] }),
    ...inherited,
    ...Object.fromEntries(Object.entries(entry).filter(([field]) => field in expertSchema.shape)),
    ...(data.runtime === undefined && runtime && { runtime, anyRuntime: entry.anyRuntime ?? anyRuntime }),
    instruction: [entry.instruction, base?.value?.rule].filter(Boolean).join("\n\n"),
    tools: [...new Set([...entry.tools, ...(base?.value?.tools ?? [])])],
    delegates: entry.delegates.map((reference, index) => withoutVersion(reference, index, problems)),
    skills,
  };
  return { value: expertSchema.parse(expert), problems };
}

function readSkills(written: JsonObject, problems: Problem[]): Record<string, Skill> {
  const skills: Record<string, Skill> = {};
  for (const [name, data] of Object.entries(written)) {
    const skill = readSkill(name, data);
    problems.push(...prefixPaths(["skills", name], skill.problems));
    if (skill.value) skills[name] = skill.value;
  }
  return skills;
}

function withoutVersion(reference: string, index: number, problems: Problem[]): string {
  const at = reference.indexOf("@", 1);
  if (at < 0) return reference;
  const key = reference.slice(0, at);
  problems.push(warning(["delegates", index], `The version is not checked: whichever ${quote(key)} is found is used.`));
  return key;
}
