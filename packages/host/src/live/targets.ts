import { builtInRuntimes, tierSchema } from "@reins/core";
import type { Parts } from "../setup/parts.ts";

/** One thing to try, with the options of a run that would use it. */
export interface Target {
  name: string;
  runtime: string;
  model?: string;
  /** A profile that may be there only to price a harness's model, and then needs no key or provider. */
  mayBePriceOnly?: boolean;
}

/** Every model and harness that a run could use without further set-up, and every one that the configuration names. */
export async function liveTargets(parts: Parts): Promise<Target[]> {
  const [models, harnesses] = await Promise.all([modelTargets(parts), harnessTargets(parts)]);
  return [...models, ...harnesses];
}

async function modelTargets({ settings, services }: Parts): Promise<Target[]> {
  const profiles = settings.config.models ?? {};
  // A second name for the same model would only be paid for twice.
  const known = new Set(Object.keys(profiles));
  const names: string[] = [];
  for (const [name, profile] of Object.entries(profiles)) {
    if (typeof profile === "string" && profile !== name && known.has(profile)) continue;
    if (typeof profile === "string") known.add(profile);
    names.push(name);
  }
  const hasDefault = ["default", settings.policy.model.class].some((name) => Object.hasOwn(profiles, name));
  const byKeyAlone = hasDefault ? undefined : await services.tasks.model(undefined).catch(() => undefined);
  if (byKeyAlone) names.unshift("default");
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
    const isReady = (): Promise<boolean> =>
      runtimes.status(runtime).then(
        ({ problems }) => problems.every(({ severity }) => severity !== "error"),
        () => false,
      );
    if (configured.includes(runtime) || (await isReady())) targets.push({ name: `live runtime ${runtime}`, runtime });
  }
  return targets;
}
