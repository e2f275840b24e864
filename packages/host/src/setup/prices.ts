import type { HostConfig, ModelProfile, RuntimeName } from "@reins/core";

/** Whose API each harness calls, unless it is given a provider. Cursor bills for every model itself. */
const vendors: Partial<Record<RuntimeName, string>> = {
  "claude-code": "anthropic",
  codex: "openai",
  gemini: "google",
  cursor: "cursor",
};

/** As in `claude-haiku-4-5-20251001`, `gpt-5-2025-08-07` and Vertex's `claude-haiku-4-5@20251001`. */
const dateSuffix = /[-@](\d{8}|\d{4}-\d\d-\d\d)$/;

/** Two dates of one model can have different prices, so only an undated name stands for a dated one. */
function isAliasOf(alias: string, model: string): boolean {
  return dateSuffix.test(model) && model.replace(dateSuffix, "") === alias.replace(/-latest$/, "");
}

/** A router may put the vendor in front of a model's name, or not. */
function withoutVendor(model: string): string {
  return model.slice(model.lastIndexOf("/") + 1);
}

/** Whether a harness's model calls go to this provider, so that the provider's prices apply. */
function isBilledBy(config: HostConfig, runtime: RuntimeName, provider: string): boolean {
  const own = config.runtimes?.[runtime]?.provider;
  if (own !== undefined) return provider === own;

  const vendor = vendors[runtime];
  // A third party's harness could call any provider.
  if (vendor === undefined) return true;
  const declared = config.providers?.[provider];
  return provider === vendor || (declared?.type === vendor && declared.baseUrl === undefined);
}

/** The price of the model that a harness says has answered. The same model costs something else at another provider. */
export function harnessPrice(
  config: HostConfig,
  profiles: Pick<ModelProfile, "id" | "price">[],
  runtime: RuntimeName,
  reported: string,
): ModelProfile["price"] {
  const candidates = profiles.flatMap(({ id, price }) => {
    const slash = id.indexOf("/");
    const applies = slash < 0 || isBilledBy(config, runtime, id.slice(0, slash));
    return price && applies ? [{ id, model: id.slice(slash + 1), price }] : [];
  });

  const exact = candidates.filter(({ id, model }) => id === reported || model === reported);
  const name = withoutVendor(reported);
  const aliased = candidates.filter(({ model }) => {
    const other = withoutVendor(model);
    return other === name || isAliasOf(other, name) || isAliasOf(name, other);
  });

  const [first, ...others] = exact.length > 0 ? exact : aliased;
  // If several providers or dates match, no price beats a guess: the run's total then says that one is missing.
  return others.every(({ id }) => id === first?.id) ? first?.price : undefined;
}
