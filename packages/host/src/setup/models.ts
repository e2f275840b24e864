// Resolves the model that a step asks for (a tier, a profile or `provider/model`) to an adapter and its settings.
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
import { hasMethod, isModelObject } from "./code-options.ts";
import { vendorKeys } from "./environment.ts";
import { lazyByKey } from "./lazy.ts";
import { modelFetch } from "./model-fetch.ts";
import { harnessPrice } from "./prices.ts";
import { providerOf, type Vendor } from "./providers.ts";
import { installedHarnesses } from "./runtimes.ts";
import type { Settings } from "./settings.ts";

/** Assumed for a model of which nothing is known. If the real window is smaller, the overflow causes a compaction. */
const defaultContextWindow = 128_000;

function isTier(name: string | undefined): name is Tier {
  return tierSchema.options.some((tier) => tier === name);
}

/** Whether a name leaves the choice of a model to the host. */
function isTierOrDefault(name: string): boolean {
  return isTier(name) || name === "default";
}

function nameOf(choice: ModelChoice | undefined): string | undefined {
  if (typeof choice !== "object") return choice;
  return "ref" in choice ? choice.ref : `${choice.provider}/${choice.model}`;
}

function vendorWithKey({ config }: Settings): Vendor | undefined {
  const vendors = Object.keys(vendorKeys) as Vendor[];
  return vendors.find((name) => process.env[config.providers?.[name]?.apiKeyEnv ?? vendorKeys[name]]?.trim());
}

/** Whether a task that names no model gets one, from a profile or from a vendor's key. */
export function hasDefaultModel(settings: Settings): boolean {
  const profiles = Object.keys(settings.config.models ?? {});
  if (profiles.includes("default") || profiles.includes(settings.policy.model.class)) return true;
  return vendorWithKey(settings) !== undefined;
}

export interface Models extends Pick<TaskServices, "model" | "harnessModel" | "price"> {
  /** What a choice comes to on the native runtime, found without opening its provider. */
  idOf(choice: ModelChoice | undefined): string;
  fallbacksOf(choice: ModelChoice | undefined): string[];
}

export function createModels(settings: Settings): Models {
  const { config, options, policy } = settings;
  const profiles = new Map(
    Object.entries(config.models ?? {}).map(([name, profile]) => [
      name,
      typeof profile === "string" ? { id: profile } : profile,
    ]),
  );
  const cached = lazyByKey<ResolvedModel>();

  /** The name of the profile that serves a tier: the tier's own, or else `default`. */
  const profileForTier = (name: string): string | undefined =>
    [name, "default"].find((candidate) => profiles.has(candidate));

  /** Follows profiles that name other profiles. */
  function idOf(name: string, seen: string[] = []): string {
    const id = profiles.get(name)?.id;
    return id === undefined || seen.includes(name) ? name : idOf(id, [...seen, name]);
  }

  /** With no profile configured, the default model of the first vendor whose API key is set. */
  function profileFromApiKey(tier: Tier): ModelProfile {
    const vendor = vendorWithKey(settings);
    if (vendor) return { id: `${vendor}/${defaultModels[vendor][tier]}` };

    const harnesses = installedHarnesses().map((name) => `--runtime ${name}`);
    const instead = harnesses.length > 0 ? ` Or use a harness that is installed here: ${harnesses.join(", ")}.` : "";
    throw new ReinsError("INVALID_INPUT", "No model is configured.", {
      hint: `Set ${Object.values(vendorKeys).join(" or ")}, or name one under models.default in reins.config.yaml.${instead}`,
    });
  }

  /** `name` is absent if the profile was not found under a name in `models`. */
  function findProfile(wanted: string): { name?: string; profile: ModelProfile } {
    const name = isTierOrDefault(wanted) ? profileForTier(wanted) : wanted;
    const named = name === undefined ? undefined : profiles.get(name);
    if (named) return { name, profile: named };

    if (isTierOrDefault(wanted)) return { profile: profileFromApiKey(isTier(wanted) ? wanted : policy.model.class) };
    const withSameId = [...profiles.values()].find(({ id }) => id === wanted);
    return { profile: withSameId ?? { id: wanted } };
  }

  /** The model object that code gave for a profile, either in place of the profile or as its `model`. */
  function modelObjectOf(name: string): unknown {
    const given: unknown = options.models?.[name];
    return isModelObject(given) ? given : (given as { model?: unknown } | undefined)?.model;
  }

  function modelFromObject(object: object, reasoning: ModelProfile["reasoning"]): Model {
    return hasMethod(object, "call") ? (object as Model) : aiSdkModel(object, { reasoning });
  }

  function modelFromId(id: string, reasoning: ModelProfile["reasoning"]): Model {
    const [provider = "", ...rest] = id.split("/");
    const modelId = rest.join("/");
    if (modelId === "") {
      throw new ReinsError("INVALID_INPUT", `The host has no model "${id}".`, {
        hint:
          didYouMean(id, profiles.keys()) ??
          "Add it under `models` in the host configuration, or write provider/model.",
      });
    }
    const providerSettings = { name: provider, ...providerOf(settings, provider) };
    return providerModel(providerSettings, modelId, { reasoning, fetch: modelFetch(provider) });
  }

  async function resolveName(wanted: string, seen: string[] = []): Promise<ResolvedModel> {
    const { name, profile } = findProfile(wanted);
    const { id, contextWindow, reasoning, fallback: _fallback, ...rest } = profile;
    const object = name === undefined ? undefined : modelObjectOf(name);

    const namesAnotherProfile = !object && id !== name && profiles.has(id) && !seen.includes(id);
    if (namesAnotherProfile) {
      const target = await resolveName(id, [...seen, id]);
      return { ...target, ...rest, contextWindow: contextWindow ?? target.contextWindow };
    }

    const model = object ? modelFromObject(object, reasoning) : modelFromId(id, reasoning);
    const knownWindow = knownContextWindow(model.id.slice(model.id.indexOf("/") + 1));
    return { ...rest, model, contextWindow: contextWindow ?? knownWindow ?? defaultContextWindow };
  }

  /** A profile's own list, or else that of the profile which it names. */
  function fallbacksOf(name: string, seen: string[] = []): string[] {
    const profile: ModelProfile | undefined =
      profiles.get(name) ?? [...profiles.values()].find(({ id }) => id === name);
    if (!profile || seen.includes(name)) return [];
    return profile.fallback ?? fallbacksOf(profile.id, [...seen, name]);
  }

  function profileNameOf(choice: ModelChoice | undefined): string {
    const name = nameOf(choice) ?? policy.model.class;
    return isTierOrDefault(name) ? (profileForTier(name) ?? name) : name;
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
      if (!isTierOrDefault(name)) return { tier, model: idOf(name) };

      // For a tier, a harness picks its own model, unless it calls the provider that the tier's profile names.
      const { provider, model: own } = config.runtimes?.[runtime] ?? {};
      const id = idOf(profileForTier(name) ?? name);
      return provider && !own && id.startsWith(`${provider}/`) ? { tier, model: id } : { tier };
    },
    idOf: (choice) => idOf(profileNameOf(choice)),
    fallbacksOf: (choice) => fallbacksOf(profileNameOf(choice)),
    price: (modelId, runtime) => harnessPrice(config, prices, runtime, modelId),
  };
}
