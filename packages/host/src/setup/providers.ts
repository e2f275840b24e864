import { didYouMean, type ProviderConfig, ReinsError, type RuntimeOptions } from "@reins/core";
import { expand, readVariable, vendorKeys } from "./environment.ts";
import type { Settings } from "./settings.ts";

export type Vendor = keyof typeof vendorKeys;

function isVendor(name: string): name is Vendor {
  return Object.hasOwn(vendorKeys, name);
}

/** A provider's settings, with its key read from the environment. Throws if there is no such provider, or no key. */
export function providerOf(
  { config }: Settings,
  name: string,
): ProviderConfig & NonNullable<RuntimeOptions["provider"]> {
  const own = config.providers && Object.hasOwn(config.providers, name) ? config.providers[name] : undefined;
  const declared = own ?? (isVendor(name) ? { type: name } : undefined);
  if (!declared) {
    const names = [...Object.keys(config.providers ?? {}), ...Object.keys(vendorKeys)];
    throw new ReinsError("INVALID_INPUT", `The host has no provider "${name}".`, {
      hint:
        didYouMean(name, names) ??
        "Add it under `providers` in the host configuration, or choose a model with --model.",
    });
  }

  const provider = expand<ProviderConfig>(declared, `The provider "${name}"`);
  const apiKeyEnv = provider.apiKeyEnv ?? (isVendor(provider.type) ? vendorKeys[provider.type] : undefined);
  if (provider.type === "openai-compatible" && !provider.baseUrl) {
    throw new ReinsError("INVALID_INPUT", `The provider "${name}" needs a baseUrl.`);
  }
  return { ...provider, apiKeyEnv, apiKey: apiKeyEnv && readVariable(apiKeyEnv, `The provider "${name}"`) };
}
