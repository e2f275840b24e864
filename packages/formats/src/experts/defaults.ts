import { builtInRuntimes, type Expert, type Reasoning, runtimeNameSchema } from "@reins/core";
import { z } from "zod";
import { prefixPaths, warning } from "../problems.ts";
import type { Checked } from "../schema.ts";
import { checkLoosely, checkUnknownKeys, warnUnused } from "../unknown-keys.ts";

/** Settings at the top of a file, which apply to each Expert that does not set its own. */
export type Defaults = Partial<Pick<Expert, "model" | "maxTurns" | "reasoning" | "runtime" | "anyRuntime">>;

const providerSettingAdvice = "It could redirect the host's key. Set providers in the host's configuration.";
const unused = {
  envPath: "An environment file named in a definition is never read. Export the variables instead.",
  temperature: "Set models.<name>.options.<provider>.temperature in the host's configuration.",
  maxRetries: "Set limits.modelRetries in the host's configuration.",
  timeout: "Set limits.modelIdleMs in the host's configuration.",
  perstackApiBaseUrl: "Experts come from files and npm packages.",
  perstackBaseSkillCommand: "The built-in tools stand in for the base skill.",
};

/** Schema fields that accept any value, for the keys that `warnUnused` reports. */
export function ignoredFields(advice: Record<string, string>): Record<string, z.ZodOptional<z.ZodUnknown>> {
  return Object.fromEntries(Object.keys(advice).map((key) => [key, z.unknown().optional()]));
}

/** perstack has a `docker` runtime. In Reins a container is a sandbox, which the host chooses. */
export function dockerAsNative(runtime: unknown): unknown {
  if (Array.isArray(runtime)) return runtime.map(dockerAsNative);
  return runtime === "docker" ? "native" : runtime;
}

const fileSchema = z.object({
  ...ignoredFields(unused),
  $schema: z.string().optional(),
  experts: z.record(z.string(), z.unknown()),
  model: z.string().min(1).optional(),
  provider: z.looseObject({ providerName: z.string().min(1) }).optional(),
  maxSteps: z.int().positive().optional(),
  reasoningBudget: z.union([z.enum(["none", "minimal", "low", "medium", "high"]), z.int().min(0)]).optional(),
  runtime: z.preprocess(dockerAsNative, runtimeNameSchema).optional(),
});

export function readDefaults(data: Record<string, unknown>): Checked<Defaults> {
  const { value: file, problems } = checkLoosely(fileSchema, data);
  if (!file) return { problems };
  const { model, provider, maxSteps, reasoningBudget, runtime } = file;

  problems.push(...warnUnused(file, unused));
  if (provider) {
    problems.push(
      ...prefixPaths(["provider"], warnUnused(provider, { setting: providerSettingAdvice, envPath: unused.envPath })),
    );
    problems.push(...checkUnknownKeys(provider, ["providerName", "setting", "envPath"], ["provider"]));
    if (!model) problems.push(warning(["provider"], "Without a model, the provider has no effect.", "Set model too."));
  }
  if (data.runtime === "docker") {
    problems.push(warning(["runtime"], "docker reads as native.", "Choose a sandbox in the host's configuration."));
  }
  if (reasoningBudget === "none" || reasoningBudget === "minimal" || typeof reasoningBudget === "number") {
    problems.push(warning(["reasoningBudget"], `This reads as the effort "${effortOf(reasoningBudget)}".`));
  }

  const providerName = provider?.providerName ?? (model?.startsWith("claude-") ? "anthropic" : undefined);
  const value: Defaults = {
    ...(model && { model: providerName ? { provider: providerName, model } : model }),
    ...(maxSteps && { maxTurns: maxSteps }),
    ...(reasoningBudget !== undefined && { reasoning: effortOf(reasoningBudget) }),
    ...(runtime && { runtime: [...new Set([runtime, ...builtInRuntimes])], anyRuntime: true }),
  };
  return { value, problems };
}

function effortOf(budget: string | number): Reasoning {
  if (typeof budget === "string") return budget === "medium" || budget === "high" ? budget : "low";
  if (budget < 5000) return "low";
  return budget < 10_000 ? "medium" : "high";
}
