// perstack gives its Experts file and shell tools through one skill. Reins maps that skill to its built-in tools.
import { nearestName, type Problem } from "@reins/core";
import { z } from "zod";
import { error, quote, warning } from "../problems.ts";
import type { Checked } from "../schema.ts";
import { checkLoosely, warnUnused } from "../unknown-keys.ts";

export const baseSkillName = "@perstack/base";

/** Each built-in tool with the base skill's tools that it covers, the broadest first. */
const counterparts: Record<string, [string, ...string[]]> = {
  shell: ["exec"],
  read: ["readTextFile", "readImageFile", "readPdfFile"],
  edit: ["editTextFile"],
  write: ["writeTextFile", "appendTextFile"],
  glob: ["listDirectory", "getFileInfo"],
};
/** Where a built-in tool does less than the one that it stands in for. */
const limitations = new Map([
  ["readPdfFile", "read, which gives a PDF's text but not its pictures"],
  ["appendTextFile", "write, which replaces the whole file"],
  ["getFileInfo", "glob, which gives no sizes or times"],
]);
const mapped = Object.values(counterparts).flat();
const unmapped = "createDirectory deleteDirectory deleteFile moveFile todo clearTodo healthCheck think".split(" ");
const known = [...mapped, ...unmapped, "attemptCompletion"];

const names = z.array(z.string());
const baseSkillSchema = z.object({
  type: z.literal("mcpStdioSkill").optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  rule: z.string().optional(),
  command: z.string().optional(),
  packageName: z.string().optional(),
  args: names.optional(),
  lazyInit: z.boolean().optional(),
  requiredEnv: names.optional(),
  allowedDomains: names.optional(),
  pick: names.default([]),
  omit: names.default([]),
});

/** The built-in tools that stand in for perstack's base skill. */
export function readBaseSkill(data: unknown): Checked<{ tools: string[]; rule?: string }> {
  const { value: skill, problems } = checkLoosely(baseSkillSchema, data);
  if (!skill) return { problems };
  const { pick, omit, rule } = skill;
  const isOffered = (name: string): boolean => (pick.length === 0 || pick.includes(name)) && !omit.includes(name);
  const tools: string[] = [];
  for (const [tool, covered] of Object.entries(counterparts)) {
    if (omit.includes(covered[0]) || !covered.some(isOffered)) continue;
    tools.push(tool);
    const extra = covered.filter((name) => omit.includes(name) || (name === covered[0] && !isOffered(name)));
    if (extra.length > 0) {
      problems.push(warning([], `The built-in ${tool} tool also does what ${extra.join(" and ")} would.`));
    }
  }
  if (pick.length === 0 && tools.includes("read") && tools.includes("glob")) tools.push("grep");

  for (const [index, name] of pick.entries()) {
    const limitation = isOffered(name) && limitations.get(name);
    if (limitation) problems.push(warning(["pick", index], `${quote(name)} becomes ${limitation}.`));
  }
  const absent = pick.filter((name) => !mapped.includes(name) && name !== "attemptCompletion");
  if (absent.length > 0) {
    problems.push(warning(["pick"], `Reins has no counterpart of ${absent.map(quote).join(", ")}.`));
  }
  if (skill.args || (skill.packageName ?? baseSkillName) !== baseSkillName) {
    problems.push(warning([skill.args ? "args" : "packageName"], "The built-in tools stand in for this package."));
  }
  const unused = warnUnused(skill, {
    requiredEnv: "List the variables under `environment` in the host's configuration.",
    allowedDomains: "The policy's network_access and the host's network.allow decide what commands can reach.",
  });
  return { value: { tools, rule }, problems: [...problems, ...unused, ...misspeltOmissions(omit)] };
}

function misspeltOmissions(omit: string[]): Problem[] {
  return omit.flatMap((name, index) => {
    const nearest = known.includes(name) ? undefined : nearestName(name, known);
    if (!nearest) return [];
    return [error(["omit", index], `There is no tool ${quote(name)} to omit.`, `Did you mean "${nearest}"?`)];
  });
}
