import {
  didYouMean,
  type Model,
  type ModelChoice,
  type ModelProfile,
  ReinsError,
  type Tier,
  tierSchema,
} from "@reins/core";
import type { ResolvedModel, TaskServices } from "@reins/engine";
import { aiSdkModel, defaultModels, knownContextWindow, providerModel } from "@reins/model-ai-sdk";
import { vendorKeys } from "./environment.ts";
import { lazyByKey } from "./lazy.ts";
import { modelFetch } from "./model-fetch.ts";
import { harnessPrice } from "./prices.ts";
import { providerOf, type Vendor } from "./providers.ts";
import { installedHarnesses } from "./runtimes.ts";
import { hasMethod, isModelObject, type Settings } from "./settings.ts";

/** Assumed for a model of which nothing is known. An overflow is still caught, and compacts harder. */
const usualContextWindow = 128_000;

function isTier(name: string | undefined): name is Tier {
  return tierSchema.options.some((tier) => tier === name);
}

function nameOf(choice: ModelChoice | undefined): string | undefined {
  if (typeof choice !== "object") return choice;
  return "ref" in choice ? choice.ref : `${choice.provider}/${choice.model}`;
}

export function createModels(settings: Settings): Pick<TaskServices, "model" | "harnessModel" | "price"> {
  const { config, options, policy } = settings;
  const profiles = new Map(
    Object.entries(config.models ?? {}).map(([name, profile]) => [
      name,
      typeof profile === "string" ? { id: profile } : profile,
    ]),
  );
  const cached = lazyByKey<ResolvedModel>();

  /** The profile that stands for a tier: its own, or else `default`. */
  const standIn = (name: string): string | undefined => [name, "default"].find((candidate) => profiles.has(candidate));

  /** Follows profiles that name other profiles. */
  function idOf(name: string, seen: string[] = []): string {
    const id = profiles.get(name)?.id;
    return id === undefined || seen.includes(name) ? name : idOf(id, [...seen, name]);
  }

  function byKeyAlone(tier: Tier): ModelProfile {
    const vendor = (Object.keys(vendorKeys) as Vendor[]).find((name) =>
      process.env[config.providers?.[name]?.apiKeyEnv ?? vendorKeys[name]]?.trim(),
    );
    if (vendor) return { id: `${vendor}/${defaultModels[vendor][tier]}` };
    const harnesses = installedHarnesses().map((name) => `--runtime ${name}`);
    const instead = harnesses.length > 0 ? ` Or use a harness that is installed here: ${harnesses.join(", ")}.` : "";
    throw new ReinsError("INVALID_INPUT", "No model is configured.", {
      hint: `Set ${Object.values(vendorKeys).join(" or ")}, or name one under models.default in reins.config.yaml.${instead}`,
    });
  }

  async function resolveName(wanted: string, seen: string[] = []): Promise<ResolvedModel> {
    const general = isTier(wanted) || wanted === "default";
    const name = general ? standIn(wanted) : profiles.has(wanted) ? wanted : undefined;
    let profile = name === undefined ? undefined : profiles.get(name);
    profile ??= general ? byKeyAlone(isTier(wanted) ? wanted : policy.model.class) : undefined;
    profile ??= [...profiles.values()].find(({ id }) => id === wanted) ?? { id: wanted };
    const given: unknown = name === undefined ? undefined : options.models?.[name];
    const object = isModelObject(given) ? given : (given as { model?: unknown } | undefined)?.model;
    const { id, contextWindow, reasoning, ...rest } = profile;
    if (!object && id !== name && profiles.has(id) && !seen.includes(id)) {
      const target = await resolveName(id, [...seen, id]);
      return { ...target, ...rest, contextWindow: contextWindow ?? target.contextWindow };
    }
    const [provider = "", ...modelId] = id.split("/");
    if (!object && modelId.join("/") === "") {
      throw new ReinsError("INVALID_INPUT", `The host has no model "${id}".`, {
        hint:
          didYouMean(id, profiles.keys()) ??
          "Add it under `models` in the host configuration, or write provider/model.",
      });
    }
    let model: Model;
    if (!object)
      model = providerModel({ name: provider, ...providerOf(settings, provider) }, modelId.join("/"), {
        reasoning,
        fetch: modelFetch(provider),
      });
    else model = hasMethod(object, "call") ? (object as Model) : aiSdkModel(object, { reasoning });
    const known = knownContextWindow(model.id.slice(model.id.indexOf("/") + 1));
    return { ...rest, model, contextWindow: contextWindow ?? known ?? usualContextWindow };
  }

  const prices = [...profiles].map(([name, { price }]) => ({ id: idOf(name), price }));

  return {
    async model(choice) {
      const name = nameOf(choice) ?? policy.model.class;
      const resolved = await cached(name, () => resolveName(name));
      if (typeof choice !== "object" || !choice.options) return resolved;
      const merged = Object.entries(choice.options).map(([provider, own]) => [
        provider,
        { ...resolved.options?.[provider], ...own },
      ]);
      return { ...resolved, options: { ...resolved.options, ...Object.fromEntries(merged) } };
    },
    harnessModel(choice, runtime) {
      const name = nameOf(choice) ?? policy.model.class;
      const tier = isTier(name) ? name : policy.model.class;
      if (!isTier(name) && name !== "default") return { tier, model: idOf(name) };
      const { provider, model: own } = config.runtimes?.[runtime] ?? {};
      const id = idOf(standIn(name) ?? name);
      return provider && !own && id.startsWith(`${provider}/`) ? { tier, model: id } : { tier };
    },
    price: (modelId, runtime) => harnessPrice(config, prices, runtime, modelId),
  };
}
