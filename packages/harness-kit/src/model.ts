import type { ContinueContext, RuntimeOptions, Task, Tier } from "@reins/core";

export interface ModelNames {
  title: string;
  /** The provider whose models the harness runs. Absent if it runs every vendor's. */
  vendor?: string;
  tiers: Record<Tier, string>;
}

const families: Record<string, RegExp> = {
  anthropic: /^(claude-|(haiku|sonnet|opus)$)/,
  openai: /^(gpt-|o\d)/,
  google: /^gemini-/,
};

/** The task's model if this harness can run it, else the configured one, else the tier's. */
export function chooseModel(
  { title, vendor, tiers }: ModelNames,
  task: Task,
  options: RuntimeOptions,
  notice: ContinueContext["notice"],
): string {
  const fallback = options.model ?? tiers[task.tier];
  if (task.model === undefined) return fallback;

  const slash = task.model.indexOf("/");
  const name = task.model.slice(slash + 1);
  const owner = slash < 0 ? vendorOf(name) : task.model.slice(0, slash);
  if (vendor === undefined || owner === undefined || owner === vendor) return name;
  // A provider with a base URL may serve any vendor's models. And a prefix that names no vendor, as in `local/llama`,
  // may be the provider's own name.
  if (options.provider && (options.provider.baseUrl || !Object.hasOwn(families, owner))) return name;

  notice("warning", `${title} cannot run ${task.model}, so it uses ${fallback}.`);
  return fallback;
}

function vendorOf(modelName: string): string | undefined {
  return Object.keys(families).find((vendor) => families[vendor]?.test(modelName));
}
