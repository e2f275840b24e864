import { builtInRuntimes, didYouMean, type HostConfig, type Problem, runtimeNameSchema, tierSchema } from "@reins/core";
import { vendorKeys } from "../setup/environment.ts";

/** A name that leads nowhere would otherwise be found only at the outage that it was meant for. */
export function checkFallbackNames(config: HostConfig): Problem[] {
  const problems: Problem[] = [];
  const sections = { runtimes: wrongRuntime, models: wrongModel };
  for (const section of ["runtimes", "models"] as const) {
    for (const [owner, entry] of Object.entries(config[section] ?? {})) {
      const names: string[] = typeof entry === "string" ? [] : (entry.fallback ?? []);
      for (const [index, name] of names.entries()) {
        const wrong = name === owner ? ownName(name) : sections[section](config, name);
        if (wrong) problems.push({ severity: "error", path: [section, owner, "fallback", index], ...wrong });
      }
    }
  }
  return problems;
}

type Wrong = Pick<Problem, "message" | "hint">;

function ownName(name: string): Wrong {
  return { message: `"${name}" cannot be its own fallback.`, hint: "Name another, or remove it from the list." };
}

function wrongRuntime({ runtimes = {}, models = {} }: HostConfig, name: string): Wrong | undefined {
  const known = [...new Set<string>([...builtInRuntimes, ...Object.keys(runtimes)])];
  if (known.includes(runtimeNameSchema.safeParse(name).data ?? "")) return undefined;
  const hint = Object.hasOwn(models, name)
    ? "A model's fallbacks go in its entry under `models`."
    : (didYouMean(name, known) ?? `Use one of ${known.join(", ")}.`);
  return { message: `The host has no runtime "${name}".`, hint };
}

function wrongModel({ models = {}, providers = {} }: HostConfig, name: string): Wrong | undefined {
  const known = [...Object.keys(models), "default", ...tierSchema.options];
  if (known.includes(name)) return undefined;

  const [, provider] = /^([^/]+)\/./.exec(name) ?? [];
  if (provider !== undefined) {
    const services = [...Object.keys(providers), ...Object.keys(vendorKeys)];
    if (services.includes(provider)) return undefined;
    const hint = didYouMean(provider, services) ?? "Add it under `providers`.";
    return { message: `The host has no provider "${provider}".`, hint };
  }
  const hint = builtInRuntimes.some((runtime) => runtime === name)
    ? "To fall back to a runtime, name it in `runtimes.native.fallback`."
    : (didYouMean(name, known) ?? "Add it under `models`, or write provider/model.");
  return { message: `The host has no model "${name}".`, hint };
}
