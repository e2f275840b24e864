import { builtInRuntimes, tierSchema } from "@reins/core";
import type { Parts } from "../setup/parts.ts";
import { isUsable } from "../setup/runtimes.ts";

/** A model or a harness to try, with the options of a run that would use it. */
export interface Target {
  name: string;
  runtime: string;
  model?: string;
  /** The profile may exist only to price a harness's model, and then needs no key or provider. */
  mayBePriceOnly?: boolean;
}

/** Every model and harness that a run could use without further set-up, and every one that the configuration names. */
export async function liveTargets(parts: Parts): Promise<Target[]> {
  const [models, harnesses] = await Promise.all([modelTargets(parts), harnessTargets(parts)]);
  return [...models, ...harnesses];
}

async function modelTargets({ settings, services }: Parts): Promise<Target[]> {
  const profiles = settings.config.models ?? {};

  // Skip a second name for the same model, which would be paid for twice.
  const known = new Set(Object.keys(profiles));
  const names: string[] = [];
  for (const [name, profile] of Object.entries(profiles)) {
    if (typeof profile === "string" && profile !== name && known.has(profile)) continue;
    if (typeof profile === "string") known.add(profile);
    names.push(name);
  }

  // Without a default profile, an API key in the environment may still give a default model.
  const hasDefault = ["default", settings.policy.model.class].some((name) => Object.hasOwn(profiles, name));
  const modelFromKey = hasDefault ? undefined : await services.tasks.model(undefined).catch(() => undefined);
  if (modelFromKey) names.unshift("default");

  return names.map((model) => {
    const profile = profiles[model];
    const isGeneral = ["default", ...tierSchema.options].includes(model);
    const mayBePriceOnly = !isGeneral && typeof profile === "object" && profile.price !== undefined;
    return { name: `live model ${model}`, runtime: "native", model, mayBePriceOnly };
  });
}

async function harnessTargets({ settings, runtimes }: Parts): Promise<Target[]> {
  const configured = Object.keys(settings.config.runtimes ?? {});
  const targets: Target[] = [];
  for (const runtime of new Set([...builtInRuntimes, ...configured])) {
    if (runtime === "native") continue;
    if (configured.includes(runtime) || (await isUsable(runtimes, runtime))) {
      targets.push({ name: `live runtime ${runtime}`, runtime });
    }
  }
  return targets;
}
